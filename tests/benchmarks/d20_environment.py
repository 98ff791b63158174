"""d20 installs an old Lark over the one that ruledsl needs, so it lives in an environment of its own."""

import subprocess
import sys
import venv
from functools import cache

from platformdirs import user_cache_path

REQUIREMENT = "d20==1.1.2"


def d20_version(python):
    """None if this Python is missing, or cannot import d20."""
    code = "import d20, importlib.metadata as m; print(m.version('d20'))"
    found = python.exists() and subprocess.run([python, "-c", code], capture_output=True, text=True, check=False)
    return found.stdout.strip() if found and found.returncode == 0 else None


@cache
def d20_python(settings):
    """The Python that was given, or else one that is made the first time and kept in the user's cache folder."""
    python = settings.d20_python
    if python is None:
        folder = user_cache_path("ruledsl", appauthor=False) / f"d20-{sys.implementation.cache_tag}"
        python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
        if not d20_version(python):
            print(f"  (installing {REQUIREMENT} in {folder})", flush=True)
            venv.create(folder, clear=True, with_pip=True)
            subprocess.run(
                [python, "-m", "pip", "install", "-q", "--disable-pip-version-check", REQUIREMENT], check=True
            )
    if not (version := d20_version(python)):
        sys.exit(f"{python} is not a Python that can import d20")
    print(f"  (d20 {version})")
    return python.absolute()
