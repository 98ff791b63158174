"""The benchmark still runs, and our exact odds equal the peers'. No time is judged here."""

import subprocess
import sys
from importlib.util import find_spec

import pytest
from helpers import ROOT


@pytest.mark.skipif(not (find_spec("icepool") and find_spec("dyce")), reason='needs pip install -e ".[bench]"')
def test_the_peers_agree():
    # The sections that need d20 are left out, because they would install it.
    names = ["odds", "stream", "carried", "sweeps", "best-5-of-20d10", "mixed-3", "running-total", "check-own-file"]
    line = [sys.executable, ROOT / "tests/benchmarks/run.py", "--quick", *names]
    run = subprocess.run(line, capture_output=True, text=True, timeout=300, check=False)
    assert run.returncode == 0, run.stdout + run.stderr
    assert "geometric mean of the 11 games" in run.stdout
    assert run.stdout.endswith("The answers agree.\n")
