"""Dice that are thrown at the table, asked for one roll at a time."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ruledsl.api.result import Result
from ruledsl.api.ruleset import Request, Ruleset
from ruledsl.diagnostics import RuleError, Span
from ruledsl.engine.sources import TooFewDice, read_faces
from ruledsl.explain.tree import Explanation, Line
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.dice import Group, read_dice
from ruledsl.values.text import label


class DiceNeeded(NamedTuple):
    """The next roll, which reads like "Damage: 3d6". The answer is each face or, if it `takes_total`, their total."""

    name: str
    dice: str
    takes_total: bool

    @property
    def hint(self) -> str:
        faces = "+, 0 or - for each die" if "F" in self.dice else "each die" if self.dice[0] != "d" else "what it shows"
        return f"{faces}, or their total" if self.takes_total else faces

    def __str__(self) -> str:
        return f"{self.name}: {self.dice}"


class RealDice:
    """One request, and the answers given so far. An answer can hold the faces of several rolls.

    >>> throw = RealDice(rules, "attack", request)
    >>> while throw.needed:
    ...     throw.answer(input(f"{throw.needed} "))
    >>> print(throw.explanation())
    """

    def __init__(self, rules: Ruleset, action: str, request: Request, answers: Iterable[str] = ()) -> None:
        self._rules = rules
        self._scope = rules.find_action(action).scope
        self._prepared = rules.prepare(action, request)
        self._faces: tuple[str, ...] = ()
        self._totals: list[tuple[tuple[str, ...], str]] = []
        self._outcome = self._try(())
        for answer in answers:
            self.answer(answer)

    def _try(self, faces: tuple[str, ...]) -> Result | TooFewDice:
        try:
            return self._prepared.roll(dice=faces)
        except TooFewDice as error:
            return error

    @property
    def needed(self) -> DiceNeeded | None:
        """None once the action has all its dice."""
        if isinstance(self._outcome, Result):
            return None
        error = self._outcome
        group = self._group(error.needed)
        name = _name_at(self._scope, error.span) or self._scope.name
        return DiceNeeded(label(name), error.needed, group.number > 1 and not (group.explodes or error.pooled))

    def _group(self, dice: str) -> Group:
        return read_dice(dice, self._rules.limits).groups[0]

    def answer(self, text: str) -> None:
        """An answer that cannot be right raises `RuleError`, and is not taken."""
        typed, needed = read_faces(text), self.needed
        faces = typed
        if needed and needed.takes_total and len(typed) == 1 and re.fullmatch("[-+]?[0-9]{1,9}", typed[0]):
            faces = _faces_making(int(typed[0]), self._group(needed.dice))
        self._outcome = self._try(self._faces + faces)
        self._faces += faces
        if faces != typed:
            self._totals.append((faces, typed[0]))

    @staticmethod
    def is_mistyped(error: RuleError) -> bool:
        """Whether an error is about an answer, so that asking again may help."""
        return error.code in ("impossible-die", "too-many-dice")

    @property
    def result(self) -> Result:
        """Raises `RuleError` while dice are needed. For a total, its `dice` are some faces that add up to it."""
        if isinstance(self._outcome, TooFewDice):
            raise self._outcome
        return self._outcome

    def explanation(self) -> Explanation:
        """The result's explanation, which shows a total where a total was given."""
        totals = [(f"[{' '.join(faces)}]", f"[total {total}]") for faces, total in self._totals]

        def reworded(text: str) -> str:
            for faces, total in [*totals]:
                if faces in text:
                    totals.remove((faces, total))
                    text = text.replace(faces, total, 1)
            return text

        def line(old: Line) -> Line:
            return old._replace(reasons=(*map(reworded, old.reasons),), children=(*map(line, old.children),))

        explanation = self.result.explanation()
        return explanation._replace(lines=(*map(line, explanation.lines),))


def _faces_making(total: int, group: Group) -> tuple[str, ...]:
    low, high = group.number * group.lowest, group.number * group.highest
    if not low <= total <= high:
        hint = f"give their total, from {low} to {high}, or all {group.number} dice"
        raise RuleError("impossible-die", f"{group} cannot total {total}", hint=hint)
    each, over = divmod(total, group.number)
    return tuple(group.show_face(each + (die < over)) for die in range(group.number))


def _bindings(scope: Scope) -> Iterator[Binding]:
    for binding in scope.names.values():
        yield binding
        if binding.kind == "loop" and binding.inner:
            yield from _bindings(binding.inner)


def _name_at(action: Scope, roll: Span | None) -> str:
    """The name of the innermost definition in whose lines a roll is written."""

    def holds(binding: Binding) -> bool:
        spans = (node.span for node in (binding.node, *getattr(binding.node, "body", ())))
        return any(roll and span.source is roll.source and span.start <= roll.start < span.end for span in spans)

    around = [each for scope in action.outwards() for each in _bindings(scope) if each.name and holds(each)]
    return max(around, key=lambda binding: binding.node.span.start).name if around else ""
