"""Puts a line that does not parse into the author's terms.

Each guess at what was meant is tried on the parser, so a fix that a message shows is one that works.
"""

import re
from collections.abc import Callable, Iterator

from ruledsl.diagnostics import Correction, RuleError, Span
from ruledsl.syntax.habits import HABITS, NAME_HABITS, UNJOINED_WORDS, Habit
from ruledsl.syntax.lines import KEYWORDS
from ruledsl.values.spelling import is_slip

# Where the parser gives up on some text, or None if it reads it all.
StopsAt = Callable[[str], int | None]

_LONGEST_GUESSED = 400  # Guessing takes a parse for each guess, and some patterns take more than linear time.
_WORDS = (
    *KEYWORDS,
    *("if", "then", "else", "and", "or", "not", "in", "to", "on", "as", "otherwise", "from", "like", "flag"),
    *("expect", "refused", "up", "times", "further", "repeat", "at", "least", "most", "one", "of", "list"),
    *("only", "highest", "lowest"),
)
_QUOTED_OR_COMMENT = re.compile(r'"(?:[^"\\\n]|\\.)*+"|#.*|(?P<unclosed>".*)')
_TOKEN = re.compile(r'"_*"|\w+|->|[<>!=]=|\S')
_STARTS_VALUE = re.compile(r'[\w"(\[]')
_CLOSERS = {"(": ")", "[": "]"}
_MISSING = {
    "then": "`then` is missing",
    "else 0": "this `if` has no `else`",
    "->": "the arrow `->` is missing",
    "up to": "a step starts with `up to`",
    ":": "a `:` is missing",
    "=": "an `=` is missing",
    "on": "`on` is missing",
    "in": "`in` is missing",
    "add": "`add` is missing",
    "to": "`to` is missing",
    "if": "`if` is missing",
    ",": "a comma is missing",
    "1": "a value is missing",
    "name": "a name is missing",
    '"..."': "some words in quotes are missing",
}
_FORMS = {
    "title": 'title "Street guns"',
    "credit": 'credit "A house system by ..."',
    "handout": 'handout "A paragraph for the players"',
    "extends": 'extends "other.rules"',
    "unit": "unit hex = 2 m",
    "scale": "scale Trait from -1: Poor, Fair, Good",
    "table": 'table weapons "What it lists"',
    "input": 'input shots: whole, at least 1 = 1 "What it means"',
    "option": 'option deadly: yes/no = no "What it does"',
    "state": 'state ammo: whole, at least 0 = 6 "What it counts"',
    "assume": 'assume bonus = 2 "Why it is assumed"',
    "ladder": 'ladder band on range "What it gives"',
    "modifiers": 'modifiers to_hit "What they add to"',
    "cases": 'cases outcome "What it gives"',
    "action": 'action attack "What it does"',
    "each": "each shot in 1 to shots",
    "show": 'show damage = roll(d6) as "{damage} damage" if hit',
    "note": 'note "The gun is empty" if ammo = 0',
    "refuse": 'refuse "The gun is empty" if ammo = 0',
    "next": "next ammo = ammo - 1",
    "stop": "stop if jammed",
    "always": 'always damage >= 0 "What it promises"',
    "example": 'example "What it shows"',
    "add": "add to weapons",
    "remove": 'remove "Hurt" from to_hit',
    "replace": "replace bonus = 3",
    "step": "up to 10 m -> 0",
    "case": 'natural = 20 -> "critical"',
    "modifier": '-1 "Low light" if dark',
    "expectation": "expect damage = 3",
    "sheet": 'from "guns.csv"',
    "type": "name: whole, at least 0",
}


def syntax_error(line: Span, start: str, position: int, stops_at: StopsAt) -> RuleError:
    """`start` is the grammar rule that the line was read by, and `position` where the parser gave up."""
    mistake = _Mistake(line, start, position, stops_at)
    guesses = mistake.guesses() if len(line.text) <= _LONGEST_GUESSED else mistake.unclosed()
    return next(guesses, None) or mistake.plainly()


def _blanked(found: re.Match[str]) -> str:
    if found["unclosed"]:
        return '"' + found[0][1:].replace('"', "_")
    return " " * len(found[0]) if found[0][0] == "#" else '"' + "_" * (len(found[0]) - 2) + '"'


