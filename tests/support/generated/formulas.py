"""Puts formulas together from forms, and keeps track of what they may do."""

import random
import re
from contextlib import contextmanager

from generated.vocabulary import FORMS, REREADINGS, Form

HOLE = re.compile(r"\$([?!]?)([A-Z])")
MOST_WAYS = 150


class FormulaWriter:
    """`own` has the forms that the ruleset's names give, by kind. `used` has every form that has been written.

    One that `is_tame` writes nothing that is meant to be missing or to fail.
    """

    def __init__(self, seed, is_tame):
        self.random = random.Random(seed)
        self.own = {kind: [] for kind in FORMS}
        self.used = []
        self.is_tame = is_tame
        self.risk = self.random.choice([0, 0, 0.1, 0.4, 0.9])  # How readily it writes what may end a roll.
        self.ways = 1  # At most how many ways the dice so far can fall.
        self.passes = 1  # At most how often what is being written will run.
        self.guarded = self.without_dice = self.in_quotes = False

    def chance(self, chance):
        return self.random.random() < chance

    @contextmanager
    def within(self, **settings):
        before = {name: getattr(self, name) for name in settings}
        vars(self).update(settings)
        yield
        vars(self).update(before)

    def inner_scope(self, **settings):
        return self.within(own={kind: [*forms] for kind, forms in self.own.items()}, **settings)

    def formula(self, kind, depth):
        if self.own[kind] and self.chance(0.7 if depth <= 0 else 0.2):
            form = self.pick(self.own[kind][-16:], depth + 1)
        else:
            form = None
        return self.write(form or self.pick(FORMS[kind], depth), depth)

    def pick(self, forms, depth):
        """A form that suits the place, or None. At the bottom of a formula, only one with no holes does."""
        takes_risk = self.chance(self.risk)
        wants_missing = self.guarded and self.chance(0.6)
        suitable = None
        for form in [*self.random.choices(forms, k=min(200, 3 * len(forms))), *forms]:
            if (
                (depth > 0 or "$" not in form.text)
                and not (form.by_dice and self.without_dice)
                and (form.ways == 1 or self.ways * form.ways**self.passes <= MOST_WAYS)
                and not (self.is_tame and (form.missing or form.failing))
                and not (self.in_quotes and ('"' in form.text or "$T" in form.text))
                and (takes_risk or not (form.failing or (form.missing and not self.guarded)))
            ):
                if form.missing or not wants_missing:
                    return form
                suitable = suitable or form
        return suitable

    def write(self, form, depth):
        self.ways *= form.ways**self.passes
        catches = "$?" in form.text and not form.missing
        start = len(self.used)
        text = self.fill(form.text, depth)
        if catches:
            self.used[start:] = [each._replace(missing=False) for each in self.used[start:]]
        self.used.append(form)
        return text

    def fill(self, text, depth=1):
        """Put a formula in each hole."""

        def formula(hole):
            mark, kind = hole.groups()
            with self.within(
                guarded=mark == "?" or (self.guarded and self.chance(0.3)),
                without_dice=mark == "!" or self.without_dice,
                in_quotes=self.in_quotes or text.count('"', 0, hole.start()) % 2 == 1,
            ):
                return self.formula(kind, depth - 1 + (mark == "?" and depth == 1 and self.chance(0.7)))

        return HOLE.sub(formula, text)

    def form_since(self, start, text, ways=1):
        """The form of a name whose definition is all that has been written since `used` was this long."""
        parts = self.used[start:]
        by_dice, missing, failing = (any(getattr(part, trait) for part in parts) for trait in Form._fields[2:])
        return Form(text, ways, by_dice, missing and self.guarded, failing and self.chance(0.5))

    def learn(self, kind, name):
        """Let later formulas read a name."""
        self.own[kind] += [name] * (4 if name.by_dice else 2)
        for other, forms in REREADINGS.get(kind, {}).items() if "$" not in name.text else ():
            form = self.random.choice(forms)
            traits = (mine or its for mine, its in zip(form[2:], name[2:], strict=True))
            self.own[other].append(Form(form.text.replace("@", name.text), form.ways, *traits))
