"""Unknown values, and what happens when a formula is applied to them."""

import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import repeat
from typing import Any

from ruledsl.diagnostics import NotGiven, RuleError, Span
from ruledsl.limits import Limits

Value = Any
Function = Callable[..., Value]
Weights = dict[Value, int]
Place = tuple[int, ...]


class Failed:
    """An error in place of a value. Both sides of an `if` on dice are followed, so an error there may never happen."""

    __slots__ = ("error",)

    def __init__(self, error: RuleError) -> None:
        self.error = error.with_traceback(None)


class Placed:
    """A function whose errors get a place in the ruleset."""

    __slots__ = ("function", "span")

    def __init__(self, function: Function, span: Span) -> None:
        self.function = function
        self.span = span

    def __call__(self, *args: Value) -> Value:
        try:
            return self.function(*args)
        except RuleError as error:
            raise error.at(self.span) from None


class Work:
    """The dice and the budget of one request for odds. A step is about a microsecond of work."""

    __slots__ = ("averaged", "exploding", "has_failures", "limits", "places", "steps")

    def __init__(self, limits: Limits, steps: int | None = None) -> None:
        self.limits = limits
        self.steps = limits.odds_steps if steps is None else steps
        self.places: list[Place] = []
        self.exploding: dict[int, int] = {}
        self.averaged = 0  # The dice behind any mean, which is a known number that still depends on them.
        self.has_failures = False

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise self.limits.exceeded("odds_steps")

    def new_bit(self, place: Place) -> int:
        self.spend(4 + (len(self.places) >> 8))
        self.places.append(place)
        return 1 << len(self.places) - 1

    def column(self, weights: Weights, place: Place) -> Value:
        """A new unknown with this distribution, independent of all the others."""
        if len(weights) == 1:
            return next(iter(weights))
        return Column(Die(self, self.new_bit(place), list(weights.values())), list(weights))

    def exploding_in(self, value: Value) -> int:
        """How many exploding dice a value depends on."""
        mask = self.averaged | (value.mask if isinstance(value, Column | Node) else 0)
        return sum(count for bit, count in self.exploding.items() if bit & mask)

    def fail(self, error: RuleError) -> Failed:
        self.has_failures = True
        return Failed(error)

    def attempt(self, function: Function, *args: Value) -> Value:
        try:
            return function(*args)
        except RuleError as error:
            if self.steps < 0:
                raise
            return self.fail(error)

    def apply(self, function: Function, *args: Value) -> Value:
        """`apply`, where an argument may have failed, and a failure is returned and not raised."""
        for arg in args:
            if isinstance(arg, Unknown):
                return apply(function, *args)
        return self.carefully(function, args)

    def over(self, function: Function, columns: Sequence[Iterable[Value]], size: int) -> list[Value]:
        """Apply a function to every row of some columns."""
        self.steps -= 2 + (size >> 1)
        if self.steps < 0:
            raise self.limits.exceeded("odds_steps")
        if not self.has_failures:
            if function in _OVER_COLUMNS:
                return _OVER_COLUMNS[function](zip(*columns, strict=False))
            try:
                return [*map(function.function if type(function) is Placed else function, *columns)]
            except RuleError:
                pass
        self.spend(size)
        return [self.carefully(function, row) for row in zip(*columns, strict=False)]

    def carefully(self, function: Function, args: Sequence[Value]) -> Value:
        """Apply a function, or pass on the first failure among the arguments that it needs."""
        for arg in args[:1] if function is select else () if function is is_given else args:
            if type(arg) is Failed:
                return arg
        return self.attempt(function, *args)


class Die:
    __slots__ = ("bit", "weights", "work")

    def __init__(self, work: Work, bit: int, weights: list[int]) -> None:
        self.work = work
        self.bit = bit
        self.weights = weights


def _method(function: Function) -> Callable[["Unknown", Value], Any]:
    return lambda self, other: apply(function, self, other)


def _column_method(function: Function) -> Callable[["Column", Value], Any]:
    """The same as `_method`, with a short way for the commonest case of all: a column and a known number."""

    def method(self: "Column", other: Value) -> Value:
        work = self.work
        if isinstance(other, Unknown) or work.has_failures or work.steps < 0:
            return apply(function, self, other)
        work.steps -= 2 + (len(self.values) >> 1)
        if type(other) is Fraction and function is not operator.add:  # Whole numbers compare ten times as fast.
            scaled = map(operator.mul, self.values, repeat(other.denominator))
            return Column(self.die, [*map(function, scaled, repeat(other.numerator))])
        return Column(self.die, [*map(function, self.values, repeat(other))])

    return method


