"""Values as books print them in a table's cells: `1d8 piercing`, `x4`, `$1,250`, `5†`, `30/120 ft.`

The figure is the value. What stands round it is a label, which only players read. Anything that could change the
figure, as in `12+1` or `1d6 per level`, is no label, so such a cell is refused.
"""

import re
from typing import NamedTuple

from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.patterns import regex
from ruledsl.values.numbers import bad_value, is_plain_fraction, read_number, show_number
from ruledsl.values.text import quoted
from ruledsl.values.types import ListType, Type, Value

MARKS = "*†‡§¶⁰¹²³⁴⁵⁶⁷⁸⁹ᵃᵇᶜᵈᵉᶠ"
# Footnote marks and remarks in brackets, at the end of a cell.
_ASIDES = regex(rf"(?:[{MARKS}][{MARKS}, ]*+|\([^()]*+\) *+|\[[^\[\]]*+\] *+)++$")
_WORD = r"[^\W\d_¼½¾⅐-⅞]"
_WORDS = rf"{_WORD}(?:{_WORD}|[ .,'&/-])*+"
_AMOUNT = regex(
    rf"""(?P<before>[~≈]?\ ?(?:[$€£¥₡₽₹¢₵]|[x×]|[a-z]{{1,3}}[$.]|cr|(?-i:[A-Z]{{3}})(?=\ ))?)\ ?
    (?P<figure>[-+—]?(?:[0-9.,/⁄ ]*[0-9]\ ?[¼½¾⅐-⅞]?|[¼½¾⅐-⅞]))
    (?P<after>\ ?(?:[$€£¥₡₽₹¢₵%×°#]|,-|/?{_WORDS})?)""",
    re.VERBOSE | re.IGNORECASE,
)
_DIE = r"[0-9]* ?d ?(?:[0-9]+|%|f\b)!?"
_LABELLED_DICE = regex(
    rf"(?P<dice>[-+]?(?:{_DIE}|[0-9]+)(?: ?[-+—] ?(?:{_DIE}|[0-9]+))*+)(?P<label>,? ?{_WORDS}(?:(?<=[a-z])\+\+?)?)?",
    re.IGNORECASE,
)
_REMARK_BEFORE_LABEL = regex(rf" ?\([0-9.]+\)(?= {_WORD})")  # 2d6(2) pi
SIDELESS_DICE = regex(r"[12]?[0-9]d(?![^\W_]|%)", re.IGNORECASE)
_CHANGES_THE_FIGURE = regex(
    r"\b(?:or|per|each|plus|minus|times|by|half|halved|twice|doubled?|dozen|hundred|thousand|million)\b|^(?:to|and)\b",
    re.IGNORECASE,
)
_RISING = regex(r"([0-9]+)(?:(d[0-9]+)(?:\+[0-9]+)?)?[-—]([0-9]+)(d[0-9]+)?", re.IGNORECASE)
_GROUPED = regex(r"(?<![0-9.,])[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9]|,[0-9])")
_PRICE_WITH_A_POINT = regex(r"(?=.*[$€£])[$€£ ]*([1-9][0-9]{0,2})\.([0-9]{2}0)[$€£ ]*")
_SLASHED = regex(r"(?<![0-9.])(?<![0-9] )([0-9]+) ?/ ?([0-9]+)")
_BLANK = regex(r"[-—_]*|n/?a|n\.a\.", re.IGNORECASE)
_NO_FIGURE = regex(rf"none|nil|special|spec\.?|varies|variable|var\.|see [\w .]+|\?+|[{MARKS}]+", re.IGNORECASE)
# Figures in two of these cannot be compared as they stand.
_MEASURES = regex(
    r"lb|pound|oz|ounce|k?g|ton|[cspeg]p|gold|silver|copper|[km]?cr|[$€£¥¢]|c|s|sec|min|minute|hr|hour|round|action|turn"
    r"|[kcm]?m|ft|feet|yd|yard|mi|mile|x|%"
)
_LONGEST = 200  # A longer cell is no figure with a label.


class Amount(NamedTuple):
    """A number's figure as text, and its label in one spelling: `2 lbs.` is "2" and "lb".

    `is_joined` says that letters which are no known measure touch the figure, as in `8P`, `2/s` or the slip `1O`.
    """

    figure: str
    label: str
    is_joined: bool

    @property
    def measure(self) -> str:
        return self.label if _MEASURES.fullmatch(self.label) else ""


def without_asides(text: str) -> str:
    return _ASIDES.sub("", text).strip() or text if len(text) < _LONGEST else text


def is_blank(text: str) -> bool:
    """Whether a cell in a column of figures stands for an empty one."""
    return bool(_BLANK.fullmatch(without_asides(text)))


def has_no_figure(text: str) -> bool:
    """Whether a cell says in a word, such as `None` or `Special`, that the book gives no figure here."""
    return bool(_NO_FIGURE.fullmatch(without_asides(text)))


def without_grouping(text: str) -> str:
    """`1,250` as `1250`."""
    return _GROUPED.sub(lambda found: found[0].replace(",", ""), text)


