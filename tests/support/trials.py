"""The checks that hold ruledsl to the reference interpreter on one generated case. agreement.py runs them."""

import math
import random
from collections import Counter, defaultdict
from fractions import Fraction
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import reference
from explained import dice_shown
from generated.rulesets import PARENT
from reference.ruleset import UNITS
from reference.values import Distance, is_number

import ruledsl

MOST_THROWS = 600
TIGHT_LIMITS = [{"odds_steps": 300}, {"odds_steps": 2000}, {"roll_steps": 2000, "passes": 4}, {"states": 12}]


class Disagreement(AssertionError):
    pass


def require(holds, what, *details):
    if not holds:
        raise Disagreement(f"{what}: {' | '.join(map(str, details))}")


def attempt(question, *arguments, **options):
    """The answer, or the `RuleError` in its place."""
    try:
        return question(*arguments, **options)
    except ruledsl.RuleError as error:
        return error


def is_error(answer):
    return isinstance(answer, ruledsl.RuleError | reference.Failure)


def plain(value):
    """A value or an error, from either side, in a form that can be compared."""
    match value:
        case reference.Failure():
            return "error", value.code, value.words
        case ruledsl.RuleError():
            return "error", value.code, value.message if isinstance(value, ruledsl.Refused) else None
        case Distance():
            return "metres", Fraction(value.metres)
        case ruledsl.Distance():
            return "metres", value.amount * (UNITS | {"hex": Fraction(2)})[value.unit]
        case tuple() | list():
            return tuple(map(plain, value))
        case dict():
            return {name: plain(each) for name, each in value.items()}
    return value if value is None or isinstance(value, bool) or is_number(value) else str(value)


def place(error):
    """An error with no place in the file, such as a missing input, is told by its words."""
    span = error.span
    return error.code, (Path(span.source.name).name, span.start, span.end) if span else error.message


def tally(pairs):
    chances = defaultdict(Fraction)
    for value, chance in pairs:
        chances[plain(value)] += chance
    return dict(chances)


def read_all(odds):
    return {name: tally(odds[name].items()) for name in odds}


