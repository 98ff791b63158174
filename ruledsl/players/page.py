"""Writes the players' page."""

import json
from base64 import b64encode
from html import escape
from importlib.resources import files
from os import PathLike
from pathlib import Path
from string import Template

from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import RuleError, printable
from ruledsl.players import runtime as pyodide
from ruledsl.players.archive import archive
from ruledsl.publish.handout import handout_body_and_style
from ruledsl.publish.saving import require_replaceable, save


def share(
    rules: Ruleset,
    output: str | PathLike[str] | None = None,
    *,
    runtime: str | PathLike[str] | None = None,
    force: bool = False,
) -> str:
    """The text of a web page on which players roll these rules. With an `output`, it is saved there too.

    `runtime` is the folder of the npm package `pyodide`. It is copied beside the page, which then needs no internet.
    Only with `force` is a file replaced that ruledsl did not write.
    """
    if not rules.model.actions:
        hint = "add an `action attack` block, or give players the handout"
        raise RuleError("unknown-action", f"{rules.name} has no action, so there is nothing to roll", hint=hint)
    if runtime is not None and output is None:
        raise RuleError("bad-value", "a runtime is copied beside the page, so the page needs an output")
    script = None if runtime is None else pyodide.runtime_script(Path(runtime))
    page = _page(rules, is_offline=script is not None)
    if output is not None:
        require_replaceable(Path(output), page.encode(), [rules], force)  # So that a refusal leaves nothing behind.
        if script:
            save(Path(output).parent / pyodide.SCRIPT_NAME, script, [rules], force)
        save(Path(output), page.encode(), [rules], force)
    return page


def _page(rules: Ruleset, is_offline: bool) -> str:
    body, style = handout_body_and_style(rules)
    settings = {
        "key": f"ruledsl players' scene of {rules.name}, {rules.title}",
        "runtime": {"script": pyodide.SCRIPT_NAME} if is_offline else {"address": pyodide.ADDRESS},
        "worker": _asset("worker.js"),
        "archive": b64encode(archive(rules)).decode(),
    }
    return Template(_asset("page.html")).substitute(
        title=escape(printable(rules.title)),
        style=_asset("page.css"),
        handout_style=style,
        handout=body,
        settings=json.dumps(settings).replace("<", "\\u003c"),
        script=_asset("drawing.js") + _asset("page.js"),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")
