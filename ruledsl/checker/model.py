"""A ruleset after checking."""

from attrs import define, field

from ruledsl.checker.merge import Merged
from ruledsl.diagnostics import Span
from ruledsl.terms.scopes import Scope
from ruledsl.values.numbers import Number
from ruledsl.values.tables import Table
from ruledsl.values.types import Scale


@define(eq=False, repr=False)
class Model:
    """Never changed once the checker has returned it."""

    merged: Merged
    file: Scope
    units: dict[str, Number] = field(factory=dict)
    scales: dict[str, Scale] = field(factory=dict)
    levels: dict[str, list[Scale]] = field(factory=dict)
    tables: dict[str, Table] = field(factory=dict)
    actions: dict[str, Scope] = field(factory=dict)

    def is_own(self, span: Span) -> bool:
        """Whether it is in the ruleset's own file, and not in one that this inherits or reads a table from."""
        return span.source is self.merged.layers[-1].source

    @property
    def usual_action(self) -> str:
        """The one that is meant when none is named: `attack`, or else the first."""
        return "attack" if "attack" in self.actions else next(iter(self.actions), "attack")
