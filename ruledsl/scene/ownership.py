"""What each input of a ruleset belongs to. It follows from types, scopes and defaults, and never from a name.

holder    an input whose every choice keeps values of its own, as each gun keeps its rounds
row       one such choice, under its first name
address   the place of one value in a scene
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import NamedTuple

from ruledsl.api.info import InputInfo, input_info
from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import RuleError
from ruledsl.engine.requests import Values
from ruledsl.syntax import nodes as n
from ruledsl.terms.dependencies import inputs_read
from ruledsl.terms.scopes import Scope
from ruledsl.values.tables import Table
from ruledsl.values.text import Names
from ruledsl.values.types import DistanceType, Domain


class Address(NamedTuple):
    """`name` is an input, or a cell like `weapon.magazine`. The rest say whose it is, and are "" if it is shared."""

    name: str
    shooter: str = ""
    action: str = ""
    holder: str = ""
    row: str = ""


class Input(NamedTuple):
    """`action` is the action that declares it, and `holder` the input whose rows each keep their own value of it."""

    info: InputInfo
    domain: Domain
    action: str
    holder: str

    def choices(self) -> dict[str, tuple[str, ...]]:
        """Each choice once, with its other names."""
        if not isinstance(self.domain.type, Table):
            return dict.fromkeys(self.info.choices, ())
        names: dict[str, list[str]] = {}
        for name, row in self.domain.type.names.exact.items():
            names.setdefault(row.key, []).append(name)
        return {key: tuple(name for name in every if name != key) for key, every in names.items()}


class Ownership:
    """The inputs that a request to one action can hold."""

    def __init__(self, rules: Ruleset, scope: Scope) -> None:
        self.rules = rules
        self.action = scope.name
        bindings = {binding.name: binding for binding in scope.inputs()}
        infos = {name: input_info(binding) for name, binding in bindings.items()}
        shared = [info for name, info in infos.items() if bindings[name].scope is not scope]
        self.main_holder = _main_holder(shared)
        holders = [name for name in dict.fromkeys([self.main_holder, *_free_rows([*infos.values()])]) if name]
        self.inputs: dict[str, Input] = {}
        for name, binding in bindings.items():
            assert binding.domain
            info = infos[name]
            read = (each for each in holders if each in info.default_reads and info.kind != "option")
            holder = next(read, self.main_holder if info.kind == "state" else "")
            self.inputs[name] = Input(info, binding.domain, "" if info in shared else scope.name, holder)
        for name, reads in _overrides(scope):
            self._hold_override(name, reads, holders)
        self._names = Names(self.inputs.items())
        self._starts = lru_cache(256)(lambda holder, row: self.values({holder: row} if row else {}))

    def _hold_override(self, name: str, reads: set[str], holders: list[str]) -> None:
        """An input that only overrides what one row decides belongs to that row, as if that were its default."""
        own = self.inputs.get(name)
        owners = {self.inputs[each].holder or each for each in reads if self.inputs[each].info.kind != "option"}
        if own and own.info.kind == "input" and not own.holder and name != self.main_holder and len(owners) == 1:
            (owner,) = owners
            if owner in holders and owner != name:
                self.inputs[name] = own._replace(holder=owner)

    @cached_property
    def used(self) -> dict[str, Input]:
        """The inputs that the action can use, and those that say whose they are: a jam is some gun's."""
        names = {info.name for info in self.rules.actions[self.action].inputs}
        for holder in {self.inputs[name].holder for name in names} - {""}:
            names |= {holder, *self.inputs[holder].info.default_reads}
        return {name: each for name, each in self.inputs.items() if name in names}

    @property
    def in_hand(self) -> str:
        """The main holder, or "" if the action has nothing to do with it."""
        return self.main_holder if self.main_holder in self.used else ""

    @cached_property
    def holders(self) -> list[str]:
        """Every input that can keep values or changed cells for each row. Those that another holds come last."""
        names = [name for name, each in self.inputs.items() if each.info.type == "row" or name == self.main_holder]
        return sorted(names, key=lambda name: bool(self.inputs[name].holder))

    def find(self, key: str) -> tuple[str, Domain]:
        """The proper spelling of an input or of a cell, and what it can hold."""
        first, *columns = key.split(".")
        found = self._names.find(first)
        if found is None:
            self.rules.prepare(self.action, {first: None})  # It says what the action does take.
        assert found
        name, domain = found.info.name, found.domain
        for part in columns:
            if not isinstance(domain.type, Table):
                raise RuleError("unknown-input", f"{name} is not a row, so it has no cells", hint="check each part")
            column = domain.type.column(part)
            name, domain = f"{name}.{column.name}", column.domain
        return name, domain

    def address(self, key: str, shooter: str) -> Address:
        """The place of an input or a cell, with its row left open."""
        name = key.partition(".")[0]
        info, _, action, holder = self.inputs[name]
        return Address(key, "" if info.kind == "option" else shooter, action, holder if name == key else name)

    def has_place_for(self, address: Address, shooter: str) -> bool:
        return address.name.partition(".")[0] in self.inputs and self.address(
            address.name, shooter
        ) == address._replace(row="")

    def spelled(self, key: str, given: object) -> str:
        """A value as a scene keeps it: a row under its first name, and a distance with the unit that was meant."""
        name, domain = self.find(key)
        try:
            kind, value = domain.type, domain.read(given, self.rules.limits)
        except RuleError as error:
            error.message = f"{name}: {error.message}"
            raise
        if isinstance(kind, Table):
            return str(value.key)
        if not isinstance(given, str) or kind.choices():
            return kind.show(value)
        is_bare = isinstance(kind, DistanceType) and given.strip()[-1:].isnumeric()
        return f"{given.strip()} {getattr(kind, 'unit', '')}" if is_bare else given

    def mistake(self, key: str, text: str) -> str:
        """What is wrong with a value, or ""."""
        try:
            self.spelled(key, text)
        except RuleError as error:
            return error.message.removeprefix(f"{key}: ")
        return ""

    def excluded(self, request: dict[str, str]) -> set[str]:
        """The inputs that do not apply to a request, such as a choke for a gun that is no shotgun."""
        action = self.rules.find_action(self.action)
        if action.scope.exclusions:
            with suppress(RuleError):
                return {each.name for each in action.relevance.excluded(self.read(request))}
        return set()

    def read(self, request: dict[str, str]) -> Values:
        return self.rules.find_action(self.action).reader.read(self._right(request))

    def _right(self, request: dict[str, str]) -> dict[str, str]:
        wrong = {key for key, text in request.items() if self.mistake(key, text)}
        return {key: text for key, text in request.items() if not wrong & {key, key.partition(".")[0]}}

    def values(self, request: dict[str, str]) -> dict[str, str]:
        """What every input comes to, defaults included, if the mistakes in a request are left out."""
        with suppress(RuleError):
            return self.rules.prepare(self.action, self._right(request)).inputs
        return {}

    def row(self, holder: str, request: dict[str, str]) -> str:
        """The row that a request chooses, or "" if there is none."""
        text = request.get(holder) or self.inputs[holder].info.default or self.values(request).get(holder, "")
        return text if not text or self.mistake(holder, text) else self.spelled(holder, text)

    def start(self, address: Address) -> str:
        """What these rules start a state at, for its row as the table has it."""
        return self._starts(address.holder, address.row).get(address.name, "")


