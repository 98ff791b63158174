"""`check` and `test` as commands, and `check` on generated mistakes."""

import json
from contextlib import suppress
from pathlib import Path
from textwrap import dedent

import fuzz
import mutants
import pytest
import untyped
from helpers import ROOT, invoke, one_formula, rules

import ruledsl


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name, text: Path(name).write_text(dedent(text).lstrip("\n"), "utf-8")


def places(*args):
    found = json.loads(invoke("check", "--json", *args).output)["diagnostics"]
    return [(each["code"], each["file"], each["line"], each["column"]) for each in found]


@pytest.mark.parametrize("path", mutants.FILES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_what_is_shipped_is_clean_under_strict(path):
    result = invoke("check", "--strict", path)
    assert (result.exit_code, result.output.splitlines()[-1]) == (0, f"{path}: no mistakes")


def test_warnings_fail_only_under_strict(save):
    save("mine.rules", "spare = 1\naction attack\n  show x = 1\nend\n")
    plain, strict = invoke("check", "mine.rules"), invoke("check", "--strict", "--json", "mine.rules")
    assert (plain.exit_code, strict.exit_code) == (0, 1)
    assert plain.output.endswith("\nmine.rules: 1 warning\n")
    assert json.loads(strict.output)["diagnostics"][0]["severity"] == "warning"


def test_several_files_are_all_checked(save):
    save("bad.rules", "a = b\nc = 1 +\n")
    result = invoke("check", "bad.rules", "missing.rules", "fudge-base")
    assert result.exit_code == 1
    summaries = [line for line in result.output.split("\n") if line.startswith(("bad.", "missing.", "fudge-"))]
    assert summaries == ["bad.rules: 2 errors", "missing.rules: 1 error", "fudge-base: no mistakes"]


GUNS = """
    table guns
      | name | short: distance | long: distance |
      from "guns.csv"
    end
    input gun: guns
    input range: distance
    ladder band on range
      up to gun.short -> 0
      up to gun.long  -> -2
      otherwise       -> -4
    end
    action attack
      show band
    end
"""


def test_a_mistake_is_followed_to_its_own_file(save):
    save("base.rules", GUNS + "    bonus = nothing\n")
    save("guns.csv", "name,short,long\nColt,10 m,far\n")
    save("house.rules", 'extends "base.rules"\nreplace bonsu = 1\n')
    assert sorted(places("house.rules")) == [
        ("bad-value", "guns.csv", 2, 11),
        ("unknown-name", "base.rules", 15, 9),
        ("unknown-name", "house.rules", 2, 9),
    ]


def test_a_row_that_puts_a_ladder_out_of_order_stops_the_load_wherever_its_cell_is(save):
    save("base.rules", GUNS)
    save("guns.csv", "name,short,long\nColt,10 m,30 m\nUZI,20 m,6 m\n")
    assert places("base.rules") == [("ladder-order", "guns.csv", 3, 10)]
    with pytest.raises(ruledsl.RulesetError, match="6 m comes after 20 m"):
        ruledsl.load("base.rules")
    save("house.rules", 'extends "base.rules"\nremove "UZI" from guns\nreplace guns["Colt"].long = 5 m\n')
    assert places("house.rules") == [("ladder-order", "house.rules", 3, 29)]


def test_lints_say_so_when_they_run_out_of_work():
    rows = "".join(f"| gun {number} | x |\n" for number in range(300))
    text = f"table a\n| name | b |\n| x | 1 |\nend\ntable guns\n| name | kind: text |\n{rows}end\ninput gun: guns\n"
    text += "action attack\nshow x = a[gun.kind].b\nend\n"
    assert ruledsl.review(ruledsl.loads(text)) == []
    (found,) = ruledsl.review(ruledsl.loads(text, limits=ruledsl.Limits(roll_steps=200)))
    assert (found.code, found.severity) == ("limit", "warning")


@pytest.mark.parametrize("line", ["a{0} = missing{0}", "a{0} = 1 && 2", "end"])
def test_a_file_of_nothing_but_mistakes_gets_a_short_list(line):
    found = ruledsl.check_text("\n".join(map(line.format, range(3000))), limits=ruledsl.Limits(diagnostics=5))
    assert [each.line for each in found] == [1, 2, 3, 4, 5, None]


@pytest.mark.parametrize("line", ['title "{}"', 'x = "{}"', 'x = 1 "{}"'])
def test_quoted_text_has_a_limit(line):
    assert ruledsl.check_text(line.format("a" * 10_000)) == []
    (found,) = ruledsl.check_text(line.format("a" * 10_001))
    assert "text_letters" in found.hint


def test_empty_cells_at_the_end_of_a_row_with_tabs():
    ruleset = rules('table t\nname\ta\tb\nUZI\t1\t\nend\naction attack\nshow x = t["UZI"].b otherwise 7\nend')
    assert ruleset.attack()["x"] == 7


# ---- ruledsl test ----

TESTED = """
    input range: whole
    state heat: whole = 0
    ladder penalty on range
      up to 10  -> 0
      otherwise -> -2
    end
    action attack
      refuse "Too far" if range > 99
      show damage = roll(d6) + penalty as "{damage} damage"
      next heat = roll(d2) if range = 1
    end
"""


def run_example(save, lines, *options):
    save("mine.rules", f'{dedent(TESTED)}example "One"\n{lines}\nend\n')
    return invoke("test", *options, "mine.rules")


def test_a_failed_example_shows_expected_actual_and_the_roll(save):
    result = run_example(save, "run attack range=20\ndice 5\nexpect damage = 4")
    assert result.exit_code == 1
    assert "expected damage = 4, but damage is 3" in result.output
    assert "d6 [5]" in result.output
    assert result.output.endswith("mine.rules: 1 of 1 example failed\n")


@pytest.mark.parametrize(
    ("lines", "words", "line"),
    [
        ("run attack range=5\nexpect damage > 1", "but damage is 1 with the dice 1", 14),
        ("run attack range=5\nexpect chance(damage > 4) = 1/2", "is 1/3", 14),
        ("run attack range=5\ndice 2\nexpect range = 5 and not damage = 2", "range is 5 and damage is 2", 15),
        ("run attack range=100\nexpect damage > 0", "the rules refuse this: Too far", 13),
        ("run attack range=5\nexpect refused", "did not refuse", 14),
        ('run attack range=100\nexpect refused "Too near"', 'the refusal was "Too far"', 14),
        ("run attack range=5\ndice 1, 2\nexpect damage = 1", "only 1", 14),
        ("run attack range=1\nrun attack range=5\nexpect heat = 1", "heat depends on the dice", 13),
    ],
)
def test_each_way_to_fail(save, lines, words, line):
    document = json.loads(run_example(save, lines, "--json").output)
    (failure,) = document["rulesets"][0]["examples"][0]["failures"]
    assert (document["passed"], failure["line"]) == (False, line)
    assert words in failure["message"]


HITTING = """
action attack
  show hit = roll(d20) >= 12
  show damage = if hit then roll(3d6!) - 4 else 0
end
example "One"
run attack
"""


def failures(lines):
    (example,) = ruledsl.run_examples(ruledsl.loads(f"{HITTING}{lines}\nend")).examples
    return [each.message for each in example.failures]


@pytest.mark.parametrize(
    ("lines", "messages"),
    [
        ("dice 11, 2, 2, 2\nexpect damage >= 0\nexpect damage = 2", ["expected damage = 2, but damage is 0"]),
        ("dice 12\nexpect not hit", ["expected not hit, but hit is yes"]),
        ("dice 12\nexpect damage = 5", ["the dice that were given ran out after 1, at a roll of 3d6!"]),
        ("dice 11, 2\nexpect not hit", ["this needed only 1 of the 2 dice given: it rolled d20"]),
    ],
)
def test_dice_that_do_not_fit_are_blamed_only_if_no_expectation_fails(lines, messages):
    assert failures(lines) == messages


def test_an_expectation_that_some_dice_break_shows_those_dice():
    (message,) = failures("expect damage >= 0")
    words, dice = message.split(" with the dice ")
    attack, *damage = map(int, dice.split(", "))
    assert (words, attack >= 12, damage) == ("expected damage >= 0, but damage is -1", True, [1, 1, 1])


def test_a_run_can_give_a_state_that_the_dice_left_open(save):
    assert run_example(save, "run attack range=1\nrun attack range=5 heat=2\nexpect heat = 2").exit_code == 0


def test_examples_stop_after_one_passes_a_limit(save):
    lines = 'run attack range=5\nexpect damage > 0\nend\nexample "Two"\nrun attack range=100\nexpect refused'
    first, second = json.loads(run_example(save, lines, "--json", "--limit", "odds_steps=1").output)["rulesets"][0][
        "examples"
    ]
    assert "steps of work" in first["failures"][0]["message"]
    assert "not run" in second["failures"][0]["message"]


def test_coverage_lists_what_no_example_reaches(save):
    result = run_example(save, "run attack range=5\nexpect damage > 0", "--coverage")
    assert result.exit_code == 0
    assert result.output.split("\n")[1:] == [
        "No example reaches these lines:",
        "  mine.rules:5  otherwise -> -2",
        '  mine.rules:8  refuse "Too far" if range > 99',
        "",
    ]


# ---- Parts of the language that the checker decides ----


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("round([1, 2, 5] / 2)", (1, 1, 3)),
        ("remainder([7, 8], 3)", (1, 2)),
        ("count(2 > 1) + count(1 > 2)", 1),
        ("armor[part]", 2),
        ('armor["legs"] + armor["vest"].legs', 2),
        ("armor[Head]", 5),
    ],
)
def test_formula(formula, value):
    preamble = """
        scale Part: Head, Legs
        table armor
          | name | head | torso | legs |
          | vest | 5    | 2     | 1    |
        end
        input armor: armor = "vest"
        input part: one of "head", "torso" = "torso"
    """
    assert one_formula(formula, preamble).attack()["x"] == value


