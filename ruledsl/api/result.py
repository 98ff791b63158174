"""A request that is ready to roll, and the result of one roll."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from random import getrandbits
from typing import Any

from ruledsl.api.action import Action
from ruledsl.api.odds import Odds
from ruledsl.checker.model import Binding
from ruledsl.diagnostics import RuleError
from ruledsl.engine.frames import ABSENT, SOURCE, Frame, run_all
from ruledsl.engine.outcomes import Outcomes
from ruledsl.engine.program import WORTH_WORKING_AHEAD, Program
from ruledsl.engine.recording import Record
from ruledsl.engine.requests import Values
from ruledsl.engine.rounds import or_none
from ruledsl.engine.sources import Given, Seeded, Source, read_faces
from ruledsl.explain.explainer import explain
from ruledsl.explain.tree import Explanation
from ruledsl.odds.graph import Work
from ruledsl.values.types import Type, Value, to_json

Faces = str | Iterable[object]
_LARGEST_SEED = 2**64 - 1


def _type(binding: Binding) -> Type:
    assert binding.domain
    return binding.domain.type


def deal(program: Program, values: Values, seed: int | None, faces: tuple[str, ...] | None) -> Frame:
    """A frame to `play`, whose source keeps the faces of its dice and, if the program is a recorder, a record."""
    source = Given(program.limits, faces) if faces is not None else Seeded(program.limits, seed or 0)
    frame = program.cold.open(source, values)
    source.thrown, source.record = [], Record(program.action, frame)
    return frame


def play(program: Program, frame: Frame) -> Source:
    run_all(program.steps, frame)
    source: Source = frame[SOURCE]
    source.finish()
    return source


class Prepared:
    """A request that has been read and validated. Once it has been rolled a few times, only the dice cost anything."""

    __slots__ = ("_action", "_outcomes", "_program", "_rolls", "_values")

    def __init__(self, action: Action, request: Mapping[str, object]) -> None:
        self._action = action
        self._program = action.program
        self._values = self._action.reader.read(request)
        self._rolls = 0
        self._outcomes: Outcomes | None = None

    @property
    def inputs(self) -> dict[str, str]:
        """Every input that has a value, from the request or from its default, as text that a request could give."""
        frame = self._program.cold.open(Source(self._program.limits), self._values)
        texts = {}
        for binding, read in self._program.inputs.items():
            with suppress(RuleError):
                texts[binding.name] = _type(binding).show(read(frame))
        return texts

    def roll(self, seed: int | None = None, dice: Faces | None = None) -> "Result":
        """Roll with a new seed, with this `seed`, or with `dice` that were thrown at the table."""
        if dice is not None:
            return self._roll_given(seed, read_faces(dice))
        if seed is None:
            seed = getrandbits(32)
        elif type(seed) is not int or not 0 <= seed <= _LARGEST_SEED:
            raise RuleError("bad-value", f"a seed is a whole number from 0 to {_LARGEST_SEED}")
        if self._outcomes:
            return Result(self, self._outcomes.roll(seed), seed, None)
        program, values = self._program, self._values
        frame = program.head_start(values).run(Seeded(program.limits, seed), values)
        self._rolls += 1
        if self._rolls >= WORTH_WORKING_AHEAD:
            self._outcomes = Outcomes(program.work_ahead(values), program.limits)
        return Result(self, frame, seed, None)

    def _roll_given(self, seed: int | None, faces: tuple[str, ...]) -> "Result":
        if seed is not None:
            raise RuleError("bad-value", "a seed and given dice cannot be used together", hint="leave out one of them")
        frame = deal(self._program, self._values, None, faces)
        play(self._program, frame)
        return Result(self, frame, None, faces)

    def odds(self, of: str | Iterable[str] = (), repeat: int = 1) -> Odds:
        """See `Ruleset.odds`."""
        formulas = (of,) if isinstance(of, str) else tuple(of)
        return Odds(self._action, self._values, formulas, repeat, Work(self._program.limits))


class Result(Mapping[str, Value]):
    """Maps each output of the action to its value. `seed` replays it, and is None if the dice were given."""

    __slots__ = ("_faces", "_frame", "_prepared", "seed")

    def __init__(self, prepared: Prepared, frame: Frame, seed: int | None, faces: tuple[str, ...] | None) -> None:
        self._prepared = prepared
        self._frame = frame
        self._faces = faces
        self.seed = seed

    def __getitem__(self, name: str) -> Value:
        program = self._prepared._program
        value = program.outputs[name](self._frame)
        if value is ABSENT:
            raise KeyError(name)
        return program.action.outputs[name].type.export(value)

    def __iter__(self) -> Iterator[str]:
        return (name for name, read in self._prepared._program.outputs.items() if read(self._frame) is not ABSENT)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @property
    def action(self) -> str:
        return self._prepared._program.action.name

    @property
    def passes(self) -> dict[str, list[dict[str, Value]]]:
        """For each `each`, what every pass showed: `result.passes["shot"][0]["damage"]`."""
        return self._prepared._program.passes(self._frame)

    def _states(self) -> Iterator[tuple[Binding, Value]]:
        values = ((state, or_none(read, self._frame)) for state, read in self._prepared._program.after.items())
        return ((state, value) for state, value in values if value is not None)

    @property
    def state(self) -> dict[str, Value]:
        """Each state that has a value after the action. Put these in the next request to carry them on."""
        return {state.name: _type(state).export(value) for state, value in self._states()}

    @property
    def state_text(self) -> dict[str, str]:
        """The same, as a person would type it."""
        return {state.name: _type(state).show(value) for state, value in self._states()}

    def _replay(self, program: Program) -> Source:
        return play(program, deal(program, self._prepared._values, self.seed, self._faces))

    def explanation(self) -> Explanation:
        """The reasons for the result, as a tree."""
        program, frame = self._prepared._program, self._frame
        changes = []
        for state in program.action.after:
            old, new = (or_none(reads[state], frame) for reads in (program.before, program.after))
            if new is not None and old != new:
                before = "" if old is None else f"{_type(state).show(old)} "
                changes.append(f"{state.name.replace('_', ' ')} {before}-> {_type(state).show(new)}")
        return explain(self._replay(self._prepared._action.recorder).record.root, self.seed, changes)

    def explain(self) -> str:
        """The explanation as text: the answer, then the reasons."""
        return str(self.explanation())

    @property
    def dice(self) -> list[str]:
        """The face of every die, in order. Giving these as `dice` gives the same result."""
        thrown = self._replay(self._prepared._program).thrown or []
        return [group.show_face(face) for group, faces in thrown for face in faces]

    def to_json(self, explain: bool = True) -> dict[str, Any]:
        document = {
            "action": self.action,
            "outputs": {name: to_json(value) for name, value in self.items()},
            "state": {name: to_json(value) for name, value in self.state.items()},
            "seed": self.seed,
            "passes": _passes_json(self.passes),
        }
        return document | {"dice": self.dice, "explanation": self.explanation().to_json()} if explain else document

    def __repr__(self) -> str:
        return self.explain()


def _passes_json(shown: dict[str, Value]) -> dict[str, Any]:
    return {key: [*map(_passes_json, value)] if type(value) is list else to_json(value) for key, value in shown.items()}
