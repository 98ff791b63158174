"""Works out the type of a column whose header gives none, from what its cells hold."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from ruledsl.diagnostics import RuleError
from ruledsl.limits import Limits
from ruledsl.patterns import regex
from ruledsl.values.numbers import Number
from ruledsl.values.printed import (
    SIDELESS_DICE,
    has_no_figure,
    is_blank,
    read_printed,
    split_amount,
    without_asides,
    without_grouping,
)
from ruledsl.values.spans import SPAN, SpanType
from ruledsl.values.tables import looks_like_date
from ruledsl.values.types import DICE, NUMBER, TEXT, YES_NO, DistanceType, ListType, Type
from ruledsl.values.units import find_unit

BARE_NUMBER = regex(r"[-+]?[0-9]+(?:\.[0-9]+)?")
_HAS_DICE = regex(r"(?<![a-z])d ?(?:[0-9]|%|f\b)", re.IGNORECASE)
_LAST_WORD = regex(r"""[0-9¼½¾+] ?([^\W\d_¼½¾]+\.?|'|"|'')(?: or (?:more|less)|\+)?$""")
_SIZE_AS_NAME = regex(r"\.[0-9]+ ?[a-z]|[0-9.,x×]+ ?(?:mm|ga|gauge|cal)\b", re.IGNORECASE)
_USUAL_FRACTION = regex(r"(?:[0-9]+ )?(?:1/[0-9]+|2/3|3/4|[357]/8)(?![0-9])")
_SLASH = regex("/ ?[0-9]")
_MOST_READ = 300  # Different cells that have a say.


class _Form(NamedTuple):
    """What one cell looks like. `shape` is "one", "span" or "list", and `unit` is that of a distance."""

    kind: str
    shape: str = "one"
    unit: str = ""


def column_type(texts: list[str], units: Mapping[str, Number], limits: Limits, named: DistanceType | None) -> Type:
    """The type that fits at least half of the cells, or else text. `named` is the unit that the heading names."""
    cells = Counter(texts)
    if all(BARE_NUMBER.fullmatch(text) for text in cells if text):
        return named or NUMBER
    forms: Counter[_Form] = Counter()
    said = [(text, count) for text, count in cells.items() if not (is_blank(text) or has_no_figure(text))]
    for text, count in said[:_MOST_READ]:
        forms[_form(without_grouping(text), units, limits)] += count
    if not said:
        return TEXT if any(map(has_no_figure, cells)) else named or NUMBER
    if len(said) == 1 and (looks_like_date(said[0][0]) or re.fullmatch(r"[-+][0-9]\w+", said[0][0])):
        return NUMBER  # Nothing else to go by, and this is most likely a number gone wrong.
    kinds = Counter(form.kind for form in forms.elements())
    # A bare number can also be flat damage or a distance, so it sides with either if there are enough of them.
    kind = max(("dice", "distance"), key=kinds.__getitem__)
    kind = kind if kinds[kind] and 2 * kinds[kind] >= kinds["number"] else "number"
    fitting = Counter({form: count for form, count in forms.items() if form.kind in (kind, "number")})
    if 2 * fitting.total() < forms.total():
        return YES_NO if 2 * kinds["yes/no"] > forms.total() and set(cells) - {"", "N"} else TEXT
    item: Type = DICE if kind == "dice" else NUMBER
    if named and (kind == "distance" or (kind == "number" and not usual_measure(texts))):
        item = named
    elif kind == "distance":
        used = [*dict.fromkeys(form.unit for form in fitting if form.unit)]
        item = DistanceType(units, used[0], declared=len(used) == 1)
    shapes = Counter(form.shape for form in fitting.elements() if form.kind == kind or kind != "dice")
    lists = shapes["list"]
    slashed = sum(count for text, count in said if _SLASH.search(text))
    # Each of 2/5 and 3/7 could be a fraction, but not a whole column of them.
    are_pairs = said[1:] and slashed == forms.total() and not all(_USUAL_FRACTION.match(text) for text, _ in said)
    if (lists and max(lists, slashed) > 1) or 2 * lists >= shapes.total() or (are_pairs and kind != "dice"):
        return ListType(item)
    return (SPAN if item is NUMBER else SpanType(item)) if shapes["span"] else item


def _form(text: str, units: Mapping[str, Number], limits: Limits) -> _Form:
    bare = without_asides(text)
    if BARE_NUMBER.fullmatch(bare):
        return _Form("number")
    if len(text) > 200:
        return _Form("number" if text[0].isdigit() and not re.search("[a-z]{2}", text) else "text")
    if text[0] == "[" or not re.search("[0-9¼½¾⅐-⅞]|^d[f%]", bare, re.IGNORECASE):
        return _Form("yes/no" if _fits(YES_NO, text, limits) else "text")
    if SIDELESS_DICE.match(bare):
        return _Form("dice")
    if _HAS_DICE.search(bare):
        is_list = all(map(_HAS_DICE.search, items := re.split("[/,]", bare))) and len(items) > 1
        # Even 1d6+Str belongs among dice, but a sentence that mentions some does not.
        return _Form("dice", "list" if is_list else "one") if _HAS_DICE.search(bare[:12]) else _Form("text")
    if _SIZE_AS_NAME.match(bare) and "mm" not in units:
        return _Form("text")
    unit = ""
    with suppress(RuleError):
        unit = find_unit(word[1], units) if (word := _LAST_WORD.search(bare)) else ""
    kind: Type = DistanceType(units, unit) if unit else NUMBER
    if re.fullmatch("[0-9]+,[0-9]+", bare) or (_fits(kind, text, limits) and not looks_like_date(bare)):
        return _Form(kind.kind, "one", unit)
    if _fits(SpanType(kind), text, limits):
        return _Form(kind.kind, "span", unit)
    if ("/" in bare or ", " in bare) and _fits(ListType(kind), text, limits):
        return _Form(kind.kind, "list", unit)
    return _Form("text")


def _fits(kind: Type, text: str, limits: Limits) -> bool:
    try:
        read_printed(kind, text, limits)
    except RuleError as error:
        return error.code == "limit"
    return True


def usual_measure(texts: list[str]) -> str:
    """The measure, such as lb or gp, that most of a column's numbers are in."""
    measures = Counter(amount.measure for amount in map(split_amount, texts) if amount and amount.measure)
    return max(measures, key=measures.__getitem__, default="")
