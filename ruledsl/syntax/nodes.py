"""The syntax tree. It records what was written and where; the checker decides what it means."""

from attrs import frozen

from ruledsl.diagnostics import Span
from ruledsl.values.numbers import Number


@frozen(eq=False, repr=False, slots=False)
class Node:
    """For a block, `span` is its opening line."""

    span: Span


@frozen(eq=False, repr=False, slots=False)
class Broken(Node):
    """Stands in for lines whose mistake has been reported, so that it causes no second message.

    `hides` is "name" if they may have defined a name that is not among their words, and "parent" if they may have
    been an `extends`.
    """

    hides: str = ""


# ---- Formulas ----


@frozen(eq=False, repr=False, slots=False)
class Name(Node):
    name: str


@frozen(eq=False, repr=False, slots=False)
class Quantity(Node):
    """A number or, with a unit, a distance."""

    amount: Number
    unit: Name | None


@frozen(eq=False, repr=False, slots=False)
class DiceLiteral(Node):
    text: str


@frozen(eq=False, repr=False, slots=False)
class Text(Node):
    """Quoted text. `parts` are its plain pieces and the formulas between braces; `text` has the braces as written."""

    text: str
    parts: tuple[str | Node, ...]


@frozen(eq=False, repr=False, slots=False)
class ListLiteral(Node):
    items: tuple[Node, ...]


@frozen(eq=False, repr=False, slots=False)
class Field(Node):
    target: Node
    field: Name


@frozen(eq=False, repr=False, slots=False)
class Index(Node):
    target: Node
    keys: tuple[Node, ...]


@frozen(eq=False, repr=False, slots=False)
class Call(Node):
    function: Name
    arguments: tuple[Node, ...]


@frozen(eq=False, repr=False, slots=False)
class Prefix(Node):
    operator: str
    operand: Node


@frozen(eq=False, repr=False, slots=False)
class Chain(Node):
    """Operators of one strength, from left to right. It is flat so that a long sum is not a deep tree."""

    operands: tuple[Node, ...]
    operators: tuple[str, ...]


@frozen(eq=False, repr=False, slots=False)
class Conditional(Node):
    condition: Node
    then: Node
    otherwise: Node


@frozen(eq=False, repr=False, slots=False)
class Refusal(Node):
    """`refuse "..."` as the result of a ladder step or a case."""

    text: Text


# ---- Parts of lines ----


@frozen(eq=False, repr=False, slots=False)
class Bounds:
    least: Node | None = None
    most: Node | None = None


@frozen(eq=False, repr=False, slots=False)
class TypeName(Node):
    """`name` is None for `one of`, which has `choices` instead."""

    name: Name | None
    choices: tuple[Text, ...]
    unit: Name | None
    is_list: bool
    bounds: Bounds


# ---- Lines that declare a name ----


@frozen(eq=False, repr=False, slots=False)
class Named(Node):
    name: Name


@frozen(eq=False, repr=False, slots=False)
class Unit(Named):
    size: Quantity


@frozen(eq=False, repr=False, slots=False)
class Scale(Named):
    first: Node | None
    levels: tuple[Name, ...]


@frozen(eq=False, repr=False, slots=False)
class Input(Named):
    """`kind` is "input", "option" or "state", and `value` is the default."""

    kind: str
    type: TypeName
    value: Node | None
    description: str


@frozen(eq=False, repr=False, slots=False)
class Definition(Named):
    """`parameters` is None if it has no brackets, here and in a block or a change."""

    parameters: tuple[Name, ...] | None
    value: Node
    description: str
    assumed: bool = False
    sentence: Text | None = None


@frozen(eq=False, repr=False, slots=False)
class Show(Named):
    """Without a `value` it shows a name that is defined elsewhere.

    `condition` says when it is an output, and `wording_condition` when its words are used.
    """

    value: Node | None
    condition: Node | None
    wording: tuple[Text, ...] = ()
    wording_condition: Node | None = None


@frozen(eq=False, repr=False, slots=False)
class Block(Named):
    """A named block. `kind` is its keyword: table, ladder, modifiers, cases, action, each or example.

    `subject` is what a ladder is `on`, what an `each` goes through, or the action that an action is `like`. An
    example's name is its quoted title. An `each` may have a `condition`, and its `sentence` labels a pass. In
    `modifiers`, `only` is "highest" or "lowest" if just one line counts.
    """

    kind: str
    description: str = ""
    parameters: tuple[Name, ...] | None = None
    subject: Node | None = None
    bounds: Bounds = Bounds()
    body: tuple[Node, ...] = ()
    sentence: Text | None = None
    condition: Node | None = None
    only: str = ""


