"""The exact odds of one request."""

from collections.abc import Hashable, Iterator, Mapping
from fractions import Fraction
from functools import partial
from threading import Lock
from typing import Any

from ruledsl.api.action import Action
from ruledsl.api.distribution import Distribution
from ruledsl.checker.model import Binding, Term, reachable
from ruledsl.diagnostics import Refused, RuleError, printable
from ruledsl.engine.frames import Closure, Frame, run_all
from ruledsl.engine.program import Program
from ruledsl.engine.requests import Values
from ruledsl.engine.rounds import or_none, totals
from ruledsl.engine.sources import Exact
from ruledsl.odds.dice import CUT_OFF
from ruledsl.odds.graph import Failed, Work, whole
from ruledsl.odds.solve import distribution
from ruledsl.values.types import Type, Value

# What the dice decide for the points of a sweep so far, by their likeness.
Alike = dict[Hashable, dict[str, Distribution]]


def solved(name: str, kind: Type, value: Value, work: Work) -> Distribution:
    value = whole(value)
    weights = distribution(value)
    if work.has_failures:
        for outcome in weights:
            if type(outcome) is Failed:
                raise outcome.error
    exploding = work.exploding_in(value) if work.exploding else 0
    work.limits.require("dice", exploding)
    work.spend(len(weights))
    return Distribution(name, kind, weights, exploding and exploding * CUT_OFF)


def traced(program: Program, values: Values, work: Work) -> Frame:
    """A frame whose rolls give unknowns. It raises what any roll of the request would raise before its dice."""
    frame = program.cold.open(Exact(work), values)
    run_all(program.steady_steps, frame)
    return frame


class Odds(Mapping[str, Distribution]):
    """Maps each output, or each formula that was asked for, to its `Distribution`.

    Each is worked out when it is first read, so reading one can raise a `RuleError`: for the limit on work, or for a
    mistake that only some rolls would meet. Over several rounds, `refusal` says why not even the first round happens.
    """

    def __init__(
        self,
        action: Action,
        values: Values,
        formulas: tuple[str, ...],
        repeat: int,
        work: Work,
        alike: Alike | None = None,
    ) -> None:
        if repeat != 1:
            if type(repeat) is not int or repeat < 1:
                raise RuleError("bad-value", "the number of rounds must be a whole number, at least 1")
            action.limits.require("passes", repeat)
        self.action = action.scope.name
        self.repeat = repeat
        self.refusal: str | None = None
        self._action = action
        self._values = values
        self._work = work
        self._lock = Lock()
        self._solved: dict[str, Distribution] = {}
        self._solved_by_dice = self._solved
        self._asked = self._one_round(formulas, alike) if repeat == 1 else self._rounds(formulas)

    def _one_round(self, formulas: tuple[str, ...], alike: Alike | None) -> dict[str, tuple[Term, Closure]]:
        action = self._action
        swept = None if alike is None else action.swept(formulas)
        program = swept or (action.queried(formulas) if formulas else action.program)
        head = program.head_start(self._values)
        self._frame = frame = head.open(Exact(self._work), self._values)
        run_all(head.steady_steps, frame)
        if swept and alike is not None:
            self._solved_by_dice = alike.setdefault(swept.likeness(frame), {})
        if not self._solved_by_dice:
            # Followed now, though solved later, so that a refusal or a missing input is raised at once.
            for _, read in program.asked.values():
                read(frame)
        return program.asked

    def _rounds(self, formulas: tuple[str, ...]) -> dict[str, tuple[Term, Closure]]:
        scope = self._action.scope
        # Adding up a figure that never changes, such as a difficulty, means nothing unless a state is charged with it.
        charged = {name for term in scope.after.values() for name in _names_in(term)}
        outputs = [(name, term) for name, term in scope.outputs.items() if term.random or name in charged]
        summed = [name for name, term in outputs if term.type.kind in ("number", "yes/no")]
        program, checked = self._action.totalled(formulas or (*summed, *(state.name for state in scope.after)))
        start = program.cold.open(None, self._values)
        self._frame = frame = program.cold.open(Exact(self._work), self._values)
        try:
            run_all(program.steady_steps, frame)
            for read in program.outputs.values():
                read(frame)
        except Refused as refusal:
            self.refusal = refusal.message

        def unknown(text: str, formula: Binding, frame: Frame) -> Value:
            assert formula.term and formula.inner
            read = {term.data for term in reachable([formula.term]) if term.op == "name"}
            names = [name for name, parameter in formula.inner.names.items() if parameter in read]
            values = dict(zip(names, totals(program, start, self._work, self.repeat, names), strict=True))
            return program.formulas[text](frame, frame, [values.get(name) for name in formula.inner.names])

        untracked = {state.name for state, read in program.before.items() if or_none(read, frame) is None}
        return {
            text: (formula.term, partial(unknown, text, formula))
            for text, formula in checked.items()
            if formula.term and (formulas or text not in untracked)
        }

    def __getitem__(self, name: str) -> Distribution:
        if name not in self._asked:
            raise KeyError(f"{name!r} is not among {', '.join(self)}; for any other formula, use .of(...)")
        term, unknown = self._asked[name]
        known = self._solved_by_dice if term.random else self._solved
        with self._lock:
            if name not in known:
                known[name] = solved(name, term.type, unknown(self._frame), self._work)
            return known[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._asked)

    def __len__(self) -> int:
        return len(self._asked)

    def __contains__(self, name: object) -> bool:
        return name in self._asked

    def of(self, formula: str) -> Distribution:
        """The odds of any formula over the results of the same request, such as `"damage >= 9"`."""
        return Odds(self._action, self._values, (formula,), self.repeat, Work(self._action.limits))[formula]

    @property
    def cut_off(self) -> Fraction | int:
        return max((each.cut_off for each in self.values()), default=0)

    def to_json(self) -> dict[str, Any]:
        outputs = {name: each.to_json() for name, each in self.items()}
        extra = {"repeat": self.repeat, "refusal": self.refusal} if self.repeat > 1 else {}
        return {"action": self.action, "outputs": outputs, "cut_off": float(self.cut_off), **extra}

    def __str__(self) -> str:
        """The one-line results first, then the histograms."""
        drawn = [str(each) for each in self.values() if each.is_ever_shown]
        parts = ["\n".join(text for text in drawn if "\n" not in text), *(text for text in drawn if "\n" in text)]
        if self.repeat > 1:
            refused = f" Every round is refused: {printable(self.refusal)}" if self.refusal else ""
            can_be = " A round that the rules refuse adds nothing." if self._action.scope.after else ""
            parts.insert(0, f"Totals over {self.repeat} rounds.{refused or can_be}")
        if self.cut_off:
            parts.append(f"Exploding dice are cut off with a chance of at most {float(self.cut_off):.0e}.")
        return "\n\n".join(filter(None, parts)) or f"{self.action} shows no results."

    def __repr__(self) -> str:
        try:
            return "\n".join(f"{printable(name)}: {printable(each.summary())}" for name, each in self.items())
        except RuleError as error:
            return f"<Odds of {self.action}: {error.message}>"


def _names_in(term: Term) -> Iterator[str]:
    """The names that are written in a formula."""
    if term.op == "name":
        yield from [term.data.name] if term.data.name else _names_in(term.data.term)
    for arg in term.args:
        yield from _names_in(arg)
