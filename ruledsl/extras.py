"""The parts of ruledsl that are installed only on request, such as the workbench."""

import sys
from importlib.util import find_spec

from ruledsl.diagnostics import RuleError


def require_extra(extra: str, module: str, needed_by: str) -> None:
    """`module` is one that the extra brings. The hint names this very Python, as a bare `pip` may be another's."""
    if find_spec(module) is None:
        python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
        call = "& " if sys.platform == "win32" and " " in python else ""  # PowerShell needs it before a quoted path.
        command = f'{call}{python} -m pip install ".[{extra}]"'
        hint = f"in the folder that you installed ruledsl from, run `{command}`"
        raise RuleError("missing-extra", f"{needed_by} needs the `{extra}` extra, which is not installed", hint=hint)
