"""The odds panel: what is asked, and the shots that are pinned beside the one in hand."""

import json
from functools import partial
from typing import Any

from attrs import define, field
from nicegui import html, ui

from ruledsl import Field, RuleError
from ruledsl.scene.records import read_records
from ruledsl.values.text import label
from ruledsl.web.answers import AnswerView
from ruledsl.web.jobs import Draft, Outline, Problem
from ruledsl.web.parts import Notice, button, list_field, set_props, text_field
from ruledsl.web.questions import Answer, Question, ask
from ruledsl.web.steps import Played, SavedScene
from ruledsl.web.storage import Stored
from ruledsl.web.workers import Lane

_MOST_PINS = 6


@define
class Settings:
    """What a tab keeps when it is reloaded."""

    question: Question = field(factory=Question)


class OddsPanel:
    def __init__(self, settings: Settings, pins: Stored) -> None:
        self._settings = settings
        self._stored_pins = pins
        self._subject: Played | None = None
        self._asked: tuple[Draft, SavedScene, Question] | None = None
        self._is_inherited = False
        self._sample = ""
        question = settings.question = settings.question._replace(pins=_readable(pins.value))
        self._pin_names = dict.fromkeys(question.pins, "Pinned shot")
        with html.section(**{"aria-label": "Odds"}).classes("card odds") as self._card:
            with html.div().classes("heading"):
                html.h2("Exact odds")
                html.span("Working…").classes("working")
                self._compare = ui.checkbox(value=question.compare).props("dense").set_visibility(False)
                self._compare.on_value_change(lambda event: self._change(compare=event.value))
                self._pin_button = button("Pin this shot", "push_pin", self._pin).classes("small")
                self._pin_button.props["title"] = "Keep it on the chart, beside the next one"
            self._pins = html.div().classes("pins")
            with html.div().classes("question"):
                options = {"": "Nothing", question.across: label(question.across) or "Nothing"}
                self._across = list_field("Sweep over", options, question.across, self._sweep)
                self._span = text_field("Values", question.span, lambda span: self._change(span=span))
                self._formula = text_field("Odds of", question.formula, lambda text: self._change(formula=text))
                self._rounds = text_field("Rounds", question.rounds, lambda text: self._change(rounds=text), "1")
                self._until = text_field("Fight until", question.until, lambda text: self._change(until=text))
                self._help = ui.label().classes("help")
            self._rounds.classes("short")
            for box in (self._formula, self._until):
                box.classes("formula").props["aria-describedby"] = self._help.html_id
            self._notice = Notice()
            self._view = AnswerView()
        self._lane: Lane[Answer | Problem] = Lane(self._card, self._show)
        self._draw_pins()

    def follow(self, outline: Outline, played: Played | None) -> None:
        """With nothing `played`, the ruleset has no action."""
        before, self._subject = self._subject, played
        self._card.set_visibility(played is not None)
        if played is None:
            self._asked = None
            self._lane.drop()
            return
        form = played.form
        if before and before.form.action != form.action:
            self._view.show(Answer())
            self._asked, self._sample = None, ""
        self._is_inherited = form.action in outline.inherited
        self._compare.set_text(f"Against {outline.parent}")
        options = {"": "Nothing"} | {each.info.name: each.label for each in form.fields}
        if options != self._across.options:
            self._across.set_options(options, value=self._across.value if self._across.value in options else "")
        self._change()

    async def follow_edit(self, draft: Draft) -> None:
        """An edit seldom changes the shot in hand, so its odds go before the form is worked out again."""
        if self._subject:
            self._subject = self._subject._replace(draft=draft)
            self._change()
            await self._lane.head_start()

    def _sweep(self, across: str) -> None:
        self._span.value = ""
        self._change(across=across)

    def _change(self, **changes: Any) -> None:
        question = self._settings.question = self._settings.question._replace(**changes)
        self._span.set_visibility(bool(question.across))
        for box in (self._formula, self._rounds):
            box.set_visibility(not question.until.strip())
        self._compare.set_visibility(self._is_inherited and not question.pins)
        self._pin_button.set_enabled(len(question.pins) < _MOST_PINS)
        if self._subject:
            self._offer_samples(self._subject)
            if (asked := (self._subject.draft, self._subject.saved, question)) != self._asked:
                self._asked = asked
                self._lane.submit(partial(ask, *asked))

    def _offer_samples(self, subject: Played) -> None:
        swept = (each for each in subject.form.fields if each.info.name == self._settings.question.across)
        set_props(self._span, {"placeholder": next(map(_sample_span, swept), "")})
        for box in (self._formula, self._until):
            set_props(box, {"placeholder": self._sample})
        names = ", ".join(subject.outputs)
        self._help.set_text(f"A formula can use {names}, with >=, =, and, or. Over several rounds they are totals.")

    # ---- Pins ----

    def _pin(self) -> None:
        if self._subject:
            pin = json.dumps(self._subject.saved | {"log": []})
            self._pin_names.setdefault(pin, self._subject.form.holding or label(self._subject.form.action))
            self._keep_pins()

    def _unpin(self, pin: str) -> None:
        self._pin_names.pop(pin, None)
        self._keep_pins()

    def _keep_pins(self) -> None:
        self._stored_pins.keep([*self._pin_names])
        self._draw_pins()
        self._change(pins=(*self._pin_names,))

    def _draw_pins(self) -> None:
        with self._pins.clear():
            for pin, name in self._pin_names.items():
                with html.span().classes("pin"):
                    html.span(name)
                    html.button("×").on("click", partial(self._unpin, pin)).props["aria-label"] = f"Unpin {name}"

    # ---- Answers ----

    def _show(self, answer: Answer | Problem) -> None:
        if isinstance(answer, Problem):
            self._asked = None  # It may go better the next time.
            stale = ("Stale: below are the last odds that could be worked out.",) if self._view.answer.panels else ()
            self._notice.show(answer._replace(notes=(*answer.notes, *stale)))
            self._card.classes("stale")
            return
        self._notice.show(None)
        self._card.classes(remove="stale")
        self._view.show(answer)
        if (names := dict(zip(self._pin_names, answer.pins, strict=True))) != self._pin_names:
            self._pin_names = names
            self._draw_pins()
        self._sample = answer.sample or self._sample
        if self._subject:
            self._offer_samples(self._subject)


def _readable(stored: Any) -> tuple[str, ...]:
    try:
        return tuple(dict.fromkeys(pin for pin in stored if read_records(json.loads(pin))))
    except (RuleError, TypeError, ValueError):
        return ()


def _sample_span(swept: Field) -> str:
    if swept.choices:
        return f"All, or {', '.join([*swept.choices][:2])}"
    return f"like 5..80 {swept.info.unit}" if swept.info.unit else "like 1..9"
