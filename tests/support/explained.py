"""Checks an explanation as a player would, from its text alone."""

import operator
import re
from fractions import Fraction

NUMBER = r"[-+]?\d+(?:\.\d+|/\d+)?"
FACES = re.compile(r"(?<![a-z])\d*d[\dF][-+!\ddF./]* \[([-+\d ]*)\]")  # As in `2d6+1 [3 5]`.
SOURCE_TEXT = re.compile(r"[_<=*^{}]|(?<!-)>|[a-z][(\[]|[a-z]\.[a-z]|\[[^]]*[a-z,]")
TOTAL = re.compile(rf"(?:[a-z][a-z\d]* )*?({NUMBER})(?:$|,| is | against | exactly| on the | equals | damage)")
RELATIONS = {
    "is at least": operator.ge,
    "is at most": operator.le,
    "is less than": operator.lt,
    "is more than": operator.gt,
    "is within": operator.le,
    "is beyond": operator.gt,
    "is not more than": operator.le,
    "is not": operator.ne,
    "equals": operator.eq,
}
# Both sides are single figures: nothing but a name stands between each and the start or end of its clause.
COMPARISON = re.compile(
    rf"(?:^|, because )(?:[A-Za-z][a-z\d]* )*?({NUMBER}) ({'|'.join(RELATIONS)}) (?:[a-z][a-z\d]* )*?({NUMBER})"
    r"(?=$|, (?!rounded|but|without)|\.$| \([^()]*\), so)"
)


def every_line(lines):
    for line in lines:
        yield line
        yield from every_line(line.children)


def dice_shown(explanation):
    texts = (text for line in every_line(explanation.lines) for text in (*line.reasons, line.result))
    return " ".join(faces for text in texts for faces in FACES.findall(text)).split()


def comparisons(explanation):
    """Each comparison of two plain numbers, with whether it is true."""
    for line in every_line(explanation.lines):
        for text in (*line.reasons, line.result):
            for found in COMPARISON.finditer(text):
                yield found[0], RELATIONS[found[2]](Fraction(found[1]), Fraction(found[3]))


def sums(explanation):
    """Each working that adds plain numbers, with what its reasons come to and what it says that they come to."""
    for line in every_line(explanation.lines):
        reasons = [without_notes(reason) for reason in line.reasons]
        reasons = reasons[max((place for place, text in enumerate(reasons) if text.startswith("so ")), default=0) :]
        end = next((place for place, text in enumerate(reasons) if text.startswith("making ")), len(reasons))
        total = TOTAL.match((*reasons, line.result)[end])
        amounts = [re.search(rf"(?:^| |\[)({NUMBER})\]?$", text) for text in reasons[:end]]
        is_sum = len(amounts) > 1 and all(amounts) and all(each[1][0] in "+-" for each in amounts[1:])
        if total and is_sum and not any(re.search(" is | equals ", text) for text in reasons[:end]):
            yield line, sum(Fraction(each[1]) for each in amounts), Fraction(total[1])


def without_notes(text):
    while text != (shorter := re.sub(r" ?\([^()]*\)", "", text)):
        text = shorter
    return text


def source_text(explanation):
    """Anything in the workings and rules that belongs in a file. Notes and outcomes are the author's own words."""
    lines = [line for line in every_line(explanation.lines) if line.kind in ("working", "rule", "pass")]
    texts = (text for line in lines for text in (line.label, *line.reasons, line.result))
    return [text for text in texts if SOURCE_TEXT.search(text)]


def faults(result):
    explanation = result.explanation()
    found = [f"source text: {text}" for text in source_text(explanation)]
    found += [f"false: {text}" for text, is_true in comparisons(explanation) if not is_true]
    found += [f"adds up to {total}: {line}" for line, total, said in sums(explanation) if total != said]
    return found + ([f"the dice were {result.dice}"] if dice_shown(explanation) != result.dice else [])
