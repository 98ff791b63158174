"""The handout for players."""

import re
from html.parser import HTMLParser

import cmarkgfm
import pytest
from generated import generated_case
from helpers import ROOT, bundled, invoke, rules

import ruledsl
from ruledsl.publish.handout import handout_body_and_style

HOUSE = """
extends "fudge-factor"
replace classes["handgun"].Fair = 12 m
replace follow_up = -2
remove "Low light" from to_hit
remove "PSG1" from weapons
add to to_hit
  flag drunk -2 "Drunk"
end
add to weapons
  | name   | class   | magazine | rate | caliber |
  | Webley | handgun | 6        | 1    | .38     |
end
option gritty: yes/no = no "Wounds are worse"
"""

GAME = """
title "Dust"
table guns
  | name  | harm: dice | near: distance in m | far: distance in m | price: text |
  | Colt  | d8         | 10                  | 30                 | $12         |
  | Henry | 2d6        | 40                  | 100                | $40         |
end
input gun: guns
input range: distance in m "How far"
input skill: whole = 0
state ammo: whole = 6
assume spare = 2 + skill "spare rounds go by skill"
ladder needed on range
  up to gun.near -> 10
  up to gun.far  -> 15
  otherwise      -> refuse "Too far for a {gun}"
end
modifiers bonus "To hit"
  flag aimed +2 "Aimed"
  -4 "Up close" if range < 2 m and gun = "Henry"
end
action attack "Shoot"
  refuse "Click" if ammo = 0
  wound_roll = roll(gun.harm)
  total = roll(d20) + skill + bonus
  next ammo = ammo - 1
  show hit = total >= needed as "hit" else "miss"
  show damage = if hit then wound_roll + 1 else 0
end
action snap like attack
  note "Everyone ducks"
end
"""
SYSTEMS = [*ruledsl.bundled(), "fudge-base", *sorted(ROOT.glob("examples/*.rules"))]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name == "href"]

    def handle_data(self, data):
        self.texts.append(data)


def on_github(markdown):
    return Page(cmarkgfm.github_flavored_markdown_to_html(markdown))


def section(markdown, title):
    return re.search(rf"^#+ {re.escape(title)}(?::.*?)?\n\n(.*?)\n*(?=^#|\Z)", markdown, re.M | re.S)[1]


def written(more="", **options):
    return ruledsl.handout(rules(GAME + more), **options)


@pytest.mark.parametrize("name", SYSTEMS)
@pytest.mark.parametrize("full", [False, True])
def test_a_system_has_its_rows_and_credits_and_no_source_text(name, full):
    ruleset = bundled(name)
    text = "\n".join(Page(handout := ruledsl.handout(ruleset, "html", full=full)).texts).split("}")[-1]
    assert "★" not in handout and "House rules" not in handout
    assert all(credit in text for credit in ruleset.credits)
    assert all(row[0] in text for table in ruleset.tables.values() for row in table.rows)
    assert not re.findall(r"\w_\w|[<>!]=|\w\((?!e?s\))", re.sub(r"\(“.*”\)", "", text))  # But for authors' words.


def test_steps_are_in_the_order_of_play():
    markdown = written()
    assert re.findall("^## (.*)", markdown, re.M) == ["Shoot", "The number needed", "Modifiers", "Guns", "Snap"]
    assert section(markdown, "Shoot").split("\n\n")[2:] == [
        "Not allowed if ammo is 0.",
        "Then, in order:",
        "1. **Bonus**: see its modifiers.\n"
        "2. **Total**: a roll of d20 + skill + bonus.\n"
        "3. **Needed**: look up range in its chart.\n"
        "4. **Hit** if total is at least needed; otherwise miss.\n"
        "5. **Wound roll**, if hit: roll gun’s harm.\n"
        "6. **Damage**, if hit: wound roll + 1. Otherwise 0.\n"
        "7. **Ammo** goes down by 1.",
    ]
    assert "| Aimed | +2 |\n| Up close (if range is less than 2 m and gun is Henry) | −4 |" in markdown


