"""Completion in a bundled ruleset, after a keystroke, with nothing kept from the one before."""

from functools import partial

from harness import ROOT, race, timed, under

import ruledsl
from ruledsl.editing import Analysis, complete

TYPED = {"a name": "x = r", "a house rule": "replace a"}


def measure(name, settings):
    path = ROOT / "rulesets" / f"{name}.rules"
    text = path.read_text("utf-8")

    def answer(typed):
        assert complete(Analysis(text + typed, path), len(text + typed)).choices

    for what, typed in TYPED.items():
        times = race({"ours": timed(answer)}, [[typed]] * (settings.rounds + 1))
        yield under(f"{name}, {what}", times["ours"], 0.1)


WORKLOADS = {name: partial(measure, name) for name in ruledsl.bundled()}
