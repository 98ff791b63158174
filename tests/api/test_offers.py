"""The house rules that are offered for each piece of a ruleset work as they stand.

This tries some of each kind. For all of them, set RULEDSL_ALL_OFFERS=1.
"""

import os
import random

import pytest

import ruledsl
from ruledsl.api.offers import rules_of


@pytest.mark.parametrize("parent", ruledsl.bundled())
def test_an_offer_has_no_mistakes_and_changes_nothing_until_it_is_edited(parent):
    rules, kinds = ruledsl.load(parent), {}
    for rule in rules_of(rules.model):
        pieces = [piece.offer for line in rule.lines for piece in line.pieces]
        for offer in filter(None, [*rule.offers, *pieces]):
            kinds.setdefault((rule.kind, offer.title.split()[0]), {})[offer] = None
    action = next(iter(rules.actions))
    request = rules.sample_requests(action)[0]
    rolled = rules.prepare(action, request).roll(seed=1).to_json()["outputs"]
    for offers in kinds.values():
        count = len(offers) if os.environ.get("RULEDSL_ALL_OFFERS") else 1
        for offer in random.Random(0).sample(list(offers), count):
            house = ruledsl.loads(f'extends "{parent}"\n{offer.text}')
            assert [each for each in ruledsl.review(house) if each.severity == "error"] == [], offer.text
            assert house.prepare(action, request).roll(seed=1).to_json()["outputs"] == rolled, offer.text


@pytest.mark.parametrize("parent", ruledsl.bundled())
def test_the_house_rule_that_show_prints_for_each_part_works(parent):
    for part in ruledsl.load(parent).outline:
        assert "..." not in part.change
        house = ruledsl.loads(f'extends "{parent}"\n{part.change}')
        if part.kind == "table":
            assert [each for each in ruledsl.review(house) if each.severity == "error"] == [], part.change