class Trial:
    """One generated case, with a method for each of the `CHECKS`. One that finds a difference raises `Disagreement`."""

    def __init__(self, case):
        self.case = case
        self.reference = reference.Ruleset(*case.texts)
        self.listed = {}

    @cached_property
    def rules(self):
        return self.load()

    def load(self, **limits):
        *parents, text = self.case.texts
        if not parents:
            return ruledsl.loads(text, limits=ruledsl.Limits(**limits))
        with TemporaryDirectory() as folder:
            Path(folder, PARENT).write_text(parents[0], encoding="utf-8")
            return ruledsl.loads(text, path=Path(folder, "house.rules"), limits=ruledsl.Limits(**limits))

    def throws(self, request, formulas=()):
        """A list that was made for some formulas serves as well for none."""
        key = frozenset(request.items())
        if key not in self.listed or (formulas and self.listed[key][0] != formulas):
            if len(self.listed) > 20:
                raise reference.TooManyThrows
            throws = reference.every_throw(self.reference, self.case.action, request, formulas, MOST_THROWS)
            self.listed[key] = formulas, throws
        return self.listed[key][1]

    def roll(self, request, **dice_or_seed):
        return attempt(self.rules.run, self.case.action, request, **dice_or_seed)

    def some_throws(self, most):
        throws = list({throw.faces: throw for throw in self.throws(self.case.request)}.values())
        return random.Random(self.case.seed).sample(throws, min(most, len(throws)))

    # ---- Rolls ----

    def check_rolls(self):
        request = self.case.request
        for throw in self.some_throws(30):
            require_same_roll(self.roll(request, dice=throw.faces), throw)
        failures = {plain(throw.failure) for throw in self.throws(request) if throw.failure}
        for seed in range(8):  # Enough for an engine to start taking shortcuts.
            result = self.roll(request, seed=seed)
            if is_error(result):
                require(plain(result) in failures, "no throw gives a seed's error", seed, plain(result))
            else:
                throw = reference.one_throw(self.reference, self.case.action, request, result.dice)
                require(list(throw.faces) == result.dice, "a seed throws other dice", seed, result.dice, throw.faces)
                require_same_roll(result, throw)

    def check_explanations(self):
        ways = [{"dice": throw.faces} for throw in self.some_throws(3)] + [{"seed": self.case.seed}]
        for result in (self.roll(self.case.request, **way) for way in ways):
            if is_error(result):
                continue
            explanation = attempt(result.explanation)
            require(not is_error(explanation), "a roll works but its explanation fails", result.dice, explanation)
            again = self.roll(self.case.request, dice=result.dice).explanation()
            require(explanation.lines == again.lines, "a seed and its dice are explained differently", result.dice)
            require(dice_shown(explanation) == result.dice, "an explanation has other dice", result.dice, explanation)

    def check_frequencies(self, rolls=1000):
        """Seeds give each total about as often as they should. It is slow, so it is not among the `CHECKS`."""
        throws = self.throws(self.case.request)
        expected = tally((throw.failure or throw.outputs["total"], throw.chance) for throw in throws)
        results = (self.roll(self.case.request, seed=seed) for seed in range(rolls))
        seen = Counter(plain(result if is_error(result) else result["total"]) for result in results)
        for value in {*seen, *expected}:
            mean = rolls * expected.get(value, 0)
            require(abs(seen[value] - mean) <= 5 * math.sqrt(mean) + 2 * (mean > 0), "seeds are unfair", value, seen)

    # ---- Odds ----

    def odds(self, **options):
        return attempt(lambda: read_all(self.rules.odds(self.case.action, self.case.request, **options)))

    def check_odds(self):
        self.require_odds(self.odds(), self.case.request, ())

    def check_formulas(self):
        self.require_odds(self.odds(of=self.case.formulas), self.case.request, self.case.formulas)

    def require_odds(self, answer, request, formulas):
        """`answer` is an error, or the chances of each output or formula."""
        throws = self.throws(request, formulas)
        in_rolls = [(throw.failure, throw) for throw in throws if throw.failure]
        in_formulas = [(throw.answers[each], throw) for throw in throws if not throw.failure for each in formulas]
        in_formulas = [(value, throw) for value, throw in in_formulas if is_error(value)]
        require_one_of(answer, [failure for failure, _ in in_rolls + in_formulas], request)
        if is_error(answer):
            self.require_evidence(answer, request, in_rolls, in_formulas)
            return
        require(set(answer) >= set(formulas or ["total"]), "odds are left out", list(answer))
        for name, chances in answer.items():
            expected = tally(((each.answers if formulas else each.outputs).get(name), each.chance) for each in throws)
            require(chances == expected, "wrong odds", name, request, readable(chances), readable(expected))

    def require_evidence(self, error, request, in_rolls, in_formulas):
        """An error has the chance of the rolls that end with its code at its place, and dice that show it.

        No roll shows where a formula fails, so if one can fail with this code, the chance is only held between bounds.
        """
        alike = [throw for failure, throw in in_rolls if failure.code == error.code]
        rolled = {faces: self.roll(request, dice=faces) for faces in {throw.faces for throw in alike}}
        here = {faces for faces, result in rolled.items() if is_error(result) and place(result) == place(error)}
        least = sum(throw.chance for throw in alike if throw.faces in here)
        more = sum({id(throw): throw.chance for failure, throw in in_formulas if failure.code == error.code}.values())
        chance, dice = getattr(error, "chance", None), getattr(error, "dice", None)
        require(least + more, "no roll has an error at this place", place(error), request)
        if chance is None:
            require(least + more == 1, "an error has no chance", plain(error), request, least + more)
            return
        is_right = isinstance(chance, Fraction) and chance > 0 and least <= chance <= least + more
        require(is_right, "an error has the wrong chance", plain(error), request, chance, least, least + more)
        if chance < 1 and not more:
            shown = self.roll(request, dice=dice) if isinstance(dice, tuple) else None
            is_same = is_error(shown) and (place(shown), shown.message) == (place(error), error.message)
            require(is_same, "an error's dice do not show it", plain(error), request, dice)

    def check_rounds(self):
        rounds = self.case.rounds
        for formulas in [(), self.case.totals] if rounds > 1 else []:
            self.require_totals(self.odds(of=formulas, repeat=rounds), self.case.request, formulas, rounds)

    def require_totals(self, answer, request, formulas, rounds):
        names = formulas or (["total"] if is_error(answer) else list(answer) or ["total"])
        expected = {name: reference.over_rounds(self.reference, self.throws, request, rounds, name) for name in names}
        require_one_of(
            answer, [value for chances in expected.values() for value in chances if is_error(value)], request
        )
        for name, chances in {} if is_error(answer) else answer.items():
            wanted = tally(expected[name].items())
            require(chances == wanted, "wrong totals", name, request, readable(chances), readable(wanted))

    def check_sweeps(self):
        """Of the outputs, of formulas or of rounds, by turns."""
        case = self.case
        rounds = min(2, case.rounds) if case.seed % 3 == 0 else 1
        formulas = case.totals[:1] if rounds > 1 else case.formulas if case.seed % 3 == 1 else ("total",)
        compare = partial(self.require_totals, rounds=rounds) if rounds > 1 else self.require_odds
        fixed = {key: text for key, text in case.request.items() if key not in case.by}
        # In a sweep, a bare number has the unit of the first value.
        by = {
            key: [text + " m" * (key == "range" and text.isdigit()) for text in texts] for key, texts in case.by.items()
        }
        requests = [fixed | dict(zip(by, texts, strict=True)) for texts in product(*by.values())]
        sweep = attempt(ruledsl.sweep, self.rules, case.action, fixed, by=by, of=formulas, repeat=rounds)
        if is_error(sweep):  # It gives up if every point that is not refused has an error, and raises one of them.
            points = [
                attempt(lambda r=r: read_all(self.rules.odds(case.action, r, of=formulas, repeat=rounds)))
                for r in requests
            ]
            is_hopeless = rounds > 1 or all(map(is_error, points))
            require(is_hopeless and plain(sweep) in map(plain, points), "a sweep gives up", plain(sweep), plain(points))
        else:  # Rounds that are all refused have both an error and odds.
            points = [point.error if point.error and not len(point) else read_all(point) for point in sweep.points]
        for answer, request in zip(points, requests, strict=True):
            compare(answer, request, formulas)

    # ---- Memory ----

    def check_order(self):
        """The same questions in other orders, of the same ruleset and of a fresh one. Some have tight limits."""
        case, chooser = self.case, random.Random(self.case.seed)
        limits = chooser.choice(TIGHT_LIMITS) if case.seed % 3 == 0 else {}
        other = case.request | {key: texts[-1] for key, texts in case.by.items()}
        questions = [
            *(partial(rolled, request=request, seed=seed) for request in (case.request, other) for seed in range(3)),
            *(partial(solved, request=request) for request in (case.request, other)),
            partial(solved, request=case.request, of=case.formulas),
            partial(solved, request=case.request, of=case.totals, repeat=min(2, case.rounds)),
        ]
        rules = attempt(self.load, **limits) if limits else self.rules
        if is_error(rules):
            return
        first = {question: question(rules, case.action, iter) for question in questions}
        for asked, order in [
            (rules, questions[::-1]),
            (self.load(**limits), chooser.sample(questions, len(questions))),
        ]:
            for question in order:
                answer = question(asked, case.action, reversed)
                require(
                    answer == first[question], "an answer changes", limits, question.keywords, answer, first[question]
                )


