"""A loaded ruleset."""

from collections.abc import Iterable, Mapping

from attrs import field, frozen

from ruledsl.api.action import Action
from ruledsl.api.info import ActionInfo, TableInfo, action_info, table_info
from ruledsl.api.odds import Odds
from ruledsl.api.outline import Part, outline
from ruledsl.api.result import Faces, Prepared, Result
from ruledsl.check.model import Model
from ruledsl.diagnostics import RuleError, printable
from ruledsl.limits import Limits
from ruledsl.values.assignments import read_assignments, split_words
from ruledsl.values.text import Names, listing, quoted, suggestion

Request = Mapping[str, object]


@frozen(eq=False, repr=False)
class Ruleset:
    """Immutable, so threads can share it. `load` and `loads` make one. `model` is for this package's own tools."""

    name: str
    model: Model
    limits: Limits
    _actions: Names[Action] = field(init=False)
    # The last request, kept ready in case it comes again. It is replaced whole, and changes no result.
    _recent: list[tuple[object, Prepared | None]] = field(init=False, factory=lambda: [(None, None)])

    @_actions.default
    def _make_actions(self) -> Names[Action]:
        return Names((name, Action(self.model, scope, self.limits)) for name, scope in self.model.actions.items())

    @property
    def title(self) -> str:
        return self.model.merged.title or self.name

    @property
    def credits(self) -> tuple[str, ...]:
        return self.model.merged.credits

    @property
    def actions(self) -> dict[str, ActionInfo]:
        return {name: action_info(scope) for name, scope in self.model.actions.items()}

    @property
    def tables(self) -> dict[str, TableInfo]:
        return {name: table_info(table) for name, table in self.model.tables.items()}

    @property
    def outline(self) -> list[Part]:
        return outline(self.model)

    def find_action(self, name: str) -> Action:
        action = self._actions.find(name)
        if action is None:
            known = self._actions.exact
            notes = [f"its actions are {listing(known)}" if known else "it needs an `action attack` block to be run"]
            raise RuleError(
                "unknown-action", f"{self.name} has no action {quoted(name)}", None, suggestion(name, known), notes
            )
        return action

    def read_request(self, action: str, words: str | Iterable[str]) -> dict[str, str]:
        """A request from text as people type it, such as `weapon=Colt Cobra range=15 m hurt`, or from its words."""
        reader = self.find_action(action).program.reader
        return read_assignments(split_words(words) if isinstance(words, str) else words, reader.is_flag)

    def prepare(self, action: str, request: Request | None = None) -> Prepared:
        """Validate a request once, to roll it many times."""
        return Prepared(self._actions.exact.get(action) or self.find_action(action), request or {})

    def run(
        self, action: str, request: Request | None = None, *, seed: int | None = None, dice: Faces | None = None
    ) -> Result:
        """Roll an action. Raises `Refused` if the rules forbid it, and `RuleError` if the request is wrong."""
        request = request or {}
        types = [*map(type, request.values())]
        key, prepared = self._recent[0]
        if prepared is None or key != (action, request, types):
            prepared = self.prepare(action, request)
            if list not in types:  # The caller could change a list, and the copy with it.
                self._recent[0] = (action, {**request}, types), prepared
        return prepared.roll(seed, dice)

    def attack(self, /, *, seed: int | None = None, dice: Faces | None = None, **request: object) -> Result:
        """`run("attack", request)`, with the request as keywords."""
        return self.run("attack", request, seed=seed, dice=dice)

    def odds(
        self,
        action: str = "attack",
        request: Request | None = None,
        /,
        *,
        of: str | Iterable[str] = (),
        repeat: int = 1,
        **inputs: object,
    ) -> Odds:
        """Exact odds of the action's outputs, or `of` formulas over them. The request is a mapping, keywords or both.

        With `repeat`, the action is done that many times with its state carried, and the outputs are totals.
        """
        return self.prepare(action, {**request, **inputs} if request else inputs).odds(of, repeat)

    def __repr__(self) -> str:
        return printable(f"<Ruleset {quoted(self.title)}: {listing(self.model.actions) or 'no actions'}>")