def test_a_later_action_repeats_nothing():
    assert section(written(), "Snap").endswith(
        "1. Do steps 1–6 of “Shoot”.\n2. Everyone ducks.\n3. **Ammo** goes down by 1."
    )


def test_the_full_reference_adds_what_no_step_needs():
    for words in ("**Spare**: 2 + skill", "Spare rounds go by skill", "Click", "Too far for a"):
        assert words in written(full=True) and words not in written()


def test_a_roll_that_is_handed_to_a_test_is_said_once():
    markdown = written("good(x) = x = 20 or x > 15\naction luck\nshow lucky = good(roll(d100))\nend")
    assert markdown.count("d100") == 1


def test_groups_of_modifiers_and_skipped_passes():
    markdown = written("""
        modifiers cover, only lowest, at least -3
          flag bush -1 "Bush"
        end
        action sweep
          each foe in 1 to 4 if foe != skill
            show down = roll(d6) + cover > foe
          end
        end""")
    assert "Of those that apply, only the lowest counts.\n\nThe total is at least −3." in markdown
    assert "For each foe (how many: 4), but only if foe number is not skill:" in markdown


# ---- The author's say ----


def test_paragraphs_stand_at_the_top_or_with_a_name():
    markdown = written('handout "Welcome"\nhandout bonus "Ask first"\nhandout attack "Shout"\nhandout guns "Oil them"')
    assert markdown.startswith("# Dust\n\nWelcome\n")
    for title, words in (("Bonus", "Ask first"), ("Shoot", "Shout"), ("Guns", "Oil them")):
        assert section(markdown, title).startswith(words)


@pytest.mark.parametrize(
    ("name", "words"),
    [("snap", "Snap"), ("actions", "Snap"), ("guns.price", "40 |\n"), ("guns", "Colt"), ("modifiers", "Aimed")],
)
def test_leaving_out(name, words):
    assert words in written()
    assert words not in written(f"handout without {name}")
    assert written(without=name) == written(f"handout without {name}")


def test_no_paragraph_is_lost():
    markdown = written('handout total "Say it aloud."\nhandout guns.price "In gold."')
    assert "skill + bonus. Say it aloud.\n" in markdown and markdown.startswith("# Dust\n\nIn gold.\n")


def test_what_is_left_out_is_not_among_the_changes():
    markdown = ruledsl.handout(rules(f"{HOUSE}handout without weapons"))
    assert "Webley" not in markdown and "PSG1" not in markdown


def test_an_unknown_part_is_a_mistake():
    with pytest.raises(ruledsl.RuleError) as caught:
        written("handout without snep")
    assert "snap" in str(caught.value) and "nothing called snep" in str(caught.value)
    assert "nothing called snep" in invoke("handout", "cypher", "--without", "credits,snep").output


def test_a_paragraph_cannot_stand_in_an_action():
    with pytest.raises(ruledsl.RuleError, match="cannot stand inside"):
        written('action other\nhandout "Hello"\nend')


def test_handout_is_still_a_name():
    ruleset = rules(
        'handout = 2\nwithout = 3\nmodifiers m\nhandout "Gift"\nend\naction attack\nshow x = m + without\nend'
    )
    assert ruleset.attack()["x"] == 5


# ---- House rules ----


def test_house_rules_are_merged_in_marked_and_listed():
    markdown = ruledsl.handout(rules(HOUSE))
    for row in (
        "| handgun | 1 m | 2.5 m | 5 m | **12 m ★** | 20 m | 40 m | 80 m |",
        "| **Webley ★** | handgun | 6 | 1 |",
        "| **Drunk ★** | −2 |",
        "| Hurt | −1 |",
        "| **Follow-up ★** | −2 × (number − 1) |",
        "**Gritty**: wounds are worse; usually no. ★",
    ):
        assert row in markdown
    assert markdown.count("Low light") == markdown.count("PSG1") == 1
    assert len(re.findall("^- ", section(markdown, "House rules"), re.M)) == 7