CHECKS = ("rolls", "explanations", "odds", "formulas", "rounds", "sweeps", "order")


def require_same_roll(result, throw):
    got = plain(result if is_error(result) else [dict(result), result.passes, result.state])
    expected = plain(throw.failure or [throw.outputs, throw.passes, throw.state])
    require(got == expected, "a roll differs", " ".join(throw.faces), got, expected)


def require_one_of(answer, failures, request):
    """The answer is one of the failures if there are any, and no error if there are none."""
    require(getattr(answer, "code", "") not in ("unknown-name", "wrong-type"), "a formula has a mistake", answer)
    expected = set(map(plain, failures))
    if is_error(answer):
        require(plain(answer) in expected, "no roll gives this error", plain(answer), request, expected)
    else:
        require(not expected, "odds hide an error", request, expected)


def readable(chances):
    return ", ".join(sorted(f"{value}: {chance}" for value, chance in chances.items()))


def in_full(error):
    return *place(error), error.message, getattr(error, "chance", None), getattr(error, "dice", None)


def rolled(rules, action, order, request, seed):
    result = attempt(rules.run, action, request, seed=seed)
    return in_full(result) if is_error(result) else (dict(result), result.passes, result.state)


def solved(rules, action, order, request, **options):
    odds = attempt(rules.odds, action, request, **options)
    if is_error(odds):
        return in_full(odds)
    answers = {name: attempt(odds.__getitem__, name) for name in order(list(odds))}
    return {name: in_full(answer) if is_error(answer) else dict(answer) for name, answer in answers.items()}
