"""Reads a request into a list of values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress

from ruledsl.compiler import python as py
from ruledsl.compiler.python import Function
from ruledsl.compiler.shapes import Shape
from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.recent import Recent
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.assignments import repeated_input
from ruledsl.values.tables import Table, with_column
from ruledsl.values.text import Names, listing, quoted, suggestion
from ruledsl.values.types import Domain, ListType, Type, Value, item_type

Request = Mapping[str, object]
# A request once it has been read. For each input it has the value given, or a default that is written out, or None.
Values = list[Value]
_Readers = dict[type, "Recent[Value, Value] | _Items"]
_Keys = tuple[str, ...]

_FEW_USES = 3  # Compiling a reader takes as long as about ten slow readings.
_MOST_QUICK = 1000


class RequestReader:
    """`chosen_row` gives the row that an input stands for by default, so that cells can be overridden.

    `inputs` are what a request may hold, if that is more than the action's own.
    """

    def __init__(
        self,
        action: Scope,
        chosen_row: Callable[[Binding, Values], Value],
        limits: Limits,
        inputs: Sequence[Binding] = (),
    ) -> None:
        self.action = action
        self.limits = limits
        self.slots = {binding: slot for slot, binding in enumerate(inputs or action.inputs())}
        self.chosen_row = chosen_row
        self.names = Names((binding.name, binding) for binding in self.slots)
        self._blank = [each.preset for each in self.slots]
        self._readers = Recent[Binding, _Readers](lambda binding: _readers(_domain(binding), limits))
        self._uses = Recent[_Keys, int](lambda _: 0)
        self._quick: dict[_Keys, Callable[[Request], tuple[Values, Shape]]] = {}

    def is_flag(self, word: str) -> bool:
        binding = self.names.find(word)
        return binding is not None and _domain(binding).type.kind == "yes/no"

    def read(self, request: Request) -> Values:
        return self.with_shape(request)[0]

    def with_shape(self, request: Request) -> tuple[Values, Shape]:
        """A value of None is the same as leaving it out."""
        try:
            return self._quick[tuple(request)](request)
        except (KeyError, RuleError):
            pass
        values, given = self._read_slowly(request)
        keys = tuple(request)
        self._uses[keys] += 1
        if self._uses[keys] == _FEW_USES and len(self._quick) < _MOST_QUICK and self.names.exact.keys() >= {*keys}:
            self._quick[keys] = self._compiled([self.names.exact[key] for key in keys])
        is_usual = all(_is_listed(_domain(binding), values[self.slots[binding]]) for binding in given)
        return values, self._shape(given) if is_usual else None

    def _shape(self, given: Iterable[Binding]) -> int:
        return sum(1 << self.slots[binding] for binding in given)

    def _compiled(self, given: Sequence[Binding]) -> Function:
        """For requests that give these inputs in this order, each with a usual value."""
        module = py.Module()
        constant, request = module.constant, module.variable("v")
        names = {binding: module.variable("v") for binding in given}

        def value(binding: Binding) -> py.Expression:
            if binding not in names:
                return constant(binding.preset)
            typed = py.load(names[binding])
            return py.index(py.index(constant(self._readers[binding]), py.call(constant(type), typed)), typed)

        taken = py.unpack([*names.values()], py.call(py.attribute(py.load(request), "values")))
        results = py.together(py.listed(*map(value, self.slots)), constant(self._shape(given)))
        return module.finish([request], [taken, py.give(results)])

    def _read_slowly(self, request: Request) -> tuple[Values, set[Binding]]:
        """Also the inputs given. It takes loosely spelled keys, unusual values, overridden cells and mistakes."""
        values, seen = self._blank.copy(), set[Binding]()
        for key, given in sorted(request.items(), key=lambda item: str(item[0]).count(".")):
            name, *columns = str(key).split(".")
            binding = self.find(name)
            slot, domain = self.slots[binding], _domain(binding)
            if given is None:
                continue
            if columns:
                row = (values[slot] or self.chosen_row(binding, values)) if domain.type.kind == "row" else None
                values[slot] = self._overridden(row, domain.type, columns, key, given)
            elif binding in seen:
                raise repeated_input(binding.name)
            else:
                values[slot] = self._read(domain, binding.name, given, binding.description)
            seen.add(binding)
        return values, seen

    def find(self, name: str) -> Binding:
        binding = self.names.find(name)
        if binding is None:
            owners = with_column({each.name: _domain(each).type for each in self.slots}, name)
            column = f"it is a column: write {owners[0]}.{name}=..." if owners else ""
            hint = column or suggestion(name, self.names.exact) or "write each input as name=value"
            notes = [f"its inputs are {listing(self.names.exact)}"] if self.slots else []
            message = f"{self.action.name} has no input called {quoted(name)}"
            raise RuleError("unknown-input", message, None, hint, notes).about(name)
        return binding

    def _read(self, domain: Domain, name: str, given: object, about: str = "") -> Value:
        try:
            return domain.read(given, self.limits)
        except RuleError as error:
            stray = self._stray_word(domain, given)
            if stray and (meant := suggestion(stray, filter(self.is_flag, self.names.exact))):
                message = f"{self.action.name} has no input called {quoted(stray)}"
                raise RuleError("unknown-input", message, None, meant).about(stray) from None
            if stray and error.code != "unknown-unit":
                error.hint = suggestion(stray, self.names.exact) or f"{quoted(stray)} is not a yes/no input either"
            error.message = f"{name}: {error.message}"
            error.notes = (*error.notes, f"{name} is {domain.describe()}", *filter(None, [about]))
            raise

    def _stray_word(self, domain: Domain, given: object) -> str:
        """The last word of a value that would be right without it, as in `range=5 fatiged`."""
        start, _, last = given.rpartition(" ") if isinstance(given, str) else ("", "", "")
        with suppress(RuleError):
            if start and domain.read(start, self.limits) is not None:
                return last
        return ""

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


def _is_listed(domain: Domain, value: Value) -> bool:
    kind = item_type(domain.type)
    rows = (value,) if kind is domain.type else value
    return not isinstance(kind, Table) or all(kind.names.exact.get(row.name) is row for row in rows)


def _readers(domain: Domain, limits: Limits) -> _Readers:
    """`domain.read` for each usual type of value, since True == 1. What is not usual is a `KeyError`."""

    def read(given: Value) -> Value:
        if (type(given) is str and len(given) > 200) or not _is_listed(domain, value := domain.read(given, limits)):
            raise KeyError
        return value

    readers: _Readers = {kind: Recent(read) for kind in (str, int, bool)}
    if isinstance(domain.type, ListType):
        items = _readers(domain._replace(type=domain.type.item), limits)
        readers[list] = readers[tuple] = _Items(items, min(100, limits.passes))
    return readers


class _Items:
    """Reads a short list item by item."""

    def __init__(self, readers: _Readers, most: int) -> None:
        self._readers = readers
        self._most = most

    def __getitem__(self, given: Value) -> Value:
        if len(given) > self._most:
            raise KeyError
        readers = self._readers
        return tuple([readers[type(item)][item] for item in given])


def _domain(binding: Binding) -> Domain:
    assert binding.domain
    return binding.domain