def test_an_if_after_the_words_governs_only_the_words():
    result = rules(
        'action attack\nshow a = 1 as "one" if no\nshow b = 2 if no as "two"\nshow c = 3 as "three"\nend'
    ).attack()
    assert dict(result) == {"a": 1, "c": 3}
    assert result.explain().startswith("three")


# ---- Generated mistakes ----


def test_one_edit_gives_one_error_that_leads_to_it():
    """The sample is small and changes with the rulesets, so the bar leaves room for chance."""
    verdicts = mutants.tally(range(150))
    rejected = verdicts.total() - verdicts["accepted"]
    assert rejected > 60
    assert verdicts["exact"] + verdicts["gone"] >= 0.92 * rejected


def test_a_mutant_that_passes_check_runs():
    ran = 0
    for seed in range(200, 240):
        mutant = mutants.mutant(seed)
        with suppress(ruledsl.RulesetError):
            ruleset = ruledsl.loads(mutant.text, path=mutant.path, limits=untyped.LIMITS)
            ran += mutants.exercise_examples(ruleset, most=2)
    assert ran > 10


def test_a_ruleset_that_passes_check_meets_no_wrong_type():
    assert untyped.run(seed=1, count=250)["passed"] > 60


def test_damaged_text_gets_an_answer():
    assert sum(fuzz.try_text(fuzz.fuzzed(seed)) for seed in range(400)) > 20


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ('guns["A"].weight + armors["B"].weight + guns["A"].weight', ["table guns", "table armors"]),
        ('guns["Z"].x + armors["Z"].x + guns["Z"].x', ["table guns", "table armors"]),
        ("Size.Huge = Size.Big and Might.Huge = Might.Weak", ["Size", "Might"]),
    ],
)
def test_two_things_that_lack_the_same_word_are_two_mistakes(formula, words):
    tables = "table guns\n| name | x |\n| A | 1 |\nend\ntable armors\n| name | x |\n| B | 1 |\nend\n"
    with pytest.raises(ruledsl.RulesetError) as caught:
        one_formula(formula, f"{tables}scale Size: Small, Big\nscale Might: Weak, Strong")
    messages = [each.message for each in caught.value.diagnostics]
    assert len(messages) == 2 and all(word in message for word, message in zip(words, messages, strict=True))
