"""References, hover, definition and rename. In the sample, «» mark all the places of each name."""

import random
import re

import pytest
from helpers import quick_messages
from mutants import FILES, mutant
from renames import check_rename, own_symbols, results

import ruledsl
from ruledsl.editing import Analysis, complete, hover, outline, rename
from ruledsl.editing.places import edited

MARKED = """\
unit «pace» = 2 ft
scale «Size» from 0: Small, «Large»
table «rounds»
  | name   | «punch» | Small | «Large» |
  | «Ball» | 2       | 1     | 2       |
end
table guns
  | name              | load: «rounds» | reach: distance in «pace» | bulk: «Size» = «Large» |
  | «Musket», Old one | «Ball»         | 30 «pace»                 |                        |
end
table covers
  | name   | malus |
  | none   | 0     |
  | «wall» | 2     |
end
input «gun»: guns = "«Musket»"
input cover: one of "none", "«wall»" = "none"
input target: «Size», at most «Large» = «Size».«Large»
state «shots»: whole = 0
«twice»(«amount») = 2 * («amount»)
action «fire»
  each «turn» in 1 to 2
    show «harm» = roll(d6) + «twice»(«gun».load.«punch») - covers[cover].malus as "🎯 {«harm»}"
  end
  show «total» = sum(«turn».«harm») + «rounds»["«Ball»"][target] if «gun» = "«Musket»" and «gun».reach > 3 «pace»
  note "Behind a wall" if cover = "«wall»"  # Not this wall.
  next «shots» = «shots» + 1
  always mean(«total») rises with «shots»
end
action volley like «fire»
  show «total» = 0
end
replace «rounds»["«Ball»"].«punch» = 3
handout «gun» "Pick one."
handout without «harm», «rounds».«punch»
example "It fires"
  run «fire» «gun»=«Musket» «gun».load.«punch»=1 cover=«wall» target=«Large» «shots»=2
  expect «total» > 0
end
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("name", sorted(set(re.findall("«(.*?)»", MARKED))))
def test_a_rename_changes_just_the_marked_places(name, ending):
    marked = MARKED.replace("\n", ending)
    analysis = Analysis(re.sub("[«»]", "", marked))
    offset = len(re.sub("[«»]", "", marked[: marked.rindex(f"«{name}»")]))
    wanted = re.sub("[«»]", "", marked.replace(f"«{name}»", "other"))
    assert edited(analysis.file, rename(analysis, offset, "other")) == wanted


def test_a_table_is_found_in_a_formula_that_nothing_calls():
    text = "table t\n | n | v |\n | a | 1 |\nend\nf(x) = t[x].v"
    assert [place.start for place in Analysis(text).uses(6)] == [6, text.index("t[")]


def test_references_outlast_mistakes():
    text = "a = 1\nb = (\nc = nothing + a\nd = c + a\n"
    assert [place.start for place in Analysis(text).uses(0)] == [0, text.index("a\nd"), text.rindex("a")]


@pytest.mark.parametrize(
    ("text", "name", "reason"),
    [
        ('extends "fudge-factor"\nreplace ‸burst_bonus = 1', "x", "is in fudge-factor.rules"),
        ("x = ‸round(1)", "y", "part of the language"),
        ("‸a = 1\nb = 2", "b", "there twice"),
        ("‸a = 1", "two words", "with the name"),
        ("‸a = 1\naction go\n  b = 2\n  show c = a + b\nend", "b", "mixed up"),
    ],
)
def test_a_rename_that_would_do_harm_is_refused(text, name, reason):
    with pytest.raises(ruledsl.RuleError, match=reason):
        rename(Analysis(text.replace("‸", "")), text.index("‸"), name)


@pytest.mark.parametrize("path", [path for path in FILES if path.stem != "fudge-base"], ids=lambda path: path.stem)
def test_renaming_leaves_a_shipped_ruleset_s_results_alone(path):
    analysis = Analysis(path.read_text("utf-8"), path)
    symbols, before = own_symbols(analysis), results(ruledsl.load(path))
    for symbol in random.Random(0).sample(symbols, min(3, len(symbols))):
        check_rename(analysis, symbol, before)


def test_hover_and_definition_reach_the_parent(tmp_path):
    (tmp_path / "base.rules").write_text('input range: distance in m\n\nfar = range > 30 m "Past aiming"\n')
    text = 'extends "base.rules"\nx = far'
    analysis = Analysis(text, tmp_path / "mine.rules")
    assert hover(analysis, len(text))[1:] == (
        "far",
        "yes or no",
        "Past aiming",
        ("Range is more than 30 m",),
        "Defined in base.rules, line 3",
    )
    place = analysis.definition(len(text))
    assert (place.file.path, place.text) == (tmp_path / "base.rules", "far")


@pytest.mark.parametrize("seed", range(12))
def test_a_text_with_a_mistake_is_analysed_as_it_is_checked(seed):
    each = mutant(seed)
    analysis = Analysis(each.text, each.path)
    assert [*map(str, analysis.diagnostics)] == [*map(str, quick_messages(each.text, path=each.path))]
    start = sum(len(line) + 1 for line in each.text.split("\n")[: each.line - 1])
    for offset in range(start, min(len(each.text), start + 60), 5):
        assert complete(analysis, offset).place.start <= offset
        found = hover(analysis, offset)
        assert found is None or found.place.start <= offset <= found.place.end
    assert all(each.whole.start <= each.place.start <= each.whole.end for each in outline(analysis))


def test_a_heading_keeps_its_unit_in_a_rename_and_its_spaces_in_a_hover():
    text = 'table guns\n| name | Short (yd) |\n| Colt | 10 |\nend\naction attack\nshow x = guns["Colt"].short\nend'
    analysis, use = Analysis(text), text.index("short")
    assert hover(analysis, use).name == "Short (yd)"
    assert hover(analysis, text.index("Colt")).rule == ("Short (yd): 10",)
    renamed = edited(analysis.file, rename(analysis, use, "near"))
    assert renamed == text.replace("Short", "near").replace("short", "near")


@pytest.mark.parametrize("name", ["long", "9mm"])
def test_a_rename_follows_a_key_through_names_and_parameters(name):
    marked = """
        table loads
          | barrel: one of "short", "«long»" | bore: key | damage |
          | «long»                           | «9mm»     | 3      |
        end
        table guns
          | name | bore: text |
          | Uzi  | «9mm»      |
        end
        input gun: guns
        input bore: text
        hurt(barrel, size) = loads[barrel, size].damage
        action attack
          show damage = hurt("«long»", bore otherwise gun.bore)
        end
        example "Another bore"
          run attack gun=Uzi bore=«9mm»
          expect damage = 3
        end"""
    analysis = Analysis(re.sub("[«»]", "", marked))
    wanted = re.sub("[«»]", "", marked.replace(f"«{name}»", "other"))
    assert edited(analysis.file, rename(analysis, analysis.file.typed.index(name), "other")) == wanted
