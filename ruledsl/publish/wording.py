"""Puts a ruleset's formulas into words, for people who will never see the file."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ruledsl.syntax import nodes as n
from ruledsl.values.numbers import Number, show_number

# What each comparison says, and what it says after `not`.
_COMPARISONS = {
    "=": ("is", "is not"),
    "!=": ("is not", "is"),
    "<": ("is less than", "is at least"),
    "<=": ("is at most", "is more than"),
    ">": ("is more than", "is at most"),
    ">=": ("is at least", "is less than"),
    "in": ("is", "is not"),
    "not in": ("is not", "is"),
}
_SIGNS = {"*": "×", "/": "÷", "-": "−", "^": "to the power of", "otherwise": "or, failing that,"}
# From the loosest to the tightest. A phrase of words, such as "the lower of a and b", is as loose as `to`.
_STRENGTHS = [{"or"}, {"and"}, {*_COMPARISONS}, {"otherwise"}, {"to"}, {"+", "-"}, {"*", "/"}, {"^"}]
_LOOSEST, _TEST, _PHRASE, _SUM, _TIGHTEST = -1, 2, 4, 5, 8
_CALLS = {
    ("roll", 1): "a roll of {}",
    ("rolls", 2): "{} rolls of {}",
    ("dice", 2): "{} dice of {}",
    ("explode", 1): "exploding {}",
    ("round", 1): "{} rounded",
    ("round_up", 1): "{} rounded up",
    ("round_down", 1): "{} rounded down",
    ("abs", 1): "{} without its sign",
    ("remainder", 2): "the remainder of {} ÷ {}",
    ("min", 1): "the lowest {}",
    ("max", 1): "the highest {}",
    ("sum", 1): "the total of {}",
    ("any", 1): "any of {}",
    ("all", 1): "all of {}",
    ("count", 1): "the number of {}",
    ("highest", 2): "the highest {1} of {0}",
    ("lowest", 2): "the lowest {1} of {0}",
    ("filter", 2): "{} where {}",
    ("previous", 2): "the previous {} (at first {})",
}
# In the middle of a sum or a product, a reader could not tell where these begin or end.
_OPEN_ENDED = ("remainder", "round", "round_up", "round_down", "abs", "highest", "lowest", "filter")
_OVER_ITEMS = {"count": "the number of {} that {}", "any": "one of {} {}", "all": "each of {} {}"}
_OVER_PASSES = {
    "sum": "the total of each {loop}’s {what}",
    "count": "the number of {loop}s with {what}",
    "any": "{what} on any {loop}",
    "all": "{what} on every {loop}",
}
_LONGEST_SPELLED_OUT = 70

Worded = tuple[str, int]


def spaced(name: str) -> str:
    return name.replace("_", " ")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def joined(words: Sequence[str], last: str) -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if words[1:] else "".join(words)


def lines_of(body: Sequence[n.Node]) -> Iterator[n.Node]:
    """Every line, with those inside blocks."""
    for node in body:
        yield node
        if isinstance(node, n.Block):
            yield from lines_of(node.body)


def is_figure(node: n.Node) -> bool:
    return isinstance(node, n.Quantity | n.DiceLiteral) or (
        isinstance(node, n.Prefix) and node.operator != "not" and is_figure(node.operand)
    )


def _strength(chain: n.Chain) -> int:
    return next(place for place, operators in enumerate(_STRENGTHS) if chain.operators[0] in operators)


class Wording:
    """A name that stands for one figure is given as that figure, and a short named test is spelled out."""

    def __init__(self, body: Sequence[n.Node]) -> None:
        named = [line for line in lines_of(body) if isinstance(line, n.Named)]
        named = [line for line in named if not (isinstance(line, n.Show) and line.value is None)]
        names = [name.name for line in named for name in (line.name, *(getattr(line, "parameters", None) or ()))]
        uses = Counter(names)
        once = [line for line in named if uses[line.name.name] == 1]
        self.definitions = {d.name.name: d.value for d in once if isinstance(d, n.Definition) and d.parameters is None}
        self.options = {line.name.name for line in once if isinstance(line, n.Input) and line.kind == "option"}
        self.tables = {line.name.name for line in named if isinstance(line, n.Block) and line.kind == "table"}
        self.loops = {line.name.name for line in named if isinstance(line, n.Block) and line.kind == "each"}
        self._tests: dict[tuple[str, bool], Worded] = {}

    def say(self, node: n.Node, tighter_than: int = _LOOSEST - 1) -> str:
        return _bracketed(self._worded(node), tighter_than)

    def test(self, node: n.Node, tighter_than: int = _LOOSEST - 1) -> str:
        return _bracketed(self._test(node, False), tighter_than)

    def signed(self, node: n.Node) -> str:
        """An amount that is added to something."""
        text = self.say(node, _PHRASE)
        return text if text.startswith(("+", "−")) or text == "0" else ("+" if text[0].isdigit() else "+ ") + text

    def sentence(self, text: n.Text, brackets: str = "[]") -> str:
        """Quoted text, with the formulas in it as blanks."""

        def blank(node: n.Node) -> str:
            words = self.say(node)
            return words if self._is_figure(node) else brackets[:1] + words + brackets[1:]

        return "".join(part if isinstance(part, str) else blank(part) for part in text.parts)

    def _worded(self, node: n.Node) -> Worded:
        if isinstance(node, n.Name):
            value = self.definitions.get(node.name)
            return self._worded(value) if value and is_figure(value) else (spaced(node.name), _TIGHTEST)
        if isinstance(node, n.Text):
            return self.sentence(node), _TIGHTEST
        if isinstance(node, n.ListLiteral):
            return joined([self.say(item, _PHRASE) for item in node.items], "and") or "none", _PHRASE
        if isinstance(node, n.Field):
            owner = self.say(node.target, _PHRASE)
            if owner.startswith("the row for "):
                return owner.replace("row", spaced(node.field.name), 1), _TIGHTEST
            return f"{owner}{'' if isinstance(node.target, n.Field) else '’s'} {spaced(node.field.name)}", _TIGHTEST
        if isinstance(node, n.Index):
            keys = joined([self.say(key, _PHRASE) for key in node.keys], "and")
            if isinstance(node.target, n.Name) and node.target.name in self.tables:
                return f"the row for {keys} in {capital(spaced(node.target.name))}", _TIGHTEST
            return f"{self.say(node.target, _PHRASE)} (number {keys})", _TIGHTEST
        if isinstance(node, n.Call):
            return self._call(node)
        if isinstance(node, n.Prefix):
            if node.operator == "not":
                return self._test(node, False)
            operand = self.say(node.operand, _SUM)
            operand = f"({operand})" if operand[0] in "+−" else operand
            return _SIGNS.get(node.operator, "+") + ("" if operand[0].isdigit() else " ") + operand, _TIGHTEST
        if isinstance(node, n.Chain):
            return self._chain(node)
        if isinstance(node, n.Conditional):
            then, test = self.say(node.then, _LOOSEST), self.test(node.condition)
            return f"{then} if {test}; otherwise {self.say(node.otherwise)}", _LOOSEST
        if isinstance(node, n.Refusal):
            is_plain = all(isinstance(part, str) for part in node.text.parts)
            return f"not allowed: {node.text.text}" if is_plain else "not allowed", _LOOSEST
        return node.span.text, _TIGHTEST

    def _chain(self, chain: n.Chain) -> Worded:
        strength = _strength(chain)
        if strength <= _TEST:
            return self._test(chain, False)
        if _is_no_unless_given(chain):
            return self._test(chain, False)
        amounts = [self._amount(operand) for operand in chain.operands]
        if strength == _SUM and None not in amounts:
            signs = [1 if operator == "+" else -1 for operator in ("+", *chain.operators)]
            total = sum(sign * (amount or 0) for sign, amount in zip(signs, amounts, strict=True))
            return show_number(total).replace("-", "−"), _TIGHTEST
        tighter = max(strength, _PHRASE)
        words = [self.say(chain.operands[0], tighter)]
        for operator, operand in zip(chain.operators, chain.operands[1:], strict=True):
            words += [_SIGNS.get(operator, operator), self.say(operand, tighter)]
        return " ".join(words), strength

    def _call(self, call: n.Call) -> Worded:
        name = call.function.name.lower()
        if name == "given":
            return self._test(call, False)
        if call.arguments and not call.arguments[1:] and (phrase := self._of_a_field(name, call.arguments[0])):
            return phrase, _PHRASE
        test = call.arguments[0] if len(call.arguments) == 1 else None
        if name in _OVER_ITEMS and isinstance(test, n.Chain) and _strength(test) == _TEST:
            verb = _COMPARISONS[test.operators[0]][0]
            mark = self._compared(verb, test.operands[1], test.operators[0])
            mark = "are" + mark.removeprefix("is") if name == "count" else mark
            return _OVER_ITEMS[name].format(self.say(test.operands[0], _PHRASE), mark), _PHRASE
        values = [self.say(argument, _LOOSEST if name in ("min", "max") else _PHRASE) for argument in call.arguments]
        values = [f"({text})" if name in ("min", "max") and " and " in text else text for text in values]
        if name in ("min", "max") and len(values) == 2 and any(map(self._is_figure, call.arguments)):
            figure, other = values if self._is_figure(call.arguments[0]) else values[::-1]
            return f"{other}, but at {'least' if name == 'max' else 'most'} {figure}", _LOOSEST
        if name in ("min", "max") and values[1:]:
            return f"the {'highest' if name == 'max' else 'lowest'} of {joined(values, 'and')}", _PHRASE
        if name == "join":
            return joined(values, "and"), _PHRASE
        closed = [self.say(argument, _TIGHTEST - 1) for argument in call.arguments]
        if (name, len(values)) in _CALLS:
            return _CALLS[name, len(values)].format(*closed), _PHRASE if name in _OPEN_ENDED else _TIGHTEST
        return f"{spaced(call.function.name)} ({', '.join(map(self.say, call.arguments))})", _TIGHTEST

    def _amount(self, node: n.Node) -> Number | None:
        node = self.definitions.get(node.name, node) if isinstance(node, n.Name) else node
        return node.amount if isinstance(node, n.Quantity) and not node.unit else None

    def _is_figure(self, node: n.Node) -> bool:
        return is_figure(self.definitions.get(node.name, node) if isinstance(node, n.Name) else node)

    def _of_a_field(self, function: str, argument: n.Node) -> str:
        """Words for the likes of `sum(shot.damage)`, `any(shot.outcome = "crit")` and `max(weapon.magazine)`."""
        is_test = isinstance(argument, n.Chain) and _strength(argument) == _TEST
        field = argument.operands[0] if isinstance(argument, n.Chain) and is_test else argument
        if not (isinstance(field, n.Field) and isinstance(field.target, n.Name)):
            return ""
        owner = spaced(field.target.name)
        what = self.say(argument).removeprefix(f"{owner}’s ")
        if function in ("min", "max"):
            return f"{owner}’s {'highest' if function == 'max' else 'lowest'} {what}"
        template = _OVER_PASSES.get(function, "") if field.target.name in self.loops else ""
        return (template.replace(" with ", " whose ") if is_test else template).format(loop=owner, what=what)

    def _test(self, node: n.Node, negated: bool) -> Worded:
        if isinstance(node, n.Prefix) and node.operator == "not":
            return self._test(node.operand, not negated)
        if isinstance(node, n.Chain) and _is_no_unless_given(node):
            return self._test(node.operands[0], negated)
        if isinstance(node, n.Name) and node.name in self.options:
            return f"the {spaced(node.name)} option is {'off' if negated else 'on'}", _TEST
        if isinstance(node, n.Name) and isinstance(value := self.definitions.get(node.name), n.Chain):
            if (node.name, negated) not in self._tests:
                self._tests[node.name, negated] = self._test(value, negated)
            if len(self._tests[node.name, negated][0]) <= _LONGEST_SPELLED_OUT:
                return self._tests[node.name, negated]
        if isinstance(node, n.Call) and node.function.name.lower() == "given":
            return f"{self.say(node.arguments[0], _PHRASE)} is {'not ' if negated else ''}given", _TEST
        if isinstance(node, n.Chain) and _strength(node) < _TEST:
            word = "and" if (node.operators[0] == "and") != negated else "or"
            needed = [a for a, b in pairwise(node.operands) if node.operators[0] == "or" or not _only_guards(a, b)]
            parts = [self._test(operand, negated) for operand in (*needed, node.operands[-1])]
            if not needed:
                return parts[0]
            strength = int(word == "and")
            return f" {word} ".join(part[0] if part[1] == strength else _bracketed(part, 1) for part in parts), strength
        if isinstance(node, n.Chain) and _strength(node) == _TEST:
            left, right = node.operands
            verb = _COMPARISONS[node.operators[0]][negated]
            return f"{self.say(left, _TEST)} {self._compared(verb, right, node.operators[0])}", _TEST
        if isinstance(node, n.Field) and not (isinstance(node.target, n.Name) and node.target.name in self.loops):
            return f"{self.say(node.target)} is {'not ' if negated else ''}marked “{spaced(node.field.name)}”", _TEST
        return (f"not {self.say(node, _PHRASE)}", _TEST) if negated else self._worded(node)

    def _compared(self, verb: str, node: n.Node, operator: str) -> str:
        if not operator.endswith("in"):
            return f"{verb} {self.say(node, _TEST)}"
        if isinstance(node, n.ListLiteral) and node.items:
            items = [self.say(item, _PHRASE) for item in node.items]
            if not items[1:]:
                return f"{verb} {items[0]}"
            return f"is either {joined(items, 'or')}" if verb == "is" else f"is neither {joined(items, 'nor')}"
        is_span = isinstance(node, n.Chain) and node.operators == ("to",)
        return f"{verb} {'from' if is_span else 'one of'} {self.say(node, _TEST)}"


def _is_no_unless_given(chain: n.Chain) -> bool:
    return chain.operators == ("otherwise",) and chain.operands[1].span.text.lower() == "no"


def _only_guards(test: n.Node, following: n.Node) -> bool:
    """Whether these are like `given(ammo)` and `ammo = 0`, of which a reader needs only the second."""
    if not (isinstance(test, n.Call) and test.function.name.lower() == "given" and isinstance(following, n.Chain)):
        return False
    compared = [operand.span.text for operand in following.operands]
    return following.operators[0] in ("=", "<", "<=", ">", ">=") and test.arguments[0].span.text in compared


def _bracketed(worded: Worded, tighter_than: int) -> str:
    text, strength = worded
    return text if strength > tighter_than else f"({text})"
