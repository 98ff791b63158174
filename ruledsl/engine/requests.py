"""Reads a request's values into the first slots of a frame."""

from collections.abc import Callable, Mapping
from contextlib import suppress

from ruledsl.check.model import Binding, Scope
from ruledsl.diagnostics import RuleError
from ruledsl.engine.frames import Closure, Frame, Value
from ruledsl.engine.sources import Source
from ruledsl.limits import Limits
from ruledsl.values.assignments import repeated_input
from ruledsl.values.tables import Table
from ruledsl.values.text import Names, listing, quoted, suggestion
from ruledsl.values.types import Domain, Type

Request = Mapping[str, object]


class RequestReader:
    """`slots` gives each input's slot. `defaults` reads the inputs that are rows, whose cells can be overridden."""

    def __init__(
        self, action: Scope, slots: dict[Binding, int], defaults: dict[Binding, Closure], limits: Limits
    ) -> None:
        self.action = action
        self.limits = limits
        self.slots = slots
        self.defaults = defaults
        self.names = Names((binding.name, binding) for binding in slots)
        self._exact: dict[str, tuple[int, Callable[[object, Limits], Value]]] = {}
        for binding, slot in slots.items():
            domain = _domain(binding)
            self._exact[binding.name] = slot, domain.type.read if domain[1:] == (None, None) else domain.read

    def is_flag(self, word: str) -> bool:
        binding = self.names.find(word)
        return binding is not None and _domain(binding).type.kind == "yes/no"

    def fill(self, frame: Frame, request: Request) -> None:
        """A value of None is the same as leaving it out."""
        exact, limits = self._exact, self.limits
        try:
            for key, given in request.items():
                slot, read = exact[key]
                if given is not None:
                    frame[slot] = read(given, limits)
        except (KeyError, RuleError):
            self._fill_slowly(frame, request)

    def _fill_slowly(self, frame: Frame, request: Request) -> None:
        """For loosely spelled keys, overridden cells, and mistakes."""
        seen: set[Binding] = set()
        for key, given in sorted(request.items(), key=lambda item: str(item[0]).count(".")):
            name, *columns = str(key).split(".")
            binding = self.find(name)
            slot, domain = self.slots[binding], _domain(binding)
            if given is None:
                continue
            if columns:
                # In a copy, since working out a default may fill slots from values that are still to be overridden.
                row = self.defaults[binding]([Source(self.limits), *frame[1:]]) if binding in self.defaults else None
                frame[slot] = self._overridden(row, domain.type, columns, key, given)
            elif binding in seen:
                raise repeated_input(binding.name)
            else:
                seen.add(binding)
                frame[slot] = self._read(domain, binding.name, given, binding.description)

    def find(self, name: str) -> Binding:
        binding = self.names.find(name)
        if binding is None:
            hint = suggestion(name, self.names.exact) or "write each input as name=value"
            notes = [f"its inputs are {listing(self.names.exact)}"] if self.slots else []
            raise RuleError(
                "unknown-input", f"{self.action.name} has no input called {quoted(name)}", None, hint, notes
            )
        return binding

    def _read(self, domain: Domain, name: str, given: object, about: str = "") -> Value:
        try:
            return domain.read(given, self.limits)
        except RuleError as error:
            start, _, stray = given.rpartition(" ") if isinstance(given, str) else ("", "", "")
            with suppress(RuleError):
                if stray and domain.read(start, self.limits) is not None and error.code != "unknown-unit":
                    error.hint = suggestion(stray, self.names.exact) or f"{quoted(stray)} is not a yes/no input either"
            error.message = f"{name}: {error.message}"
            error.notes = (*error.notes, f"{name} is {domain.describe()}", *filter(None, [about]))
            raise

    def _overridden(self, row: Value, table: Type, columns: list[str], key: str, given: object) -> Value:
        if not isinstance(table, Table) or row is None:
            raise RuleError(
                "unknown-input", f"{quoted(key)} is not a cell of a chosen row", hint="check each part of it"
            )
        column = table.column(columns[0])
        if column.position < len(table.keys):
            raise RuleError(
                "unknown-input", f"{quoted(key)} names the row, so it cannot be overridden", hint="pick another row"
            )
        if columns[1:]:
            value = self._overridden(row.cells[column.position], column.domain.type, columns[1:], key, given)
        else:
            value = self._read(column.domain, key, given)
        return row.changed(column.position, value)


def _domain(binding: Binding) -> Domain:
    assert binding.domain
    return binding.domain
