"""One class for each kind of term. Read them with `match` and `assert_never`, so that mypy finds a missed kind."""

from typing import Any

from attrs import frozen

from ruledsl.diagnostics import Span
from ruledsl.terms.growths import Growth
from ruledsl.terms.operations import Operation
from ruledsl.terms.scopes import Binding
from ruledsl.values.tables import Column, Table
from ruledsl.values.types import Domain, Type, Value


class _Derived:
    """`parts` are the terms written inside one, in the order of its fields.

    A term is `random` if it may differ between two rolls of one request. Its `depth` counts nesting through names too.
    """

    parts: tuple["Term", ...]
    random: bool
    depth: int


@frozen(eq=False, repr=False, slots=False)
class BaseTerm(_Derived):
    type: Type
    span: Span

    def __attrs_post_init__(self) -> None:
        fields, parts = vars(self), list[Any]()
        for value in fields.values():
            if type(value) is tuple:
                parts += [each for each in value if isinstance(each, BaseTerm)]
            elif isinstance(value, BaseTerm):
                parts.append(value)
        random, depth = self._rolls(), 0
        for each in parts + self._elsewhere():
            random, depth = random or each.random, depth if depth > each.depth else each.depth + 1
        fields.update(parts=tuple(parts), random=random, depth=depth)

    @property
    def fixed(self) -> Value:
        """The value of a constant, and None for any other term."""
        return self.value if isinstance(self, Constant) else None

    def _rolls(self) -> bool:
        """Whether it is random whatever its parts are. Passes count as that, since a refusal cannot read them."""
        return isinstance(self, (Roll, Pool, Loop, Previous)) or (isinstance(self, StandIn) and self.by_dice)

    def _elsewhere(self) -> "list[Term]":
        """The terms that it runs through a name."""
        return []


# ---- Values and names ----


@frozen(eq=False, repr=False, slots=False)
class Constant(BaseTerm):
    value: Value


@frozen(eq=False, repr=False, slots=False)
class StandIn(BaseTerm):
    """In place of a parameter or of a loop's item, whose type is known before its value."""

    by_dice: bool = False


@frozen(eq=False, repr=False, slots=False)
class Read(BaseTerm):
    binding: Binding

    def _elsewhere(self) -> "list[Term]":
        return [self.binding.term] if self.binding.term else []


@frozen(eq=False, repr=False, slots=False)
class Call(BaseTerm):
    """`binding` is the formula, as it was checked for the types of these arguments."""

    binding: Binding
    args: tuple["Term", ...]

    def _elsewhere(self) -> "list[Term]":
        return self.binding.own_terms


@frozen(eq=False, repr=False, slots=False)
class ListOf(BaseTerm):
    items: tuple["Term", ...]


@frozen(eq=False, repr=False, slots=False)
class Text(BaseTerm):
    """Quoted text with formulas in braces. `pieces` stand before, between and after the `holes`."""

    pieces: tuple[str, ...]
    holes: tuple["Term", ...]


# ---- Terms that always run all their parts ----


@frozen(eq=False, repr=False, slots=False)
class Apply(BaseTerm):
    """An operator or a built-in function. With `each_item`, it works on each item of the arguments that are lists."""

    operation: Operation
    args: tuple["Term", ...]
    each_item: bool = False


@frozen(eq=False, repr=False, slots=False)
class Sum(BaseTerm):
    """Each sign is +1 or -1."""

    terms: tuple["Term", ...]
    signs: tuple[int, ...]


@frozen(eq=False, repr=False, slots=False)
class Lookup(BaseTerm):
    """`guns["UZI"]`, or a list of rows if a key is a list."""

    table: Table
    keys: tuple["Term", ...]


@frozen(eq=False, repr=False, slots=False)
class Cell(BaseTerm):
    """`gun.damage`, of one row or of each of a list of rows."""

    row: "Term"
    column: Column


@frozen(eq=False, repr=False, slots=False)
class ChosenCell(BaseTerm):
    """`armor[part]`. `columns` has the column for each value of the key, or for each span of numbers."""

    row: "Term"
    key: "Term"
    columns: dict[Value, Column]


@frozen(eq=False, repr=False, slots=False)
class Roll(BaseTerm):
    dice: "Term"


@frozen(eq=False, repr=False, slots=False)
class Pool(BaseTerm):
    """`rolls(count, dice)`."""

    count: "Term"
    dice: "Term"


@frozen(eq=False, repr=False, slots=False)
class Faces(BaseTerm):
    """What each die of a roll showed. `roll` is a roll, a pool, a reroll or its faces, or else a name for one."""

    roll: "Term"


@frozen(eq=False, repr=False, slots=False)
class Reroll(BaseTerm):
    """A roll, as in `Faces`, after each die that shows one of the `unwanted` list has been thrown once more."""

    roll: "Term"
    unwanted: "Term"


