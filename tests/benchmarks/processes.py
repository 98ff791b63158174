"""What a command costs when it runs as a process of its own. This needs a POSIX system."""

import json
import os
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import NamedTuple

RULEDSL = Path(sysconfig.get_path("scripts")) / "ruledsl"

# A child's peak memory starts from its parent's, so a bare Python starts the command, and not this large process.
LAUNCHER = """
import json, resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)]))
"""


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def cost(line, stdin=None):
    # An installed package has bytecode. This lets an editable install get its own from the warm-up round.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    launch = [sys.executable, "-S", "-c", LAUNCHER, *line]
    report = subprocess.run(launch, input=stdin, stdout=subprocess.PIPE, env=environment, text=True, check=True)
    return Cost(*json.loads(report.stdout))
