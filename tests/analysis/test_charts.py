"""What a chart describes, and the files that are drawn from it."""

import os
import pickle
import sys
from xml.etree import ElementTree

import pytest
from abilities import needs_links
from helpers import bundled, invoke, one_formula, rules
from small_game import GUNS, game

import ruledsl


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def test_steps_are_at_their_edges_and_end_at_a_refusal():
    chart = ruledsl.chart(ruledsl.sweep(game, by="range=3,17,45", gun="Long"))
    hit, damage = chart.panels
    assert (hit.x.label, hit.y.label, damage.y.label) == ("Range (m)", "Hit chance (%)", "Mean damage")
    (series,) = damage.series
    assert series.runs == (((3, 8 / 3), (10, 8 / 3), (10, 4 / 3), (30, 4 / 3)),)
    assert series.points == ((3, 8 / 3), (17, 4 / 3))
    assert pickle.loads(pickle.dumps(chart)) == chart


@pytest.mark.parametrize(
    ("kind", "formula", "run"),
    [
        ("number", "max(4, n)", ((0, 4), (4, 4), (10, 10))),
        ("number", "n * n", ((0, 0), (10, 100))),
        ("whole", "if n > 3 then 1 else 0", ((0, 0), (3, 0), (4, 1), (10, 1))),
    ],
)
def test_slopes_curves_and_whole_numbers(kind, formula, run):
    chart = ruledsl.chart(ruledsl.sweep(one_formula(formula, f"input n: {kind}"), by="n=10,0"))
    assert chart.panels[0].series[0].runs == (run,)


def test_bars_are_evenly_spaced_and_add_up():
    (panel,) = ruledsl.chart(one_formula("roll(d2) * 2").odds()).panels
    assert (panel.x.categories, panel.series[0].points) == (("2", "3", "4"), ((0, 50), (2, 50)))
    for formula in ("roll(d1000) - 300", "roll(d6!)", "roll(d100) / 3", "roll(d2) * 1000000"):
        (panel,) = ruledsl.chart(one_formula(formula).odds()).panels
        assert len(panel.x.categories) <= 42
        assert sum(y for _, y in panel.series[0].points) == pytest.approx(100)


def test_lines_that_are_alike_are_drawn_once_and_the_rest_look_different():
    chart = ruledsl.chart(ruledsl.sweep(bundled("fudge-factor"), by=["weapon", "range=0..100"], of="hit"))
    series = chart.panels[0].series
    assert len(series) == 5 and series[-1].name == "FN Riot, Benelli M1, Mossberg 590"
    chart = ruledsl.chart(ruledsl.sweep(bundled("fudge-factor"), by=["weapon", "range=0..100"]))
    assert len({(each.colour, each.dash) for each in chart.panels[0].series}) == len(chart.panels[0].series) > 7


@pytest.mark.parametrize(
    "words",
    [
        ["gun=S&W <b>[x]</b>"],
        ["--by=gun", "--of=hit"],
        ["--by=gun", "--by=range=0..40", "--of=hit and gun.reach > 0 m", "--of=gun"],
        ["--by=gun", "--by=cover", "--repeat=2"],
        ["--by=rank", "--by=gun", "--with=luck=1"],
        ["gun=S&W <b>[x]</b>", "--with=luck=1", "--repeat=3"],
    ],
)
def test_every_kind_of_chart_keeps_names_as_text(words, tmp_path):
    (tmp_path / "game.rules").write_text(GUNS)
    for name in ("chart.svg", "again.svg", "chart.PNG"):
        assert invoke("odds", tmp_path / "game.rules", *words, "--chart", tmp_path / name).exit_code == 0
    svg = (tmp_path / "chart.svg").read_bytes()
    assert any("S&W <b>[x]</b>" in text for text in texts(svg) if text)
    assert b"<b>" not in svg and b"script" not in svg and b"href" not in svg
    assert svg == (tmp_path / "again.svg").read_bytes()
    assert (tmp_path / "chart.PNG").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "formula", ["0 * n", "-n", "n / 1000000000000", "n * 10 ^ 290", "yes", "n * 1 m", "[n, 1]", "d6"]
)
@pytest.mark.parametrize("by", ["n=1,5", "n=2"])
def test_odd_values_can_be_drawn(formula, by):
    table = ruledsl.sweep(one_formula("1", "input n: number"), by=by, of=formula)
    assert "ruleset, by n" in texts(ruledsl.draw(ruledsl.chart(table)))
    assert texts(ruledsl.draw(ruledsl.chart(one_formula("1", "n = 2").odds(of=formula))))


def test_control_characters_leave_the_svg_well_formed():
    ruleset = rules(GUNS.replace("| Long, ", "| Lo\x1b\uffffng, "))
    assert "Lo\\x1b\ufffdng" in texts(ruledsl.draw(ruledsl.chart(ruledsl.sweep(ruleset, by="gun"))))


def test_png_without_the_extra(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "resvg_py", None)
    result = invoke("odds", "fudge-factor", "weapon=UZI", "range=5", "--chart", tmp_path / "a.png")
    assert result.exit_code == 1 and "[png]" in result.output and not list(tmp_path.iterdir())


@pytest.mark.parametrize("link", [pytest.param(os.symlink, marks=needs_links), os.link])
def test_a_ruleset_is_never_overwritten(link, tmp_path):
    (tmp_path / "game.rules").write_text(GUNS)
    (tmp_path / "house.rules").write_text('extends "game.rules"')
    for words, name in ((["odds", "--chart"], "a.svg"), (["handout", "-o"], "a.html")):
        link(tmp_path / "game.rules", tmp_path / name)
        result = invoke(words[0], tmp_path / "house.rules", words[1], tmp_path / name)
        assert result.exit_code == 1 and (tmp_path / "game.rules").read_text() == GUNS


def test_a_failure_keeps_the_old_chart(tmp_path):
    (tmp_path / "a.svg").write_text("old")
    result = invoke("odds", "fudge-factor", "weapon=UZI", "--by=range=900,1000", "--chart", tmp_path / "a.svg")
    assert result.exit_code == 1 and "no odds to draw" in result.output and (tmp_path / "a.svg").read_text() == "old"
    result = invoke("odds", "fudge-factor", "weapon=UZI", "range=5", "--chart", tmp_path / "none" / "a.svg")
    assert result.exit_code == 1 and "no such folder" in result.output


def test_the_legend_of_a_comparison_names_only_lines_that_are_there():
    house = rules(GUNS.replace("| Short           | 10 ", "| Tiny            | 5  ").replace('= "Short"', '= "Tiny"'))
    chart = ruledsl.chart(ruledsl.compare(house, game, by=["gun", "range=0,40"]))
    names = [series.name for series in chart.panels[0].series]
    assert names == ["ruleset: Tiny", "both: Long", "both: S&W <b>[x]</b>", "game: Short"]