def test_adding_a_gun_lists_only_that_gun():
    gun = "| name | class | magazine | rate | caliber | base_range |\n| Derringer | handgun | 2 | 1 | .38 | 2 m |"
    markdown = ruledsl.handout(rules(f'extends "fudge-factor"\nadd to weapons\n{gun}\nend'))
    assert section(markdown, "House rules").endswith("★.\n\n- Weapons: adds Derringer.")
    assert "| Derringer | 0.25 m | 0.5 m | 1 m | 2 m |" in section(markdown, "Own band")


def test_every_file_after_the_game_is_a_house_rule(tmp_path):
    (tmp_path / "game.rules").write_text('extends "fudge-base"\nx = 1\ny = 2\naction attack\nshow z = x * y\nend')
    (tmp_path / "one.rules").write_text('extends "game.rules"\nreplace x = 5')
    (tmp_path / "two.rules").write_text('extends "one.rules"\nreplace y = 6')
    assert "★" not in invoke("handout", tmp_path / "game.rules").output
    markdown = invoke("handout", tmp_path / "two.rules").output
    assert all(words in markdown for words in ("X: now 5, was 1.", "Y: now 6, was 2.", "5 × 6. ★"))


# ---- Charts and cards ----


def test_ladders_that_work_out_their_limits_have_figures():
    assert "| pistol | 5 m | 10 m | 20 m | 40 m | 80 m |" in section(ruledsl.handout(bundled("fudge-bonar")), "Band")
    assert "| light handgun | 50 ft | 100 ft | 200 ft | 400 ft |" in ruledsl.handout(bundled("cypher"))
    markdown = written("""
        ladder harm on range
          up to 5 m -> gun.near / 1 m
          otherwise -> 0
        end
        ladder both(r) on r
          up to gun.near -> gun.far / 1 m
          each further 5 m add -1
        end
        action other
          show x = harm + both(range)
        end""")
    assert "| Gun | Up to 5 m |\n| --- | --- |\n| Colt | 10 |\n| Henry | 40 |" in markdown
    assert "| Colt | up to 10 m: 30 | up to 15 m: 29 | up to 20 m: 28 | up to 25 m: 27 |" in markdown


def test_a_card_has_the_chance_in_each_band():
    """With +3, a total of 10 takes a 7 or more on the d20, and 15 a 12 or more. Up close, 10 takes an 11."""
    markdown = written(cards={"skill": 1, "aimed": True})
    assert section(markdown, "Henry").splitlines() == [
        "Harm 2d6 · Near 40 m · Far 100 m · Price \\$40",
        "",
        "| Range | Chance |",
        "| --- | --- |",
        "| under 2 m | 50% |",
        "| up to 40 m | 70% |",
        "| up to 100 m | 45% |",
        "| further | no shot |",
    ]
    one = written(cards={"gun": "colt", "range": 20}, of="damage >= 9")
    assert section(one, "Colt").endswith("Chance: 4%") and "### Henry" not in one  # 6/20 × 1/8


def card(test):
    table = "table guns\n| name | x |\n| Mortar | 1 |\nend\ninput gun: guns\ninput range: distance in m"
    ruleset = rules(f"{table}\naction attack\nshow hit = {test}\nend")
    return section(ruledsl.handout(ruleset, cards={}), "Mortar").splitlines()[4:]


def test_a_card_finds_a_band_that_starts_far_out():
    bands = card("roll(d4) > 1 and range > 150 m and range <= 2 km")
    assert bands == ["| up to 150 m | 0% |", "| up to 2000 m | 75% |", "| further | 0% |"]


def test_a_card_claims_no_bands_where_the_rules_have_a_curve():
    assert card("roll(d100) > (range / 1 m) * (range / 1 m)")[:2] == ["| at 5 m | 75% |", "| at 10 m | 0% |"]


def test_a_fresh_roll_a_silent_result_and_a_count_of_dice():
    markdown = written("""
        check() = roll(d10!)
        action duel
          pool = rolls(skill, d6)
          show won = check() > check() and count(pool = 6) >= 2 as ""
          note "Won" if won
        end""")
    assert "**Won** if a fresh “Check” is more than a fresh “Check” and at least 2 of pool are 6." in markdown


