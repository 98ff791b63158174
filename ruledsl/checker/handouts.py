"""The `handout` lines of a ruleset: an author's own paragraphs, and what to leave out. They change no roll."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from ruledsl.checker.model import Model
from ruledsl.checker.report import Report
from ruledsl.diagnostics import RuleError, Span
from ruledsl.syntax import nodes as n
from ruledsl.values.text import Names, listing, suggestion

PARTS = ("changes", "modifiers", "charts", "terms", "options", "actions", "tables", "assumptions", "credits")


class Parts:
    """All that a handout can leave out: its parts, the ruleset's names, and columns such as `guns.price`."""

    def __init__(self, model: Model) -> None:
        columns = [
            (f"{table.name}.{spelling}", f"{table.name}.{column.name}")
            for table in model.tables.values()
            for column in table.columns[len(table.keys) :]
            for spelling in (column.name, column.word)
        ]
        self.names = Names([*((name, name) for name in (*PARTS, *_names(model.merged.body))), *columns])

    def require(self, name: str, span: Span | None = None) -> str:
        if found := self.names.find(name):
            return found
        hint = suggestion(name, self.names.exact) or "name a part, or an action, a table, a column or a definition"
        notes = [f"its parts are {listing(PARTS)}"]
        raise RuleError("unknown-name", f"the handout has nothing called {name}", span, hint, notes)


def _names(body: Iterable[n.Node]) -> Iterator[str]:
    for node in body:
        if isinstance(node, n.Named):
            yield node.name.name
            yield from _names(getattr(node, "body", ()))


def check_handout_lines(model: Model, report: Report) -> None:
    """Only those of the last file, since a house rule may remove what an inherited line names."""
    lines = [node for node in model.merged.layers[-1].body if isinstance(node, n.Handout)]
    if lines and not report.diagnostics:
        parts = Parts(model)
        for name in (name for line in lines for name in line.names):
            with report.about(name.span):
                parts.require(name.name, name.span)


def handout_lines(model: Model) -> tuple[dict[str, list[str]], set[str]]:
    """The paragraphs by the name that they go with, or by "" for the top, and the names to leave out."""
    paragraphs: defaultdict[str, list[str]] = defaultdict(list)
    hidden = set()
    parts = Parts(model)
    for line in (node for node in model.merged.body if isinstance(node, n.Handout)):
        names = [parts.names.find(name.name) or name.name for name in line.names]
        if line.text:
            paragraphs[names[0] if names else ""].append(line.text.text)
        else:
            hidden |= set(names)
    return dict(paragraphs), hidden
