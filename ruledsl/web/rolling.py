"""The roll, its explanation, and the log of the last rolls."""

from collections.abc import Awaitable, Callable
from functools import partial
from random import randrange

from nicegui import html, ui
from nicegui.events import GenericEventArguments

from ruledsl import DiceNeeded, LogEntry, Scene
from ruledsl.values.text import label
from ruledsl.web import steps
from ruledsl.web.jobs import Draft, Problem
from ruledsl.web.parts import Notice, button, set_props, shot_name, text_field
from ruledsl.web.stage import Stage
from ruledsl.web.steps import Played
from ruledsl.web.workers import Lane


class Rolling:
    """`catch_up` waits for the newest text to be checked. `obstacle` gives the form's own reason not to roll."""

    def __init__(
        self, stage: Stage, catch_up: Callable[[], Awaitable[None]], obstacle: Callable[[], Awaitable[Problem | None]]
    ) -> None:
        self._stage = stage
        self._catch_up = catch_up
        self._obstacle = obstacle
        self._played: Played | None = None
        self._sample: LogEntry | Problem | None = None
        self._sampled: Draft | None = None
        self._sample_seed = randrange(1_000_000)  # One for the visit, so that typing does not throw new dice.
        self._answers: tuple[str, ...] = ()  # The real dice so far, of a roll that needs more.
        self._chore = ""  # The action that they are for, if it is not the one in hand.
        self._rolled_at: object = None
        self._is_answering = False
        self._last_was_answer = False
        with html.section(**{"aria-label": "Roll"}).classes("card roll"):
            with html.div().classes("heading"):
                self._shot = ui.label().classes("shot")
                self._undo = button("Undo", "undo", partial(stage.start, Scene.undo)).classes("small")
            with html.div().classes("bar"):
                roll = button("Roll", "casino", None, main=True).props('title="Ctrl+Enter"')
                roll.on("click", self._click, ["detail"])
                self._dice = text_field("Your own dice", "", lambda _: None)
                self._dice.on("keydown.enter.exact", self._enter, [])
                with html.div().classes("asking").props("role=status") as self._asking:
                    self._question = ui.label()
                    button("Cancel", None, partial(self._ask, None)).classes("small")
                self._chores = html.div().classes("chores")
                self.state_place = html.div().classes("state")
            self.notice = Notice()
            self._latest = html.div(**{"aria-live": "polite"}).classes("latest result")
            with html.details().classes("log") as self._earlier:
                html.summary("Earlier rolls")
                self._entries = html.div()
        for part in (self._undo, self._asking, self._earlier):
            part.set_visibility(False)
        # Explaining a roll of a new text takes longer than its messages and its odds together, so they go first.
        self._samples: Lane[LogEntry] = Lane(self._latest, self._show_sample, delay=0.1)

    def follow(self, played: Played) -> None:
        before, self._played = self._played, played
        self._shot.set_text(shot_name(played.form))
        if self._rolled_at != self._stage.moment:
            self.notice.show(None)
            self._ask(None)  # The dice so far were for another shot.
        elif not self._answers:
            self._ask(None)
        chores = [name for name in played.form.chores if name != played.form.action]
        if not before or (before.form.chores, before.form.action) != (played.form.chores, played.form.action):
            with self._chores.clear():
                for name in chores:
                    button(label(name), None, None).on("click", partial(self._click, chore=name), ["detail"])
        if not before or (before.log, before.form.shooters) != (played.log, played.form.shooters):
            self._show_log(played.log)
        if not played.log and self._sampled != played.draft:
            self._sampled = played.draft
            self._samples.submit(partial(steps.sample, played.draft, played.saved, self._sample_seed))

    def drop_sample(self) -> None:
        self._sampled = None
        self._samples.drop()
        self._show_sample(None)

    def _show_sample(self, entry: LogEntry | Problem | None) -> None:
        if entry == self._sample or (self._played and self._played.log):
            return
        self._sample = entry
        self._latest.clear()
        if isinstance(entry, LogEntry):
            self._show_latest(entry, "A sample, which spent nothing")

    async def _click(self, event: GenericEventArguments, chore: str = "") -> None:
        """The second half of a double click must not follow real dice with random ones, nor do a chore again."""
        if not (event.args["detail"] > 1 and (chore or self._last_was_answer)):
            await self._roll(chore)

    async def _enter(self) -> None:
        if (self._dice.value or "").strip():
            await self.roll()

    async def roll(self) -> None:
        await self._roll("")

    async def _roll(self, chore: str) -> None:
        if chore and chore != self._chore:
            self._ask(None)
        self._chore = chore or (self._chore if self._answers else "")
        typed = (self._dice.value or "").strip()
        if self._is_answering or (self._answers and not typed):
            return
        answers = (*self._answers, typed) if typed else ()
        self._is_answering = self._last_was_answer = bool(typed)
        try:
            step = partial(steps.do_chore, self._chore, answers) if self._chore else partial(steps.roll, answers)
            outcome = await self._obstacle() or await self._stage.take(step, self._catch_up)
        finally:
            self._is_answering = False
        self._rolled_at = self._stage.moment
        self.notice.show(outcome if isinstance(outcome, Problem) else None)
        if typed and not isinstance(outcome, Problem):
            self._ask(outcome, answers)
            if typed == (self._dice.value or "").strip():  # Dice from the table are good for one roll.
                self._dice.value = ""

    def _ask(self, needed: DiceNeeded | None, answers: tuple[str, ...] = ()) -> None:
        self._answers = answers if needed else ()
        self._asking.set_visibility(needed is not None)
        self._question.set_text(f"Now throw {needed}" if needed else "")
        first = self._played and self._played.first_dice
        sample = label(needed.hint) if needed else f"{first.dice}: {first.hint}" if first else "None needed yet"
        set_props(self._dice, {"placeholder": sample})

    def _show_log(self, log: tuple[LogEntry, ...]) -> None:
        self._undo.set_visibility(bool(log))
        self._earlier.set_visibility(len(log) > 1)
        self._sample = None
        self._latest.clear()
        if log:
            self._show_latest(log[0])
        with self._entries.clear():
            for entry in log[1:]:
                with html.details():
                    html.summary(str(self._named(entry)))
                    self._explain(entry)

    def _named(self, entry: LogEntry) -> LogEntry:
        is_alone = self._played and self._played.form.shooters == (entry.shooter,)
        return entry._replace(shooter="") if is_alone and entry.action else entry

    def _show_latest(self, entry: LogEntry, remark: str = "") -> None:
        with self._latest.clear():
            html.div(" · ".join(filter(None, [remark, self._named(entry).who]))).classes("help caption")
            html.div(entry.headline).classes("headline")
            self._explain(entry)

    def _explain(self, entry: LogEntry) -> None:
        if entry.action:
            _table(entry)
            html.div(entry.given).classes("help")


def _table(entry: LogEntry) -> None:
    with html.div().classes("explanation"):
        for name, reasons, result in entry.rows:
            if name:
                html.div(name.strip()).classes("label")
            if reasons is None:
                html.div(result).classes("sentence" if name else "sentence whole")
            else:
                html.div(", ".join(reasons)).classes("reasons" if name else "reasons whole")
                html.div(result).classes("outcome")