class Unknown:
    """Adding and comparing work as they do on numbers, so the engine's closures need no second version for odds.

    That takes over `==`, so unknowns are told apart with `is`, or as the keys of a dict.
    """

    __slots__ = ("mask", "work")
    mask: int
    work: Work

    __hash__ = object.__hash__
    __add__ = __radd__ = _method(operator.add)
    __eq__ = _method(operator.eq)
    __ne__ = _method(operator.ne)
    __lt__ = _method(operator.lt)
    __le__ = _method(operator.le)
    __gt__ = _method(operator.gt)
    __ge__ = _method(operator.ge)

    def __neg__(self) -> Value:
        return apply(operator.neg, self)

    def __sub__(self, other: Value) -> Value:
        return self + -other

    def __rsub__(self, other: Value) -> Value:
        return apply(operator.sub, other, self) if type(self) is Column else -self + other


class Column(Unknown):
    __slots__ = ("die", "values")

    def __init__(self, die: Die, values: list[Value]) -> None:
        self.work = die.work
        self.mask = die.bit
        self.die = die
        self.values = values

    __hash__ = object.__hash__
    __add__ = __radd__ = _column_method(operator.add)
    __eq__ = _column_method(operator.eq)
    __ne__ = _column_method(operator.ne)
    __lt__ = _column_method(operator.lt)
    __le__ = _column_method(operator.le)
    __gt__ = _column_method(operator.gt)
    __ge__ = _column_method(operator.ge)


_COLUMN_METHODS = {operator.add, operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge}


class Node(Unknown):
    """`inputs` are the arguments that are unknown. `solved` remembers a stand-in with the node's distribution."""

    __slots__ = ("args", "function", "inputs", "solved")

    def __init__(self, function: Function, args: Iterable[Value]) -> None:
        self.function = function
        self.args = args = tuple(args)
        self.solved: Value = None
        self.inputs: list[Unknown] = []
        mask = 0
        for arg in args:
            if isinstance(arg, Unknown):
                mask |= arg.mask
                self.inputs.append(arg)
        self.mask = mask
        self.work = work = self.inputs[0].work
        work.spend(3 + len(args) + (len(work.places) >> 8))

    def rebuilt(self, args: Sequence[Value]) -> Value:
        """The same function of other arguments, some of which may be known now."""
        if self.function is select:
            return pick(certain(args[0]), *args[1:])
        if self.function in _COLUMN_METHODS and type(args[0]) is Column and type(args[1]) in (int, Fraction):
            return self.function(*args)
        return self.work.apply(self.function, *args)


class Draw(Node):
    """A die whose weights depend on an unknown: `function` gives them for each of its values."""

    __slots__ = ("bit",)

    def __init__(self, weights_for: Callable[[Value], Weights], cause: Unknown, bit: int) -> None:
        super().__init__(weights_for, [cause])
        self.bit = bit
        self.mask |= bit

    def weights_for(self, cause: Value) -> Weights:
        weights = self.work.carefully(self.function, [cause])
        return {weights: 1} if type(weights) is Failed else weights

    def rebuilt(self, args: Sequence[Value]) -> Value:
        if isinstance(args[0], Unknown):
            return Draw(self.function, args[0], self.bit)
        return self.work.column(self.weights_for(args[0]), place_of(self))


class UnknownList(Unknown):
    """A list whose items are unknown. With `guards`, an item is there only if its guard holds.

    It `has_gaps` unless its guards are sure to hold up to some item and no further. `total` is the sum of the items,
    where there is a quicker way to it than adding them.
    """

    __slots__ = ("guards", "has_gaps", "items", "total")

    def __init__(
        self, work: Work, items: Sequence[Value], guards: Sequence[Value] | None = None, has_gaps: bool = True
    ) -> None:
        self.work = work
        self.items = items
        self.guards = guards
        self.has_gaps = has_gaps and guards is not None
        self.total: Node | None = None

    def guarded(self) -> Iterable[tuple[Value, Value]]:
        return zip(self.guards or repeat(True), self.items, strict=False)

    def fold(self, extend: Callable[[tuple[Value, ...], Value], tuple[Value, ...]]) -> Value:
        items: Value = ()
        for guard, item in self.guarded():
            items = pick(guard, self.work.apply(extend, items, item), items)
        return items


