"""A loaded ruleset."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from attrs import field, frozen

from ruledsl.api.action import Action, as_formulas
from ruledsl.api.info import ActionInfo, TableInfo, action_info, table_info
from ruledsl.api.result import Faces, Prepared, Result, roll
from ruledsl.checker.model import Model
from ruledsl.diagnostics import RuleError, printable
from ruledsl.limits import Limits
from ruledsl.odds.memory import Memory
from ruledsl.syntax import nodes as n
from ruledsl.values.assignments import read_assignments, split_words
from ruledsl.values.text import Names, listing, quoted, suggestion

if TYPE_CHECKING:
    from ruledsl.api.duel import Duel
    from ruledsl.api.fight import Fight
    from ruledsl.api.odds import Odds
    from ruledsl.api.outline import Part
    from ruledsl.api.routine import Routine

Request = Mapping[str, object]
Otherwise = str | Iterable[str] | None


@frozen(eq=False, repr=False)
class Ruleset:
    """Immutable, so threads can share it. `load` and `loads` make one. `model` is for this package's own tools."""

    name: str
    model: Model
    limits: Limits
    _memory: Memory = field(init=False, factory=Memory)
    _actions: Names[Action] = field(init=False)

    @_actions.default
    def _make_actions(self) -> Names[Action]:
        scopes = self.model.actions.items()
        return Names((name, Action(self.model, scope, self.limits, self._memory)) for name, scope in scopes)

    @property
    def title(self) -> str:
        return self.model.merged.title or self.name

    @property
    def credits(self) -> tuple[str, ...]:
        return self.model.merged.credits

    @property
    def text(self) -> str:
        """The ruleset's own file, without what it inherits."""
        return self.model.merged.layers[-1].source.text

    @property
    def parent(self) -> "Ruleset | None":
        """The first ruleset that this one extends, without the changes made to it. Each read checks it afresh."""
        from ruledsl.api.checking import from_layers  # A cached ruleset does without the checker.

        layers = self.model.merged.layers
        if not layers[-1].parents:
            return None
        last = [layer.source for layer in layers].index(layers[-1].parents[0])
        return from_layers([*layers[: last + 1]], [], self.limits)

    @property
    def actions(self) -> dict[str, ActionInfo]:
        return {name: action_info(scope) for name, scope in self.model.actions.items()}

    @property
    def tables(self) -> dict[str, TableInfo]:
        return {name: table_info(table) for name, table in self.model.tables.items()}

    @property
    def outline(self) -> "list[Part]":
        from ruledsl.api.outline import outline  # A roll does without it.

        return outline(self.model)

    def find_action(self, name: str) -> Action:
        action = self._actions.find(name)
        if action is None:
            known = self._actions.exact
            notes = [f"its actions are {listing(known)}" if known else "it needs an `action attack` block to be run"]
            raise RuleError(
                "unknown-action", f"{self.name} has no action {quoted(name)}", None, suggestion(name, known), notes
            ).about(name)
        return action

    def read_request(self, action: str, words: str | Iterable[str]) -> dict[str, str]:
        """A request from text as people type it, such as `weapon=Colt Cobra range=15 m hurt`, or from its words."""
        reader = self.find_action(action).reader
        return read_assignments(split_words(words) if isinstance(words, str) else words, reader.is_flag)

    def sample_requests(self, action: str) -> list[dict[str, str]]:
        """The requests that the examples make of an action, this file's first, with names and values in full."""
        layers = reversed(self.model.merged.layers)
        blocks = (
            node for layer in layers for node in layer.body if isinstance(node, n.Block) and node.kind == "example"
        )
        runs = [
            line.text.split(maxsplit=1)
            for block in blocks
            for line in block.body
            if isinstance(line, n.Raw) and line.kind == "run"
        ]
        wanted, samples = self.find_action(action), []
        for name, *words in filter(None, runs):
            with suppress(RuleError):
                if self.find_action(name) is wanted:
                    request = self.read_request(action, "".join(words))
                    given = {wanted.reader.find(key).name for key in request}
                    samples.append({k: text for k, text in self.prepare(action, request).inputs.items() if k in given})
        return samples

    def prepare(self, action: str, request: Request | None = None) -> Prepared:
        """Validate a request once, to roll it many times."""
        return Prepared(self._actions.exact.get(action) or self.find_action(action), request or {})

    def run(
        self, action: str, request: Request | None = None, *, seed: int | None = None, dice: Faces | None = None
    ) -> Result:
        """Roll an action. Raises `Refused` if the rules forbid it, and `RuleError` if the request is wrong."""
        found = self._actions.exact.get(action) or self.find_action(action)
        values, shape = found.reader.with_shape(request or {})
        return roll(found, values, shape, seed, dice)

    def attack(self, /, *, seed: int | None = None, dice: Faces | None = None, **request: object) -> Result:
        """`run("attack", request)`, with the request as keywords."""
        found = self._actions.exact.get("attack") or self.find_action("attack")
        values, shape = found.reader.with_shape(request)
        return roll(found, values, shape, seed, dice)

    def odds(
        self,
        action: str = "attack",
        request: Request | None = None,
        /,
        *,
        of: str | Iterable[str] = (),
        repeat: int = 1,
        otherwise: Otherwise = None,
        **inputs: object,
    ) -> "Odds":
        """Exact odds of the action's outputs, or `of` formulas over them. The request is a mapping, keywords or both.

        With `repeat`, the action is done that many times with its state carried, and the outputs are totals.
        A round that is refused does nothing, unless `otherwise` names actions for it as in `fight`.
        """
        if repeat == 1 and otherwise is None:
            found = self._actions.exact.get(action) or self.find_action(action)
        else:
            found = self.routine(action, otherwise or ())
        values, shape = found.reader.with_shape({**request, **inputs} if request and inputs else request or inputs)
        return found.odds(() if of == () else as_formulas(of), values, shape, repeat)

    def routine(self, action: str, otherwise: Otherwise) -> "Routine":
        """An action that is to be repeated, with those that a refused round may go on."""
        main = self.find_action(action)
        written = "any" if otherwise is None else otherwise
        names = [*filter(None, map(str.strip, written.split(",")))] if isinstance(written, str) else [*written]
        if names in (["any"], ["none"]) and not self._actions.find(names[0]):
            names = [name for name, scope in self.model.actions.items() if scope.after and names == ["any"]]
        allowed = [*map(self.find_action, names)]
        return main.routine(
            tuple(each for each in self._actions.exact.values() if each in allowed and each is not main)
        )

    def fight(
        self,
        action: str = "attack",
        request: Request | None = None,
        /,
        *,
        until: str | Sequence[str],
        otherwise: Otherwise = None,
        **inputs: object,
    ) -> "Fight":
        """How many rounds of the action it takes `until` a test on the totals and the states holds.

        A round that is refused goes on the action with the best chance of lifting that refusal, of those named in
        `otherwise`. That is a list, or text such as "reload,clear", "any" (the default) or "none".
        """
        from ruledsl.api.duel import goals_of
        from ruledsl.api.fight import Fight

        routine = self.routine(action, otherwise)
        return Fight(routine, routine.reader.read({**(request or {}), **inputs}), goals_of(until, 1)[0])

    def duel(
        self,
        first: Request,
        second: Request,
        action: str = "attack",
        request: Request | None = None,
        /,
        *,
        until: str | Sequence[str],
        otherwise: Otherwise = None,
        **inputs: object,
    ) -> "Duel":
        """Two fights, each with its own inputs besides the request. `until` is one goal, or one for each."""
        from ruledsl.api.duel import Duel, for_side, goals_of, names_of

        routine, shared = self.routine(action, otherwise), {**(request or {}), **inputs}
        values = [routine.reader.read(for_side(shared, own)) for own in (first, second)]
        return Duel(routine, values, goals_of(until, 2), names_of((first, second)))

    def __repr__(self) -> str:
        return printable(f"<Ruleset {quoted(self.title)}: {listing(self.model.actions) or 'no actions'}>")