# ---- Other lines ----


@frozen(eq=False, repr=False, slots=False)
class Heading(Node):
    """`kind` is "title" or "credit"."""

    kind: str
    text: Text


@frozen(eq=False, repr=False, slots=False)
class Extends(Node):
    parents: tuple[Text, ...]


@frozen(eq=False, repr=False, slots=False)
class Handout(Node):
    """A paragraph for players, which may go with a name. With no `text`, it leaves its `names` out of the handout."""

    names: tuple[Name, ...]
    text: Text | None = None


@frozen(eq=False, repr=False, slots=False)
class Message(Node):
    """`kind` is "note" or "refuse". A refusal that names `inputs` is only of a request that changes one of them."""

    kind: str
    text: Text
    condition: Node | None
    inputs: tuple[Name, ...] = ()


@frozen(eq=False, repr=False, slots=False)
class Next(Node):
    state: Name
    value: Node
    condition: Node | None


@frozen(eq=False, repr=False, slots=False)
class Stop(Node):
    condition: Node


@frozen(eq=False, repr=False, slots=False)
class Always(Node):
    """A promise that a `formula` holds or, with a `trend` of "falls" or "rises", that it goes one way `along` an input.

    `label` is its quoted words or else what follows `always`, and a house rule removes it by that.
    """

    formula: Node
    trend: str
    along: Name | None
    condition: Node | None
    words: str

    @property
    def label(self) -> str:
        return self.words or " ".join(self.span.text.split())[len("always") :].strip()


@frozen(eq=False, repr=False, slots=False)
class Arm(Node):
    """A case, or a ladder step whose `test` is its limit. `otherwise` has no test. A house rule's is `added`."""

    test: Node | None
    value: Node
    added: bool = False


@frozen(eq=False, repr=False, slots=False)
class Repeating(Node):
    """The ending of a ladder that goes on for ever. `kind` is the words that start it, such as "each times"."""

    kind: str
    stride: Node
    value: Node


@frozen(eq=False, repr=False, slots=False)
class Modifier(Node):
    flag: Name | None
    value: Node
    text: Text
    condition: Node | None


@frozen(eq=False, repr=False, slots=False)
class Row(Node):
    """`starts` holds each cell's offset from the start of the span. `typed` has the cells with their marks, if any."""

    cells: tuple[str, ...]
    starts: tuple[int, ...]
    typed: tuple[str, ...] = ()

    def cell_span(self, position: int) -> Span:
        start = self.starts[position]
        return self.span.part(start, start + len((self.typed or self.cells)[position]))


@frozen(eq=False, repr=False, slots=False)
class Sheet(Node):
    """`from "guns.csv"` in a table. `tab` names one sheet of a workbook. The loader fills in the rows."""

    path: Text
    tab: Text | None = None
    rows: tuple[Row, ...] = ()
    decimal_commas: bool = False


@frozen(eq=False, repr=False, slots=False)
class Raw(Node):
    """A `run` or `dice` line of an example. `text` is what follows the keyword."""

    kind: str
    text: str


@frozen(eq=False, repr=False, slots=False)
class Expect(Node):
    """Without a `formula` it expects a refusal, whose message contains `refusal`."""

    formula: Node | None
    refusal: str = ""


@frozen(eq=False, repr=False, slots=False)
class Change(Node):
    """A house rule. `kind` is "add", "remove", "remove all" or "replace".

    `keys` pick lines or rows of the target, and `column` one cell of the row. `body` holds the added lines.
    `value` is the new formula, or a whole new declaration.
    """

    kind: str
    path: tuple[Name, ...]
    keys: tuple[Text, ...] = ()
    column: Name | None = None
    parameters: tuple[Name, ...] | None = None
    value: Node | None = None
    description: str = ""
    body: tuple[Node, ...] = ()
    sentence: Text | None = None


def defined_name(line: Node) -> Name | None:
    """The name that a line brings in. That of a modifier is its flag."""
    return line.flag if isinstance(line, Modifier) else line.name if isinstance(line, Named) else None
