"""Renames each name of the shipped rulesets, and holds the rolls to what they were.

For all of them, by hand: python tests/support/renames.py [FILE...]
"""

import json
import re
import sys
from pathlib import Path

from mutants import FILES

import ruledsl
from ruledsl.collector import collect_seldom
from ruledsl.editing import Analysis, rename
from ruledsl.editing.places import edited
from ruledsl.values.units import BUILT_IN_UNITS

NEW = "zqx"


def own_symbols(analysis):
    source = analysis.file.source
    names = [each for each in analysis.references.symbols if each.meaning.kind != "band"]
    names = [each for each in names if not (each.meaning.kind == "unit" and each.meaning.name in BUILT_IN_UNITS)]
    return [each for each in names if each.definitions and each.definitions[0].source is source]


def results(rules):
    """A seeded roll for each `run` line, without the names in it: its dice, and every number and yes or no."""
    found = []
    for block in rules.model.merged.examples:
        for line in (line for line in block.body if getattr(line, "kind", "") == "run"):
            action, _, words = line.text.partition(" ")
            try:
                rolled = rules.prepare(action, rules.read_request(action, words)).roll(seed=len(found))
                written = rolled.to_json(explain=False)
                found.append((rolled.dice, written["outputs"], written["state"]))
            except ruledsl.RuleError as error:
                found.append(error.code)
    return json.dumps(found, default=list, ensure_ascii=False)


def check_rename(analysis, symbol, before):
    """The results must be the old ones with, at most, the new name standing for the old."""
    offset = analysis.place(symbol.definitions[0]).start
    edits = rename(analysis, offset, NEW)
    texts = {place.file.path: edited(place.file, edits) for place, _ in edits}
    after = Analysis(texts[analysis.file.path], analysis.file.path, texts)
    spellings = "|".join(re.escape(place.text) for place, _ in edits)
    pattern = re.escape(results(ruledsl.Ruleset("renamed", after.model, ruledsl.Limits())))
    assert re.fullmatch(re.sub(f"{NEW}(?:es)?", lambda _: f"(?:{spellings})(?:e?s)?", pattern), before)


if __name__ == "__main__":
    collect_seldom()
    count = 0
    for path in [*map(Path, sys.argv[1:])] or FILES:
        analysis = Analysis(path.read_text("utf-8"), path)
        if any(each.severity == "error" for each in analysis.diagnostics):
            continue
        before = results(ruledsl.load(path))
        for symbol in own_symbols(analysis):
            count += 1
            try:
                check_rename(analysis, symbol, before)
            except (AssertionError, ruledsl.RuleError) as error:
                print(
                    path.name, symbol.meaning.kind, symbol.meaning.name, str(error)[:150].replace("\n", " "), flush=True
                )
        print(f"{path.name}: {count} names so far", flush=True)
