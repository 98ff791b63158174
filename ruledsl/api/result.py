"""A request that is ready to roll, and the result of one roll."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import getrandbits
from typing import TYPE_CHECKING, Any

from ruledsl.api.action import Action, as_formulas
from ruledsl.compiler.failures import ABSENT, Failed
from ruledsl.compiler.python import Function
from ruledsl.compiler.shapes import Shape
from ruledsl.diagnostics import NotGiven, RuleError
from ruledsl.engine.recording import Entry, Record
from ruledsl.engine.requests import Values
from ruledsl.engine.sources import DiceSource, GivenDice, SeededDice, read_faces
from ruledsl.terms import kinds as t
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.types import Type, Value, to_json

if TYPE_CHECKING:
    from ruledsl.api.odds import Odds
    from ruledsl.explain.tree import Explanation

Faces = str | Iterable[object]
_LARGEST_SEED = 2**64 - 1


def _type(binding: Binding) -> Type:
    assert binding.domain
    return binding.domain.type


def seed_json(seed: int | None) -> int | str | None:
    """Text, if it is so large that JavaScript would round it."""
    return str(seed) if seed and seed >= 2**53 else seed


def checked_seed(seed: int | None) -> int:
    """With None, a new one."""
    if seed is None:
        return getrandbits(32)
    if type(seed) is not int or not 0 <= seed <= _LARGEST_SEED:
        raise RuleError("bad-value", f"a seed is a whole number from 0 to {_LARGEST_SEED}")
    return seed


def roll(action: Action, values: Values, shape: Shape, seed: int | None, dice: Faces | None) -> "Result":
    function = action.program.rolls[shape]
    if dice is None:
        seed = getrandbits(32) if seed is None else checked_seed(seed)
        return Result(action, values, function, function(SeededDice(action.limits, seed), values), seed, None)
    if seed is not None:
        raise RuleError("bad-value", "a seed and given dice cannot be used together", hint="leave out one of them")
    source = GivenDice(action.limits, faces := read_faces(dice))
    steps = function(source, values)
    source.finish()
    return Result(action, values, function, steps, None, faces)


class Prepared:
    """A request that has been read and validated."""

    __slots__ = ("_action", "_shape", "_values")

    def __init__(self, action: Action, request: Mapping[str, object]) -> None:
        self._action = action
        self._values, self._shape = action.reader.with_shape(request)

    @property
    def inputs(self) -> dict[str, str]:
        """Every input that has a value, from the request or from its default, as text that a request could give."""
        values = self._action.inputs(self._values).items()
        return {binding.name: _type(binding).show(value) for binding, value in values if type(value) is not Failed}

    def roll(self, seed: int | None = None, dice: Faces | None = None) -> "Result":
        """Roll with a new seed, with this `seed`, or with `dice` that were thrown at the table."""
        return roll(self._action, self._values, self._shape, seed, dice)

    def odds(self, of: str | Iterable[str] = (), repeat: int = 1) -> "Odds":
        """See `Ruleset.odds`."""
        action = self._action if repeat == 1 else self._action.routine(())
        return action.odds(as_formulas(of), self._values, self._shape, repeat)


class Result(Mapping[str, Value]):
    """Maps each output of the action to its value. `seed` replays it, and is None if the dice were given."""

    __slots__ = ("_action", "_faces", "_function", "_steps", "_values", "seed")

    def __init__(
        self,
        action: Action,
        values: Values,
        function: Function,
        steps: Sequence[Value],
        seed: int | None,
        faces: tuple[str, ...] | None,
    ) -> None:
        self._action = action
        self._values = values
        self._function = function
        self._steps = steps
        self._faces = faces
        self.seed = seed

    def __getitem__(self, name: str) -> Value:
        place, plain, export = self._action.exports[name]
        value = self._steps[place]
        if type(value) in plain:
            return value
        if value is ABSENT:
            raise KeyError(name)
        return export(value)

    def __iter__(self) -> Iterator[str]:
        return (name for name, place in self._action.program.outputs.items() if self._steps[place] is not ABSENT)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @property
    def action(self) -> str:
        return self._action.scope.name

    def _same_dice(self) -> DiceSource:
        limits = self._action.limits
        return SeededDice(limits, self.seed or 0) if self._faces is None else GivenDice(limits, self._faces)

    @property
    def passes(self) -> dict[str, list[dict[str, Value]]]:
        """For each `each`, what every pass showed: `result.passes["shot"][0]["damage"]`."""
        scope = self._action.scope
        if not any(isinstance(step, t.Loop) for step in scope.steps):
            return {}
        return _loops(scope, self._action.program.roll_with_passes(self._same_dice(), *self._values))

    def _states(self) -> Iterator[tuple[Binding, Value, Value]]:
        """Each state that has a value after the action, with the one before (or None) and that one."""
        changes = self._action.program.changes
        for state, old in self._action.inputs(self._values).items():
            new = self._steps[changes[state]] if state in changes else ABSENT
            if state.kind != "state":
                continue
            if type(old) is Failed and new is ABSENT and not isinstance(old.error, NotGiven):
                old.raise_again()
            old = None if type(old) is Failed else old
            if new is not ABSENT or old is not None:
                yield state, old, old if new is ABSENT else new

    @property
    def state(self) -> dict[str, Value]:
        """Each state that has a value after the action. Put these in the next request to carry them on."""
        return {state.name: _type(state).export(value) for state, _, value in self._states()}

    @property
    def state_text(self) -> dict[str, str]:
        """The same, as a person would type it."""
        return {state.name: _type(state).show(value) for state, _, value in self._states()}

    def _record(self) -> Entry:
        source = self._same_dice()
        record = Record(self._action.scope, source)
        self._action.program.record(source, self._values, record)
        return record.root

    @property
    def unused(self) -> list[str]:
        """The inputs that the request gave, and that played no part however the dice fell."""
        return [binding.name for binding in self._action.relevance.unused(self._values, self._record())]

    def explanation(self) -> "Explanation":
        """The reasons for the result, as a tree."""
        from ruledsl.explain.explainer import explain  # Odds and `check` do not pay for this import.

        changes = {}
        for state, old, new in self._states():
            if old != new:
                before = "" if old is None else f"{_type(state).say(old)} "
                changes[state] = f"{state.name.replace('_', ' ')} {before}-> {_type(state).say(new)}"
        in_order = {state: changes[state] for state in self._action.scope.after if state in changes}
        record, action = self._record(), self._action
        return explain(
            record, self.seed, action.inputs(self._values), in_order, action.relevance.unused(self._values, record)
        )

    def explain(self) -> str:
        """The explanation as text: the answer, then the reasons."""
        return str(self.explanation())

    @property
    def dice(self) -> list[str]:
        """The face of every die, in order. Giving these as `dice` gives the same result."""
        source = self._same_dice()
        source.thrown = []
        self._function(source, self._values)
        return source.faces_thrown()

    def to_json(self, explain: bool = True) -> dict[str, Any]:
        document: dict[str, Any] = {
            "action": self.action,
            "outputs": {name: to_json(value) for name, value in self.items()},
            "state": {name: to_json(value) for name, value in self.state.items()},
            "seed": seed_json(self.seed),
            "passes": _passes_json(self.passes),
        }
        if explain:
            document |= {"dice": self.dice, "unused": self.unused, "explanation": self.explanation().to_json()}
        return document

    def __repr__(self) -> str:
        return self.explain()


def _loops(scope: Scope, results: Sequence[Value]) -> dict[str, Value]:
    """What the passes of a scope's loops showed, from the results of its steps."""
    return {
        step.binding.name: [_shown(inner, each) | _loops(inner, each) for each in result[-1] if each is not None]
        for step, result in zip(scope.steps, results, strict=True)
        if isinstance(step, t.Loop) and (inner := step.binding.inner)
    }


def _shown(scope: Scope, results: Sequence[Value]) -> dict[str, Value]:
    lines = zip(map(t.bare, scope.steps), results, strict=True)
    return {
        line.name: line.type.export(value) for line, value in lines if isinstance(line, t.Show) and value is not ABSENT
    }


def _passes_json(shown: dict[str, Value]) -> dict[str, Any]:
    return {key: [*map(_passes_json, value)] if type(value) is list else to_json(value) for key, value in shown.items()}