class _Mistake:
    """`masked` is the line with its comments and the inside of its quoted text blanked out."""

    def __init__(self, line: Span, start: str, position: int, stops_at: StopsAt) -> None:
        self.line = line
        self.start = start
        self.stops_at = stops_at
        self.masked = _QUOTED_OR_COMMENT.sub(_blanked, line.text).rstrip()
        self.text = line.text[: len(self.masked)]
        self.position = min(position, len(self.text))
        tokens = [*_TOKEN.finditer(self.masked, max(0, self.position - 200), self.position + 200)]
        self.before = [token for token in tokens if token.end() <= self.position]
        self.after = tokens[len(self.before) :]
        self.first_word = re.split(r"\W", self.masked[:20])[0].lower()

    def guesses(self) -> Iterator[RuleError]:
        yield from self._block_if()
        yield from self._habits(HABITS)
        yield from self.unclosed()
        yield from self._misspelt()
        yield from self._habits(NAME_HABITS)
        yield from self._missing()
        yield from self._habits([UNJOINED_WORDS])

    def _error(self, message: str, start: int, end: int, hint: str, *notes: str) -> RuleError:
        return RuleError("syntax", message, self.line.part(start, end), hint, notes)

    def _correction(self, hint: str, start: int, end: int, meant: str) -> Correction:
        return Correction(hint, self.text[start:end], meant, self.line.part(start, end))

    def _parses_with(self, start: int, end: int, replacement: str) -> bool:
        return self.stops_at(self.text[:start] + replacement + self.text[end:]) is None

    def _block_if(self) -> Iterator[RuleError]:
        """An `if` line is joined to a `show` or a `note` above it, as that line's condition."""
        found = re.search(r"^(?:if|else|while)\b|(?<=\n) *if\b(?=.*(?:then|:|\{)$)", self.masked, re.I)
        if not found or self.start not in ("statement", "definition") or found.start() > self.position:
            return
        word, end = found[0].strip(), found.end()
        if word.lower() == "while":
            yield self._error("there is no `while`", 0, end, "write `each turn in 1 to 10`, with `stop if ...` inside")
        hint = "choose inside a definition: `damage = if hit then 3 else 0`"
        note = "`cases` chooses between many results, and `show`, `note`, `next` and `refuse` can end with `if`"
        yield self._error(f"a line cannot start with `{word}`", end - len(word), end, hint, note)

    def _habits(self, habits: list[Habit]) -> Iterator[RuleError]:
        for habit in habits:
            if habit.starts and self.start not in habit.starts:
                continue
            for found in re.finditer(habit.pattern, self.masked, re.I):
                parts = [self.text[slice(*found.span(group))].strip() for group in range(found.re.groups + 1)]
                start, end = found.span("part" if "part" in found.re.groupindex else 0)
                joined = re.sub("[- ]", "_", parts[-1])
                if joined[1:].islower():  # A roll shows `follow_up` as "Follow-up".
                    joined = joined.lower()
                fix = habit.fix.format(*parts, joined=joined)
                if self._gets_further(start, end, fix):
                    words = {"fix": " ".join(fix.split()), "joined": joined}
                    message, hint = (text.format(*parts, **words) for text in (habit.message, habit.hint))
                    if habit.fix_is_right and self._parses_with(start, end, fix):
                        hint = self._correction(hint, start, end, fix)
                    start += len(self.text[start:end]) - len(self.text[start:end].lstrip())
                    yield self._error(message, start, len(self.text[:end].rstrip()), hint)

    def _gets_further(self, start: int, end: int, fix: str) -> bool:
        """A line can have the same habit twice, so it is enough that the fix takes the parser well past the place."""
        fixed = self.text[:start] + fix + self.text[end:]
        stop = self.stops_at(fixed) if fixed.strip() else None
        if stop is None:
            return True
        passed = fixed[max(end, self.position) + len(fix) - (end - start) : stop]
        return start <= self.position <= end + 1 and stop < len(fixed) and len(_TOKEN.findall(passed)) > 0

    def unclosed(self) -> Iterator[RuleError]:
        if self.masked.count('"') % 2:
            quotes = [found.start() for found in re.finditer('"', self.masked)]
            # Quotes pair up from the left, so the one left over need not be the one whose partner is missing.
            closing = [place for place in quotes[::2] if re.match(r'\S"(\s|,|$)', self.text[max(0, place - 1) :])]
            place = closing[0] if closing else quotes[-1]
            message = f"this quote is never {'opened' if closing else 'closed'}"
            hint = f'add a `"` where the words {"begin" if closing else "end"}, on the same line'
            yield RuleError("unclosed-quote", message, self.line.part(place, place + 1), hint)
        opened: list[re.Match[str]] = []
        for found in re.finditer(r"[()\[\]]", self.masked):
            if found[0] in _CLOSERS:
                opened.append(found)
            elif not opened:
                yield self._bracket(found, f"this `{found[0]}` closes nothing", "remove it, or add the opening bracket")
            elif (closer := _CLOSERS[opened.pop()[0]]) != found[0]:
                yield self._bracket(
                    found, f"this `{found[0]}` is not like the bracket that it closes", f"write `{closer}`"
                )
        for found in opened[::-1]:
            yield self._bracket(
                found, f"this `{found[0]}` is never closed", f"add a `{_CLOSERS[found[0]]}` where it ends"
            )

    def _bracket(self, found: re.Match[str], message: str, hint: str) -> RuleError:
        return RuleError("unclosed-bracket", message, self.line.part(*found.span()), hint)

    def _misspelt(self) -> Iterator[RuleError]:
        for word in ("run", "dice") if self.start == "expectation" else ():
            if is_slip(self.first_word, word):
                hint = self._correction(f"did you mean `{word}`?", 0, len(self.first_word), word)
                yield self._error(f"`{self.first_word}` does not fit here", 0, len(self.first_word), hint)
        for token in (*self.after[:1], *self.before[:-3:-1], *self.after[1:2]):
            typed = token[0]
            if not typed.replace("_", "").isalnum() or typed.isdigit() or (len(typed) == 1 and token.start()):
                continue
            meant = [word for word in _WORDS if is_slip(typed, word) or is_slip(typed.removesuffix("s"), word)]
            meant += [
                f"{word} {typed[len(word) :]}" for word in _WORDS if typed.lower().startswith(word) and len(word) > 2
            ]
            for word in meant:
                if self._parses_with(*token.span(), word):
                    spaced = re.match(r"\w+ \w+(?=\s*=)", self.masked) if not token.start() else None
                    notes = [f"if it is part of a name, write `{spaced[0].replace(' ', '_')}`"] if spaced else []
                    hint = self._correction(f"did you mean `{word}`?", *token.span(), word)
                    yield self._error(f"`{typed}` does not fit here", *token.span(), hint, *notes)

    def _missing(self) -> Iterator[RuleError]:
        """A word or a sign that belongs where the parser gave up. A number takes the next word for its unit."""
        places = [(self.after[0].start(), self.after[0]) if self.after else (len(self.text), None)]
        places += [
            (token.start(), token) for token in self.before[:-3:-1] if re.fullmatch(r"[-+]|[^\W\d]\w*", token[0])
        ]
        for word, message in _MISSING.items():
            for place, token in places[: 3 if word in ("then", "->") else 1]:
                if self._is_likely(word) and self._parses_with(place, place, f" {word} "):
                    if word != "name" and word.isalpha() and self._parses_with(place, place, " name "):
                        continue  # The parser took the keyword for a name.
                    shown = {
                        "else 0": "`else` and the value for that case",
                        "1": "one",
                        "name": "one",
                        '"..."': "them",
                    }.get(word, f"`{word}`")
                    start, end = token.span() if token else (place, place + 1)
                    hint = f"put {shown} {'before this' if token else 'here'}"
                    if shown == f"`{word}`" and token:
                        gap = len(self.text[:place].rstrip())
                        before = "" if word in ":," or not gap else self.text[gap:place] or " "
                        hint = self._correction(hint, gap, place, f"{before}{word} ")
                    yield self._error(message, start, end, hint, *self._form())

    def _is_likely(self, word: str) -> bool:
        """These words also join any two values, and then the parser's taking them shows nothing."""
        keywords = {
            "=": ("unit", "input", "option", "state", "assume", "show", "next", "replace"),
            "in": ("each",),
            "to": ("add",),
            "if": ("stop", "note", "refuse"),
        }
        if word == "=" and "=" in self.masked[: self.position]:
            return False
        if word == "if" and self.before and self.before[-1][0][0] == '"':
            return True
        return word not in keywords or self.first_word in keywords[word]

    def _form(self) -> list[str]:
        form = _FORMS.get(self.first_word if self.start == "statement" else self.start)
        return [f"such a line looks like this: {form}"] if form else []

    def plainly(self) -> RuleError:
        if self.start == "statement" and self.first_word not in KEYWORDS and "=" not in self.masked:
            note = f"a line defines a name, like `bonus = 2`, or starts with one of: {', '.join(KEYWORDS)}"
            hint = "if it is a remark, put `#` before it"
            return self._error("a line cannot start like this", 0, len(self.text.split()[0]), hint, note)
        if not self.after:
            end = len(self.text)
            return self._error("this line stops too soon", end, end + 1, "finish it", *self._form())
        token = self.after[0]
        typed = self.text[slice(*token.span())][:40]
        if not self.before:
            return self._error(
                f"`{typed}` cannot start this", *token.span(), "remove it, or put a value before it", *self._form()
            )
        previous = self.text[slice(*self.before[-1].span())][:40]
        are_values = _STARTS_VALUE.match(typed) and re.search(r'[\w")\]]$', previous)
        if are_values and not {typed.lower(), previous.lower()} & {*_WORDS}:
            hint = "put a sign such as `+` between them, or `_` if they are one name, or remove one"
        else:
            hint = "remove it, or add what is missing before it"
        return self._error(f"`{typed}` cannot come after `{previous}`", *token.span(), hint, *self._form())