def ownership_of(rules: Ruleset, action: str) -> Ownership:
    ownerships, scope = _ownerships(rules), rules.model.actions.get(action) or rules.find_action(action).scope
    if scope not in ownerships:
        ownerships[scope] = Ownership(rules, scope)
    return ownerships[scope]


@lru_cache(2)  # A ruleset, and the one that it is compared with.
def _ownerships(rules: Ruleset) -> dict[Scope, Ownership]:
    return {}


def _overrides(action: Scope) -> Iterator[tuple[str, set[str]]]:
    """For each definition like `reach = max_range otherwise weapon.range`: the first name, and the other inputs read.

    A file's input must have one owner in all actions, so an action's definitions count only for its own inputs.
    """
    for scope in action.outwards():
        for binding in scope.names.values():
            match binding.node:
                case n.Definition(value=n.Chain(operands=[n.Name(name=name), *_], operators=["otherwise", *_])):
                    if name in scope.names:
                        yield name, {each.name for each in inputs_read(binding.own_terms)} - {name}


def _free_rows(infos: list[InputInfo]) -> list[str]:
    """The row inputs that are picked in their own right. A cartridge whose default is the gun's is not one."""
    rows = {info.name for info in infos if info.type == "row" and info.kind == "input"}
    return [info.name for info in infos if info.name in rows and not rows.intersection(info.default_reads)]


def _main_holder(infos: list[InputInfo]) -> str:
    """The input that stands for the thing in hand. A state belongs to it, unless its default reads another row."""
    rows = _free_rows(infos)
    choices = [info.name for info in infos if info.kind == "input" and info.type == "text" and info.choices]
    by_states = {name for info in infos if info.kind == "state" for name in info.default_reads}
    by_inputs = {name for info in infos for name in info.default_reads}
    no_default = {info.name for info in infos if info.default is None}
    ranked = [(rows, by_states), (choices, by_states), (rows, by_inputs), (rows, no_default)]
    return next((name for names, wanted in ranked for name in names if name in wanted), "")
