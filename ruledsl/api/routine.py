"""An action that is repeated, together with the actions that a round may go on when it is refused."""

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from attrs import evolve

from ruledsl.api.action import Action
from ruledsl.compiler.failures import Failed
from ruledsl.compiler.shapes import Shape
from ruledsl.engine.requests import RequestReader, Values
from ruledsl.terms.scopes import Binding
from ruledsl.values.types import Value

if TYPE_CHECKING:
    from ruledsl.api.odds import Odds
    from ruledsl.api.over_rounds import OverRounds
    from ruledsl.odds.work import Budget


class Routine(Action):
    """Its requests may also give the `remedies`' own inputs, whose values come after the action's.

    One whose name is taken has the name of its action in front: `reload_rounds`.
    """

    def __init__(self, action: Action, remedies: Sequence[Action]) -> None:
        super().__init__(action.model, action.scope, action.limits, action.memory)
        self.program = action.program
        self.actions = {each.scope.name: each for each in (action, *remedies)}
        self._action = action
        self.remedies = tuple(remedies)
        self.bindings = [*dict.fromkeys(each for one in self.actions.values() for each in one.scope.inputs())]
        self.over_rounds = lru_cache(32)(self._over_rounds)

    @cached_property
    def reader(self) -> RequestReader:
        named: dict[str, Binding] = {}
        for each in self.bindings:
            binding = evolve(each, name=f"{each.scope.name}_{each.name}") if each.name in named else each
            named[binding.name] = binding
        return RequestReader(self.scope, self._default, self.limits, [*named.values()])

    def inputs(self, values: Values) -> dict[Binding, Value]:
        return self._action.inputs(self.values_for(self._action, values))

    def _default(self, binding: Binding, values: Values) -> Value:
        return super()._default(binding, values) if binding in self._action.reader.slots else None

    def values_for(self, action: Action, values: Values) -> Values:
        given: Mapping[Binding, Value] = dict(zip(self.bindings, values, strict=True))
        return [given[binding] for binding in action.reader.slots]

    def start(self, values: Values) -> Values:
        """The same request with the default of each state filled in, if it has one."""
        first = values.copy()
        for place, (binding, value) in enumerate(self.inputs(values).items()):
            if binding.kind == "state" and type(value) is not Failed:
                first[place] = value
        return first

    def odds(
        self,
        formulas: tuple[str, ...],
        values: Values,
        shape: Shape = None,
        repeat: int = 1,
        budget: "Budget | None" = None,
    ) -> "Odds":
        return self.over_rounds(formulas).ask(values, repeat, budget)

    def _over_rounds(self, formulas: tuple[str, ...], is_goal: bool = False) -> "OverRounds":
        from ruledsl.api.over_rounds import OverRounds

        return OverRounds(self, formulas, is_goal)