def whole(value: Value) -> Value:
    """A list as one unknown, whose values are whole lists. It has many more possibilities than its items have apart."""
    return value.fold(lambda items, item: (*items, item)) if isinstance(value, UnknownList) else value


def work_of(values: Iterable[Value]) -> Any:
    """The `Work` that the unknowns among some values belong to, or None if there are none."""
    for value in values:
        if isinstance(value, Unknown):
            return value.work
    return None


def place_of(value: Unknown) -> Place:
    return value.work.places[value.mask.bit_length() - 1]


def select(test: bool, a: Value, b: Value) -> Value:
    return a if test else b


def larger(a: Value, b: Value) -> Value:
    return b if b > a else a


def smaller(a: Value, b: Value) -> Value:
    return b if b < a else a


# The commonest functions over whole columns. Leaving out the call for each row makes them twice as fast.
_OVER_COLUMNS: dict[Function, Callable[[Iterable[tuple[Value, ...]]], list[Value]]] = {
    select: lambda rows: [a if test else b for test, a, b in rows],
    larger: lambda rows: [b if b > a else a for a, b in rows],
    smaller: lambda rows: [b if b < a else a for a, b in rows],
}


def together(*values: Value) -> tuple[Value, ...]:
    return values


def total(*terms: Value) -> Value:
    return sum(terms)


def add_up(terms: Sequence[Value], work: Work) -> Value:
    """The sum of many values, as one node. A yes counts as 1."""
    if len(terms) == 1 and type(terms[0]) is Column:
        return terms[0] + 0
    return work.apply(total, *terms)


def is_given(value: Value) -> Value:
    if type(value) is not Failed:
        return True
    return False if isinstance(value.error, NotGiven) else value


def apply(function: Function, *args: Value) -> Value:
    """`function(*args)`, where some of the arguments may be unknown."""
    die = None
    columns: list[Iterable[Value]] = []
    for arg in args:
        if type(arg) is Column and (die is None or die is arg.die):
            die = arg.die
            columns.append(arg.values)
        elif isinstance(arg, Unknown):
            for each in args:
                if isinstance(each, UnknownList):
                    return apply(function, *map(whole, args))
            return Node(function, args)
        else:
            columns.append(repeat(arg))
    if die is None:
        return function(*args)
    return Column(die, die.work.over(function, columns, len(die.weights)))


def certain(test: Value) -> Value:
    """True or False for a test that comes out the same on every face of its die, and otherwise the test itself."""
    if type(test) is Column and type(first := test.values[0]) is bool and test.values.count(first) == len(test.values):
        return first
    return test


def pick(test: Value, a: Value, b: Value) -> Value:
    """`a if test else b`."""
    if not isinstance(test, Unknown):
        return test if type(test) is Failed else a if test else b
    work = test.work
    if not work.has_failures:
        if a is b:
            return a
        if type(test) is Column and (values := _picked(test, a, b)):
            work.spend(2 + (len(values) >> 2))
            return Column(test.die, values)
    is_listed = isinstance(a, UnknownList) or isinstance(b, UnknownList)
    if not (is_listed and all(isinstance(side, UnknownList | tuple | Failed) for side in (a, b))):
        return apply(select, test, a, b)
    guarded = [
        (pick(test, guard, False) if side is a else pick(test, False, guard), item)
        for side in (a, b)
        for guard, item in ([(side, side)] if type(side) is Failed else as_list(side, work).guarded())
    ]
    return UnknownList(work, [item for _, item in guarded], [guard for guard, _ in guarded])


def _picked(test: Column, a: Value, b: Value) -> list[Value] | None:
    """A short way for `pick`, where one side is known and the other depends on no die but the test's."""
    if not isinstance(b, Unknown):
        if not isinstance(a, Unknown):
            return [a if holds else b for holds in test.values]
        if type(a) is Column and a.die is test.die:
            return [value if holds else b for holds, value in zip(test.values, a.values, strict=False)]
    elif type(b) is Column and b.die is test.die and not isinstance(a, Unknown):
        return [a if holds else value for holds, value in zip(test.values, b.values, strict=False)]
    return None


def as_list(items: UnknownList | tuple[Value, ...], work: Work) -> UnknownList:
    return items if isinstance(items, UnknownList) else UnknownList(work, items)
