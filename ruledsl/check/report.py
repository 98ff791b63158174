"""Collects the checker's diagnostics, so that one mistake gives one of them."""

import re
from types import TracebackType

from ruledsl.diagnostics import Diagnostic, RuleError, Span
from ruledsl.values.tables import Table, UnknownRow


class Reported(Exception):
    """Abandons a formula or a line whose mistake has already been reported."""


class Report:
    """`with report.about(span):` records a `RuleError` raised inside it, and goes on after the block.

    `damaged` holds the tables that have a reported mistake. A row or column that one of them lacks is excused.
    """

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        self.diagnostics = diagnostics
        self.damaged: set[Table] = set()
        self._seen: set[object] = set()
        self._excused: set[str] = set()

    def add(self, error: RuleError) -> None:
        if isinstance(error, UnknownRow) and error.table in self.damaged:
            return
        # A name that is missing is one mistake however often it is used, and so is a limit however often it is passed.
        identity = error.message if error.code in ("unknown-name", "unknown-column", "limit") else error.span
        if identity not in self._seen:
            self._seen.add(identity)
            self.diagnostics.append(error.diagnostic)

    def about(self, span: Span | None) -> "_Guard":
        return _Guard(self, span)

    def excuse(self, span: Span) -> None:
        """Any word of a broken line may be a name that it would have defined."""
        self._excused.update(re.findall(r"\w+", span.text))

    def unknown(self, name: str, error: RuleError) -> Exception:
        """What to raise for a name that is not defined."""
        return Reported() if name in self._excused else error


class _Guard:
    def __init__(self, report: Report, span: Span | None) -> None:
        self.report = report
        self.span = span

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> bool:
        if isinstance(error, RuleError):
            self.report.add(error.at(self.span))
        return isinstance(error, RuleError | Reported)


def duplicate(what: str, span: Span, earlier: Span) -> RuleError:
    inherited = earlier.source is not span.source
    hint = "to change what is inherited, use `replace`" if inherited else "rename or remove one of them"
    return RuleError("duplicate", f"{what} is there twice", span, hint, [f"the other is at {earlier.place(span)}"])
