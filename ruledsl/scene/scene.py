"""The scene: named shooters, the shot in hand, and a log with undo."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any, Self

from ruledsl.api.result import Result
from ruledsl.api.ruleset import Request, Ruleset
from ruledsl.diagnostics import RuleError
from ruledsl.scene.form import Form, describe, in_form_words
from ruledsl.scene.misfits import misfit, renamed
from ruledsl.scene.ownership import Address, Ownership, ownership_of
from ruledsl.scene.real_dice import RealDice
from ruledsl.scene.records import Kept, LogEntry, Records, read_records
from ruledsl.values.text import plain, quoted

_LONGEST_LOG = 100


class Scene:
    """Remembers what is entered and what rolls leave, each with the shooter, gun or action that it belongs to.

    >>> scene = Scene(rules, ["Ann", "Bob"])
    >>> scene.set(weapon="UZI", range="15 m")
    >>> scene.roll()["damage"]
    >>> scene.choose("Bob", action="reload")
    """

    def __init__(self, rules: Ruleset, shooters: Iterable[str] = ()) -> None:
        self.rules = rules
        names = [*dict.fromkeys(map(_shooter_name, shooters))] or ["Shooter"]
        self._records = Records(names, names[0], ownership_of(rules, rules.model.usual_action).action)

    # ---- The shot in hand ----

    @property
    def shooters(self) -> tuple[str, ...]:
        return tuple(self._records.shooters)

    @property
    def shooter(self) -> str:
        return self._records.shooter

    @property
    def action(self) -> str:
        return self._records.action

    @property
    def _ownership(self) -> Ownership:
        return ownership_of(self.rules, self.action)

    def choose(self, shooter: str | None = None, action: str | None = None) -> None:
        """Say who acts next, or what they do, or both. A new name joins the scene."""
        name = self.shooter if shooter is None else _shooter_name(shooter)
        self._records.action = ownership_of(self.rules, action or self.action).action
        self._records.shooter = name
        if name not in self.shooters:
            self._records.shooters.append(name)

    @property
    def chores(self) -> tuple[str, ...]:
        """Actions like reloading. Each changes a state, and gives less than half of the usual action's results."""
        actions = self.rules.model.actions
        usual = {*actions[self.rules.model.usual_action].outputs}
        changing = (each for each in actions.values() if each.after)
        return tuple(each.name for each in changing if 2 * len(usual.intersection(each.outputs)) < len(usual))

    @contextmanager
    def doing(self, action: str) -> Iterator[None]:
        """Another action for a moment, after which the shot in hand is as it was."""
        in_hand = self.action
        self.choose(action=action)
        try:
            yield
        finally:
            self.choose(action=in_hand)

    def rename(self, shooter: str, name: str) -> None:
        """All that is theirs follows them, in the log too."""
        name = _shooter_name(name)
        if shooter not in self.shooters:
            raise RuleError("bad-value", f"{quoted(shooter)} is not in the scene")
        if name != shooter and name in self.shooters:
            raise RuleError("bad-value", f"{quoted(name)} is already in the scene")
        self._records.rename(shooter, name)

    def set(self, request: Request | None = None, /, **inputs: object) -> None:
        """Give inputs, states or cells, as in a request. None or "" puts one back to its default.

        A mistake raises `RuleError` and changes nothing.
        """
        self._set({**(request or {}), **inputs}, from_example=False)

    def enter(self, name: str, text: str) -> None:
        """`set` for one box of a form. Text that is wrong is kept, and `form` says what is wrong with it."""
        key, _ = self._ownership.find(name)
        if text.strip() and self._ownership.mistake(key, text):
            self._records.values[self._address(key)] = Kept(text)
        else:
            self.set({key: text})

    def load_example(self) -> None:
        """Take the inputs of the action's first example that can be rolled. The form marks them as the example's.

        What is already given stays, and a gun that is already picked takes nothing from the example's.
        """
        inputs, given = self._ownership.inputs, self.request
        for sample in self.rules.sample_requests(self.action):
            request = {name: text for name, text in sample.items() if inputs[name].info.kind == "input"}
            if not describe(self._ownership, request, set())[1]:
                blanks = {name for name in request if name not in given and inputs[name].holder not in given}
                with suppress(RuleError):  # They may not apply to what is given.
                    self._set({name: text for name, text in request.items() if name in blanks}, from_example=True)
                return

    def follow_example(self) -> None:
        """For rules that were edited. Values from an example that is gone give way to those of the first there is."""
        values, in_hand = self._records.values, self.shooter
        taken = [address for address, kept in values.items() if kept.from_example]
        with self.doing(self.rules.model.usual_action):
            samples = self.rules.sample_requests(self.action)
            offered = {(name, self._ownership.spelled(name, text)) for each in samples for name, text in each.items()}
            if values and all((address.name, values[address].text) in offered for address in taken):
                return
            for address in taken:
                self._put(address, None)
            self.choose(taken[0].shooter if taken else None)
            self.load_example()
            self.choose(in_hand)

    def _set(self, request: Request, from_example: bool) -> None:
        ownership, values = self._ownership, self._records.values
        texts = {
            ownership.find(key)[0]: "" if given is None or str(given).strip() == "" else ownership.spelled(key, given)
            for key, given in request.items()
        }
        before = dict(values)

        def depth(key: str) -> tuple[bool, int]:
            """A gun is picked before its values are given, and a row before its cells."""
            return bool(ownership.inputs[key.partition(".")[0]].holder), key.count(".")

        try:
            for key in sorted(texts, key=depth):
                address = self._address(key)
                if texts[key] and "." in key:  # Only a request knows whether the cell can be changed.
                    self.rules.prepare(self.action, {address.holder: address.row or None, key: texts[key]})
                self._put(address, Kept(texts[key], None, from_example) if texts[key] else None)
            self._require_applying({key: text for key, text in texts.items() if text})
        except RuleError:
            self._records.values = before
            raise

    def _require_applying(self, given: dict[str, str]) -> None:
        """The rules refuse a value that does not apply, so it is not set aside in silence."""
        action = self.rules.find_action(self.action)
        if action.scope.exclusions:
            action.relevance.refuse_excluded(self._ownership.read(self.request | given))

    def _put(self, address: Address, kept: Kept | None) -> None:
        if kept:
            self._records.values[address] = kept
        else:
            self._records.values.pop(address, None)

    def _address(self, key: str) -> Address:
        """Where an input or a cell of the shot in hand is kept."""
        address = self._ownership.address(key, self.shooter)
        return address._replace(
            row=address.holder and self._ownership.row(address.holder, self._texts(self._in_force()))
        )

    def _in_force(self, rules: Ruleset | None = None, choices: Mapping[str, str] | None = None) -> dict[str, Address]:
        """The addresses with a value for the shot in hand, if it were made under these rules with these choices."""
        ownership, values = self._ownership, self._records.values
        side = ownership_of(rules or self.rules, self.action)
        own = [
            address
            for address, kept in values.items()
            if ownership.has_place_for(address, self.shooter)
            and (kept.start is None or kept.start == side.start(address))
        ]
        addresses = {address.name: address for address in own if not address.holder}
        for holder in ownership.holders:
            if held := [address for address in own if address.holder == holder]:
                row = ownership.row(holder, {**self._texts(addresses), **(choices or {})})
                addresses |= {address.name: address for address in held if address.row == row}
        return addresses

    def _texts(self, addresses: dict[str, Address]) -> dict[str, str]:
        return {key: self._records.values[address].text for key, address in addresses.items()}

    @property
    def request(self) -> dict[str, str]:
        """The shot in hand, for `rules.run` or `rules.odds`."""
        return self.request_at(self.rules, {})

    def request_at(self, rules: Ruleset, choices: Mapping[str, str]) -> dict[str, str]:
        """The shot in hand with other choices, such as another gun, which then brings its own states and cells.

        `sweep` and `compare` take this method as their `request_at`. Under other `rules`, a state that they start at
        another value is left to start there. An input that does not apply is kept for later, and left out of this.
        """
        texts = self._texts(self._in_force(rules, choices)) | dict(choices)
        used = {key: text for key, text in texts.items() if key.partition(".")[0] in self._ownership.used}
        excluded = ownership_of(rules, self.action).excluded(used) - {*choices}
        return {key: text for key, text in used.items() if key.partition(".")[0] not in excluded}

    @property
    def inputs(self) -> dict[str, str]:
        """What each of the shooter's inputs and states comes to, defaults included."""
        return self._ownership.values(self._texts(self._in_force()))

    @property
    def holding(self) -> str:
        """The shooter's gun, or "" if the action has nothing to do with one."""
        holder = self._ownership.in_hand
        return holder and self._ownership.row(holder, self.request)

    def form(self) -> Form:
        request, addresses, values = self.request, self._in_force(), self._records.values
        examples = {key for key, address in addresses.items() if values[address].from_example}
        fields, problem = describe(self._ownership, request, examples)
        reported = {addresses[each.info.name] for each in fields if each.problem}
        return Form(
            shooters=self.shooters,
            shooter=self.shooter,
            actions=tuple(self.rules.model.actions),
            action=self.action,
            description=self.rules.model.actions[self.action].description,
            holding=self.holding,
            fields=fields,
            cells={key: text for key, text in request.items() if "." in key},
            problem=problem,
            misfits=tuple(text for address, text in self._misfits().items() if address not in reported),
            holder=self._ownership.in_hand,
            chores=self.chores,
        )

    def worded(self, error: RuleError) -> str:
        """An error's message as a form would put it."""
        return in_form_words(error, self._ownership)

    # ---- What happens, and undoing it ----

    @property
    def log(self) -> tuple[LogEntry, ...]:
        """The last hundred things that happened, the oldest first."""
        return tuple(self._records.log)

    def real_dice(self, answers: Iterable[str] = ()) -> RealDice:
        """The shot in hand, to be thrown at the table. It changes nothing until the answers are given to `roll`."""
        return RealDice(self.rules, self.action, self.request, answers)

    def roll(self, seed: int | None = None, dice: str | Iterable[str] | None = None) -> Result:
        """Roll the shot in hand, keep the states that it leaves, and log it. `dice` are answers for `real_dice`."""
        request, before = self.request, self.inputs
        if dice is None or seed is not None:
            result = self.rules.run(self.action, request, seed=seed, dice=dice)
            explanation = result.explanation()
        else:
            throw = self.real_dice([dice] if isinstance(dice, str) else map(str, dice))
            result, explanation = throw.result, throw.explanation()
        changes: dict[Address, Kept | None] = {}
        for name, text in result.state_text.items():
            if name in self._ownership.used and text != before.get(name):
                address = self._address(name)
                changes[address] = Kept(text, self._ownership.start(address))
        about = self.action, self.holding, (*request.items(),), result.seed, (*explanation.rows(),)
        self._happen(LogEntry(self.shooter, explanation.headline, {}, *about), changes)
        return result

    def reset(self) -> None:
        """Put the shooter's states back to their defaults, for every gun."""
        states = {name for name, each in self._ownership.inputs.items() if each.info.kind == "state"}
        if addresses := [
            address for address in self._records.values if address.shooter == self.shooter and address.name in states
        ]:
            self._happen(LogEntry(self.shooter, "reset", {}), dict.fromkeys(addresses))

    def remove(self, shooter: str) -> None:
        """Take a shooter out of the scene, with all that is theirs."""
        others = [name for name in self.shooters if name != shooter]
        if shooter not in self.shooters or not others:
            reason = "is not in the scene" if others else "is the only shooter, and a scene needs one"
            raise RuleError("bad-value", f"{quoted(shooter)} {reason}")
        addresses = [address for address in self._records.values if address.shooter == shooter]
        self._happen(LogEntry(shooter, "left the scene", {}), dict.fromkeys(addresses))
        self._records.shooters = others
        self.choose(others[0] if self.shooter == shooter else None)

    def _happen(self, entry: LogEntry, changes: Mapping[Address, Kept | None]) -> None:
        entry = entry._replace(before={address: self._records.values.get(address) for address in changes})
        self._records.log = [*self._records.log, entry][-_LONGEST_LOG:]
        for address, kept in changes.items():
            self._put(address, kept)

    def undo(self) -> LogEntry | None:
        """Take back the last entry of the log, and give the turn back to its shooter. A chore is not taken up."""
        if not self._records.log:
            return None
        entry = self._records.log.pop()
        for address, kept in entry.before.items():
            self._put(renamed(self.rules, address), kept)
        is_taken_up = entry.action in self.rules.model.actions and entry.action not in self.chores
        self.choose(entry.shooter, entry.action if is_taken_up else None)
        return entry

    # ---- Saving, and other rules ----

    def to_json(self) -> dict[str, Any]:
        return self._records.to_json()

    @classmethod
    def from_json(cls, rules: Ruleset, saved: object) -> Self:
        """The scene that `to_json` gave. The rules may have changed since: see `misfits`."""
        scene, records = cls(rules), read_records(saved)
        if records.action not in rules.model.actions:
            records.action = scene.action
        records.values = {renamed(rules, address): kept for address, kept in records.values.items()}
        scene._records = records
        return scene

    def _misfits(self) -> dict[Address, str]:
        return {
            address: text
            for address, kept in self._records.values.items()
            if (text := misfit(self.rules, address, kept))
        }

    @property
    def misfits(self) -> list[str]:
        """A sentence for each value that the rules have no place for. It comes back if they change back."""
        return [*self._misfits().values()]

    def forget_misfits(self) -> None:
        for address in self._misfits():
            self._put(address, None)


def _shooter_name(name: str) -> str:
    if not (name := " ".join(plain(name).split())):
        raise RuleError("bad-value", "a shooter needs a name")
    return name