@frozen(eq=False, repr=False, slots=False)
class Within(BaseTerm):
    """A value for the input or state called `name`, held to its bounds."""

    value: "Term"
    domain: Domain
    name: str


@frozen(eq=False, repr=False, slots=False)
class Assume(BaseTerm):
    value: "Term"
    reason: str


@frozen(eq=False, repr=False, slots=False)
class Mean(BaseTerm):
    """`mean(x)` or `chance(test)`."""

    value: "Term"


# ---- Terms that skip what they do not need ----


@frozen(eq=False, repr=False, slots=False)
class Logic(BaseTerm):
    """`word` is "and" or "or"."""

    word: str
    tests: tuple["Term", ...]


@frozen(eq=False, repr=False, slots=False)
class Given(BaseTerm):
    value: "Term"


@frozen(eq=False, repr=False, slots=False)
class Requested(BaseTerm):
    """Whether the request itself gives an input, and does not leave it to its default."""

    input: Read


@frozen(eq=False, repr=False, slots=False)
class Otherwise(BaseTerm):
    options: tuple["Term", ...]


@frozen(eq=False, repr=False, slots=False)
class Arm(BaseTerm):
    """The result on one line of a ladder or of `cases`. Its span is the whole line."""

    result: "Term"


@frozen(eq=False, repr=False, slots=False)
class Cases(BaseTerm):
    """`if`, or a `cases` block: the result beside the first test that holds, or else the `default`."""

    tests: tuple["Term", ...]
    results: tuple["Term", ...]
    default: "Term"


@frozen(eq=False, repr=False, slots=False)
class Ladder(BaseTerm):
    """The result beside the first limit that the subject does not pass. Past the last, the `ending` decides."""

    subject: "Term"
    limits: tuple["Term", ...]
    results: tuple[Arm, ...]
    ending: "Ending"


@frozen(eq=False, repr=False, slots=False)
class Repeating(BaseTerm):
    """The ending of a ladder that goes on for ever: `amount` is added for each `stride`. It has no value of its own."""

    growth: Growth
    stride: "Term"
    amount: Arm


Ending = Arm | Repeating


@frozen(eq=False, repr=False, slots=False)
class Modifier(BaseTerm):
    """One line of `modifiers`: its `amount` if the `test` holds, and otherwise 0."""

    test: "Term"
    amount: "Term"
    words: "Term"


@frozen(eq=False, repr=False, slots=False)
class Modifiers(BaseTerm):
    """The total of its lines or, if `only` is "highest" or "lowest", that one of those that apply."""

    lines: tuple[Modifier, ...]
    only: str = ""


@frozen(eq=False, repr=False, slots=False)
class When(BaseTerm):
    """A line, or the words of one, with an `if` after it. It is absent if the test fails."""

    test: "Term"
    value: "Term"


# ---- Passes ----


@frozen(eq=False, repr=False, slots=False)
class Loop(BaseTerm):
    """Runs the passes of an `each`, unless they have been run."""

    binding: Binding

    def _elsewhere(self) -> "list[Term]":
        names = self.binding.inner.names.values() if self.binding.inner else ()
        return [*self.binding.own_terms, *(each.term for each in names if each.term)]


@frozen(eq=False, repr=False, slots=False)
class Passes(BaseTerm):
    """`shot.damage`: the value that `binding` has in each pass. Lists are joined into one."""

    loop: Loop
    binding: Binding


@frozen(eq=False, repr=False, slots=False)
class Previous(BaseTerm):
    binding: Binding
    first: "Term"


# ---- The lines of an action ----


@frozen(eq=False, repr=False, slots=False)
class Show(BaseTerm):
    """`words` has none, one or two texts. For a yes/no value, the first is for yes and the second for no."""

    name: str
    value: "Term"
    words: tuple["Term", ...]


@frozen(eq=False, repr=False, slots=False)
class Note(BaseTerm):
    words: "Term"


@frozen(eq=False, repr=False, slots=False)
class Refuse(BaseTerm):
    words: "Term"


@frozen(eq=False, repr=False, slots=False)
class Next(BaseTerm):
    state: Binding
    value: "Term"


Term = (
    Constant | StandIn | Read | Call | ListOf | Text
    | Apply | Sum | Lookup | Cell | ChosenCell | Roll | Pool | Faces | Reroll | Within | Assume | Mean
    | Logic | Given | Requested | Otherwise | Arm | Cases | Ladder | Repeating | Modifier | Modifiers | When
    | Loop | Passes | Previous
    | Show | Note | Refuse | Next
)  # fmt: skip


def bare(step: Term) -> Term:
    """A line of an action without its `if`."""
    return step.value if isinstance(step, When) else step
