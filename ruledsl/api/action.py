"""One action of a loaded ruleset, with the programs that run it. They are compiled when first needed."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from ruledsl.checker.model import Model
from ruledsl.compiler.failures import RAISING, Failed
from ruledsl.compiler.shapes import Shape
from ruledsl.diagnostics import Source, Span
from ruledsl.engine.program import Program
from ruledsl.engine.relevance import Relevance
from ruledsl.engine.requests import RequestReader, Values
from ruledsl.engine.sources import DiceSource
from ruledsl.limits import Limits
from ruledsl.odds.memory import Memory
from ruledsl.syntax import nodes as n
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.text import plain
from ruledsl.values.types import Value

if TYPE_CHECKING:
    from ruledsl.api.odds import Odds
    from ruledsl.api.questions import OneRoll
    from ruledsl.api.routine import Routine
    from ruledsl.odds.work import Budget


_BARE = {"number": (int,), "yes/no": (bool,)}


def as_formulas(of: str | Iterable[str]) -> tuple[str, ...]:
    return (of,) if isinstance(of, str) else tuple(dict.fromkeys(of))


class Action:
    remedies: tuple["Action", ...] = ()  # Only a `Routine` has any.

    def __init__(self, model: Model, scope: Scope, limits: Limits, memory: Memory) -> None:
        self.memory = memory
        self.model = model
        self.scope = scope
        self.limits = limits
        self.program = Program(scope, limits)
        kinds = {name: term.type for name, term in scope.outputs.items()}
        # For each output: its place among the steps, the values that need no exporting, and what exports the others.
        self.exports = {
            name: (place, _BARE.get(kinds[name].kind, ()), kinds[name].export)
            for name, place in self.program.outputs.items()
        }
        self.questions = lru_cache(32)(self._questions)
        self.routine = lru_cache(8)(self._routine)

    @cached_property
    def reader(self) -> RequestReader:
        return RequestReader(self.scope, self._default, self.limits)

    @cached_property
    def relevance(self) -> Relevance:
        return Relevance(self.scope, self.limits)

    def inputs(self, values: Values) -> dict[Binding, Value]:
        """What a request or a default gives for each input, or else a `Failed`."""
        return dict(zip(self.reader.slots, self.program.inputs(DiceSource(self.limits), *values), strict=True))

    def _default(self, binding: Binding, values: Values) -> Value:
        return RAISING[Failed].value(self.inputs(values)[binding])

    def check(self, formula: n.Node) -> Term:
        from ruledsl.checker.checker import check_query, query_scope  # A cached ruleset does without the checker.

        return check_query(self.model, query_scope(self.scope), formula, self.limits)

    def _parse(self, formula: str) -> n.Node:
        from ruledsl.files.loader import shared_parser  # The players' page does without it.

        self.limits.require("file_bytes", len(formula))
        text = plain(formula).strip()
        node: n.Node = shared_parser().parse(Span(Source("formula", text), 0, len(text)), "formula", self.limits)
        return node

    def check_text(self, formula: str) -> Term:
        return self.check(self._parse(formula))

    def check_totals(self, formula: str) -> Binding:
        """Check a formula about the totals of several rounds."""
        from ruledsl.checker.checker import check_totals_query

        return check_totals_query(self.model, self.scope, self._parse(formula), self.limits)

    def odds(
        self,
        formulas: tuple[str, ...],
        values: Values,
        shape: Shape = None,
        repeat: int = 1,
        budget: "Budget | None" = None,
    ) -> "Odds":
        """Of these formulas or, with none, of the outputs. Only a `Routine` can `repeat`."""
        return self.questions(formulas, shape is not None).ask(values, budget, shape)

    def _questions(self, formulas: tuple[str, ...], as_listed: bool) -> "OneRoll":
        from ruledsl.api.questions import questions  # A roll does not pay for this import.

        return questions(self, formulas, as_listed)

    def _routine(self, remedies: tuple["Action", ...]) -> "Routine":
        from ruledsl.api.routine import Routine

        return Routine(self, remedies)
