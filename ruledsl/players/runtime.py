"""Where the page gets Pyodide: from its published address, or from one script beside the page."""

import gzip
import json
from base64 import b64encode
from pathlib import Path

from ruledsl.diagnostics import RuleError
from ruledsl.values.text import quoted

VERSION = "314.0.8"
ADDRESS = f"https://cdn.jsdelivr.net/pyodide/v{VERSION}/full/"
SCRIPT_NAME = f"pyodide-{VERSION}.js"

_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip")
_CREDIT = f"// Pyodide {VERSION}, under the Mozilla Public License 2.0. Its source: https://github.com/pyodide/pyodide"


def runtime_script(folder: Path) -> bytes:
    """The files of the npm package as one script, which is all that a page opened from a disk is allowed to load."""
    hint = f"run `npm install pyodide@{VERSION}`, and give the folder node_modules/pyodide"
    try:
        version = json.loads((folder / "package.json").read_bytes())["version"]
        contents = {name: (folder / name).read_bytes() for name in _FILES} if version == VERSION else {}
    except (OSError, ValueError, LookupError, TypeError):
        message = f"{quoted(str(folder))} does not hold the npm package pyodide, or not all of it"
        raise RuleError("bad-value", message, hint=hint) from None
    if not contents:
        message = f"{quoted(str(folder))} holds version {quoted(str(version))}, and the page needs Pyodide {VERSION}"
        raise RuleError("bad-value", message, hint=hint)
    packed = {name: b64encode(gzip.compress(content, 6, mtime=0)).decode() for name, content in contents.items()}
    return f"{_CREDIT}\nself.packedRuntime = {json.dumps(packed)};\n".encode()