def split_amount(text: str) -> Amount | None:
    found = _AMOUNT.fullmatch(without_asides(text)) if len(text) < _LONGEST else None
    after = found["after"].strip() if found else ""
    if not found or _CHANGES_THE_FIGURE.search(after) or after in ("k", "K", "M") or SIDELESS_DICE.match(text):
        return None
    label = (found["before"].strip("~≈ ") or after).lower().replace(".", "").replace("×", "x")
    label = label.removesuffix("s") if len(label) > 2 else label
    figure = found["figure"].strip()
    if label:  # With a label it is one amount and no list, so a comma groups thousands or is a decimal point.
        figure = re.sub(r"^([0-9]+),([0-9]{1,2})$", r"\1.\2", without_grouping(figure))
    touches = found["after"][:1].isalpha() and found["figure"][-1] != " " and not _MEASURES.fullmatch(label)
    is_joined = touches or after[:1] == "/"
    return Amount(figure, label, is_joined)


def has_pair(text: str) -> bool:
    """Whether a slash in a cell stands between two figures, as in `30/120`, and is not plainly a fraction."""
    return text.count("/") > 1 or any(not is_plain_fraction(*pair) for pair in _SLASHED.findall(text))


def read_printed(kind: Type, text: str, limits: Limits) -> Value:
    """The value of a cell. A mistake is reported with the cell's whole text."""
    if kind.kind in ("number", "distance", "span") and "/" in text and has_pair(without_asides(text)):
        raise _pair(kind, text, limits)
    if kind.kind == "number" and (found := _PRICE_WITH_A_POINT.fullmatch(text)):
        hint = f"write {found[1]}{found[2]} or {found[1]}.{found[2].rstrip('0') or 0}, whichever you mean"
        raise RuleError("ambiguous-number", f"the point in {quoted(text)} could mean two things", hint=hint)
    if kind.kind == "dice":
        _refuse_span_of_dice(text)
        if "/" in text and all("d" in part for part in text.lower().split("/")):
            raise bad_value(text, "one roll of dice", "for several, make the column's type `list of dice`")
    try:
        return kind.read(text, limits)
    except RuleError as error:
        if error.code == "limit" or len(text) > _LONGEST:
            raise
        try:
            figure = _figure(kind, text, limits)
            if figure is not None:
                return kind.read(figure, limits)
        except RuleError as second:
            if second.code == "limit":
                raise
        raise error from None


def _figure(kind: Type, text: str, limits: Limits) -> str | list[Value] | None:
    """A cell without its label."""
    bare = without_asides(text)
    if isinstance(kind, ListType) and kind.item.kind in ("number", "distance", "dice"):
        return [kind.item.export(read_printed(kind.item, item, limits)) for item in kind.items(bare)]
    if kind.kind == "number":
        amount = split_amount(text)
        return amount and amount.figure
    if kind.kind == "dice":
        found = _LABELLED_DICE.fullmatch(_REMARK_BEFORE_LABEL.sub("", bare))
        label = (found and found["label"]) or ""
        # Small letters that touch the dice are some other notation: 4d6kh, d6e.
        is_notation = label[:1].islower() or SIDELESS_DICE.match(bare) or label.strip() in ("x", "d", "D")
        return found["dice"] if found and not (is_notation or _CHANGES_THE_FIGURE.search(label.strip())) else None
    if kind.kind == "distance":
        return without_grouping(bare) if not bare[-1:].isdigit() else bare
    return bare if kind.kind in ("span", "yes/no") else None


def _pair(kind: Type, text: str, limits: Limits) -> RuleError:
    hint = f"for several figures, make the column's type `list of {type_words(kind)}`"
    if text.count("/") == 1 and (found := _SLASHED.search(text)) and found[2].strip("0"):
        number = read_number(found[0], limits)
        units, rest = divmod(number, 1)
        single = show_number(number) if "/" not in show_number(number) else f"{units} {rest}"
        hint += f"; for one, write {single}"
    return RuleError("ambiguous-number", f"the slash in {quoted(text)} could mean two things", hint=hint)


def type_words(kind: Type) -> str:
    """A type of figures as a header would declare it."""
    if getattr(kind, "declared", False):
        return f"distance in {getattr(kind, 'unit', '')}"
    return "whole" if getattr(kind, "whole", False) else "number"


def _refuse_span_of_dice(text: str) -> None:
    """`1-4d6`, `1d6-3d6` and `2-7` rise, so they run from one to the other. `5d6-3d6` and `10-2d6` are sums."""
    found = _RISING.match(text[:_LONGEST].replace(" ", "")) if "-" in text or "—" in text else None
    if not found:
        return
    low, low_die, high, high_die = found.groups("")
    if int(low) < int(high) and low_die.lower() in ("", high_die.lower()):
        sides = int(high) - int(low) + 1
        meant = f"{high}{high_die}" if high_die else f"1d{sides}{int(low) - 1:+}".removesuffix("+0")
        hint = (
            f"write the dice to roll, like {meant}; to subtract, put the minus first: -{high}{high_die}+{low}{low_die}"
        )
        raise RuleError("ambiguous-number", f"the dash in {quoted(text)} could mean two things", hint=hint)
