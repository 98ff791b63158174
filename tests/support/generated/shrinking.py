"""Cuts a case down, so that a person can see what is wrong with it."""

import re

OPENING = re.compile(r"\s*(table|ladder|modifiers|cases|action|each \w+ in|add to) ")


def shrunk(case, still_fails):
    """Keep making any cut that leaves it failing."""
    before = None
    while case != before:
        before, tried = case, 0
        while tried < len(cuts := list(smaller_cases(case))):
            if still_fails(cuts[tried]):
                case = cuts[tried]
            else:
                tried += 1
    return case


def smaller_cases(case):
    for name in ("formulas", "totals"):
        formulas = getattr(case, name)
        for simpler in [("total",), *((formula,) for formula in formulas if formulas[1:])]:
            if simpler != formulas and formulas != ("total",):
                yield case._replace(**{name: simpler})
    for key in case.request:
        yield case._replace(request={other: text for other, text in case.request.items() if other != key})
    for place, text in enumerate(case.texts):
        for shorter in (*without_a_line(text), *without_brackets(text)):
            yield case._replace(texts=(*case.texts[:place], shorter, *case.texts[place + 1 :]))


def without_a_line(text):
    """The last first, since later lines read earlier ones. A block goes whole."""
    lines, ends = text.splitlines(keepends=True), []
    for number, line in reversed(list(enumerate(lines))):
        if line.strip() == "end":
            ends.append(number)
        elif not line.lstrip().startswith("|"):
            last = ends.pop() if OPENING.match(line) else number
            yield "".join(lines[:number] + lines[last + 1 :])


def without_brackets(text):
    """With a plain value in place of a call, or of something in brackets."""
    starts = []
    for found in re.finditer(r"\w*\(|\)", text):
        if found[0] != ")":
            starts.append(found.start())
        else:
            start = starts.pop()
            yield from (text[:start] + value + text[found.end() :] for value in ("1", "yes", "[1, 2]"))