@pytest.mark.parametrize("seed", range(20))
def test_any_ruleset_has_a_handout_with_no_source_text(seed):
    ruleset = ruledsl.loads(generated_case(seed).texts[0])
    assert not re.findall(r"\w_\w|[<>!]=|[a-z]\.[a-z]", "".join(on_github(ruledsl.handout(ruleset)).texts))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["cypher", "--cards"], "level"),
        (["cypher", "level=3"], "add --cards"),
        (["cypher", "--cards", "level=3", "--of", "damage"], "is not one"),
        ([ROOT / "examples/wild-die.rules", "--cards"], "no table"),
    ],
)
def test_cards_say_what_they_lack(words, message):
    result = invoke("handout", *words)
    assert result.exit_code and message in result.output


# ---- Formats ----


@pytest.mark.parametrize(
    "name",
    [
        "S&W <b>[x]</b>",
        "=1+1",
        "**a** _b_ `c`",
        "![a](b)",
        "&amp; &#60;",
        "a|b",
        "# a",
        "1. a",
        "- a",
        "--- a",
        "~~a~~",
    ],
)
def test_names_stay_text(name):
    cell = re.sub(r"[|*_`&\[]", r"\\\g<0>", name)  # In a cell, Markdown's marks are layout unless they are escaped.
    ruleset = rules(f'title "{name}"\ncredit "{name}"\nhandout "{name}"\ntable guns\n| name | x |\n| {cell} | 1 |\nend')
    for page in (Page(handout_body_and_style(ruleset)[0]), on_github(ruledsl.handout(ruleset))):
        assert page.texts.count(name) == 4
        assert not page.tags & {"b", "a", "em", "strong", "code", "img", "ol", "hr", "del", "script"}


@pytest.mark.parametrize(
    "url", ["https://example.org/~sos/a_b_c.html#x_y", "http://example.org/Fudge_(game)?a=1&b=2", "www.example.org/a_b"]
)
def test_an_address_survives_on_github(url):
    page = on_github(ruledsl.handout(rules(f'credit "By me ({url}), at {url}."')))
    assert f"By me ({url}), at {url}." in "".join(page.texts)
    assert [link.removeprefix("http://") for link in page.links] == [url.removeprefix("http://")] * 2


def test_bbcode():
    text = written('handout "[url=x]no[/url] [b]"', format="bbcode")
    assert "[list=1]\n[*][b]Bonus[/b]: see its modifiers." in text
    assert "[tr][td]Aimed[/td][td]+2[/td][/tr]" in text
    assert "[url" not in text and "[url=x]no[/url] [b]" in text.replace("\u200b", "")
    assert all(text.count(f"[{tag}") == text.count(f"[/{tag}") for tag in ("b]", "u]", "list", "table", "tr", "td"))


def test_the_style_touches_only_the_handout():
    body, style = handout_body_and_style(rules(GAME))
    assert body.startswith('<section class="handout">') and body in written(format="html")
    selectors = re.findall(r"^\s*([^@\s/][^{}\n]*)\{", style, re.M)
    assert selectors and all(each.startswith(".handout") for each in selectors)


def test_files(tmp_path):
    for name, start in (("a.html", "<!doctype html>"), ("a.md", "# Fudge Factor")):
        assert invoke("handout", "fudge-factor", "-o", tmp_path / name).exit_code == 0
        assert (tmp_path / name).read_text("utf-8").startswith(start)
    assert invoke("handout", "fudge-factor", "-o", tmp_path / "a.rules").exit_code == 2
    assert invoke("handout", tmp_path / "none.rules", "-o", tmp_path / "a.md").exit_code == 1
    assert (tmp_path / "a.md").read_text("utf-8").startswith("# Fudge Factor")


def test_a_paragraph_with_no_quotes_is_told_so():
    with pytest.raises(ruledsl.RuleError, match="go in quotes"):
        written("handout Say it loud")
