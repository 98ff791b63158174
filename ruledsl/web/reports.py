"""The two questions about the whole ruleset: its balance, and what has changed. Each is worked out only while open."""

from functools import partial
from typing import NamedTuple

from nicegui import html, ui

import ruledsl
from ruledsl import Form, RulesetError
from ruledsl.analysis.difference import swing_words
from ruledsl.analysis.grids import Grid
from ruledsl.space.surveys import RAISE_THE_LIMIT, coverage_words
from ruledsl.values.text import label
from ruledsl.web.jobs import Draft, Problem, loaded
from ruledsl.web.parts import Notice, plain_table
from ruledsl.web.steps import Played
from ruledsl.web.workers import Lane

_MOST_SHOTS = 8


class Findings(NamedTuple):
    grids: tuple[Grid, ...]
    notes: tuple[str, ...]


class Reports:
    def __init__(self) -> None:
        self._played: Played | None = None
        self._saved_text = ""
        with html.section(**{"aria-label": "The whole ruleset"}).classes("card reports") as self._card:
            self._balance = _Report("Balance: which is best where")
            self._changes = _Report("What has changed since I saved")
        self.follow(None)

    def follow(self, played: Played | None) -> None:
        self._played = played
        self._card.set_visibility(played is not None)
        if played:
            self._balance.ask(partial(_balance, played.draft, played.form.action, _held_fixed(played.form)))
            self._changes.ask(partial(_changes, played.draft, self._saved_text))

    def compare_with(self, saved_text: str) -> None:
        self._saved_text = saved_text
        self.follow(self._played)


class _Report:
    def __init__(self, title: str) -> None:
        self._job: partial[Findings | Problem] | None = None
        with ui.expansion(title, on_value_change=self._start).props("dense") as self._box:
            html.span("Working…").classes("working")
            self._notice = Notice()
            self._body = html.div().classes("result")
        self._lane: Lane[Findings | Problem] = Lane(self._box, self._show, delay=0.1, is_slow=True)

    def ask(self, job: partial[Findings | Problem]) -> None:
        before, self._job = self._job, job
        if before is None or before.args != job.args:
            self._start()

    def _start(self) -> None:
        if self._job and self._box.value:
            self._lane.submit(self._job)
        else:
            self._lane.drop()

    def _show(self, findings: Findings | Problem) -> None:
        self._notice.show(findings if isinstance(findings, Problem) else None)
        with self._body.clear():
            if isinstance(findings, Findings):
                for grid in findings.grids:
                    html.div(grid.title).classes("for-shot")
                    plain_table(grid)
                for note in findings.notes:
                    html.div(note.replace(RAISE_THE_LIMIT, "")).classes("help")


def _held_fixed(form: Form) -> dict[str, str]:
    """What the form gives, but for the gun, all that belongs to one, and the first distance."""
    shared = [each for each in form.fields if each.info.kind != "state" and not each.holder]
    distance = next((each.info.name for each in shared if each.info.units), "")
    return {
        each.info.name: each.value for each in shared if each.value and each.info.name not in (form.holder, distance)
    }


def _balance(draft: Draft, action: str, request: dict[str, str]) -> Findings | Problem:
    report = ruledsl.balance(loaded(draft), action, request)
    return Findings((*report.grids(),), (*report.notes(),))


def _changes(draft: Draft, saved_text: str) -> Findings | Problem:
    if saved_text == draft.text:
        return Findings((), ("Nothing: the text is as it was saved.",))
    try:
        saved = ruledsl.loads(saved_text, name=draft.name, path=draft.path)
    except RulesetError:
        return Problem("saved", "The saved text has mistakes, so it has no odds to compare.", severity="warning")
    diff = ruledsl.diff(saved, loaded(draft))
    shots: dict[str, list[str]] = {}
    for swing in diff.swings:
        given = (f"{name.replace('_', ' ')} {text}" for name, text in swing.request.items())
        shots.setdefault(", ".join([label(swing.action), *given]), []).append(swing_words(swing))
    grids = [
        Grid("Rules that changed", (), tuple((each.words,) for each in diff.changes)),
        Grid(
            "Shots that move most", (), tuple((shot, "; ".join(moves)) for shot, moves in shots.items())[:_MOST_SHOTS]
        ),
    ]
    notes = [] if shots else ["No odds move." if diff.complete else "No shot that was searched moves."]
    notes += [f"Only one of them has {each}." for each in diff.unmatched]
    return Findings(tuple(grid for grid in grids if grid.rows), (*notes, *coverage_words(diff.coverage)))
