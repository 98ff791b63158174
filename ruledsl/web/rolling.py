"""The roll, its explanation, and the log of the last rolls."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from nicegui import html

from ruledsl import Explanation
from ruledsl.values.text import label
from ruledsl.web import jobs
from ruledsl.web.jobs import Draft, Problem, Request, Roll
from ruledsl.web.parts import Notice, button, text_field
from ruledsl.web.workers import in_worker

_LOGGED = 10


class SetUp(NamedTuple):
    """What to roll. `carry` takes the state that the roll leaves."""

    draft: Draft
    request: Request
    carry: Callable[[dict[str, str]], None]


class Rolling:
    """`log` has the newest roll first."""

    def __init__(self, log: list[Roll], set_up: Callable[[], Awaitable[SetUp | None]]) -> None:
        self._log = log
        self._set_up = set_up
        self._turn = asyncio.Lock()
        with html.section(**{"aria-label": "Roll"}).classes("card roll"):
            with html.div().classes("bar"):
                button("Roll", "casino", self.roll, main=True).props('title="Ctrl+Enter"')
                self._dice = text_field("Your own dice", "", lambda _: None, "A value for each die")
                self._dice.on("keydown.enter.exact", self.roll, [])
                self.state_place = html.div().classes("state")
            self._notice = Notice()
            self._latest = html.div(**{"aria-live": "polite"}).classes("latest result")
            with html.details().classes("log") as self._earlier:
                html.summary("Earlier rolls")
                self._entries = html.div()
        self._earlier.set_visibility(False)
        for earlier in log[:0:-1]:
            self._add_to_log(earlier)
        if log:
            self._show(log[0])

    async def sample(self, draft: Draft, request: Request) -> None:
        """Something to look at on a first visit. It is not logged, and it changes no state."""
        async with self._turn:
            roll = await in_worker(partial(jobs.roll, draft, request, ""))
            if not self._log and isinstance(roll, Roll):
                self._show(roll, "A sample, which spent nothing")

    async def roll(self) -> None:
        dice = self._dice.value or ""
        async with self._turn:  # Each roll starts from the state that the one before it left.
            if not (set_up := await self._set_up()):
                return
            roll = await in_worker(partial(jobs.roll, set_up.draft, set_up.request, dice))
            if isinstance(roll, Problem):
                self._notice.show(roll)
                return
            if self._log:
                self._add_to_log(self._log[0])
            self._log[:] = [roll, *self._log[:_LOGGED]]
            self._show(roll)
            set_up.carry(roll.state)
            if dice and dice == self._dice.value:  # Dice from the table are good for one roll.
                self._dice.value = ""

    def forget_problem(self) -> None:
        self._notice.show(None)

    def _show(self, roll: Roll, remark: str = "") -> None:
        self.forget_problem()
        with self._latest.clear():
            html.div(roll.explanation.headline).classes("headline")
            _explain(roll, remark)

    def _add_to_log(self, roll: Roll) -> None:
        with self._entries, html.details() as entry:
            html.summary(roll.explanation.headline)
            _explain(roll)
        entry.move(target_index=0)
        for old in [*self._entries][_LOGGED:]:
            old.delete()
        self._earlier.set_visibility(True)


def _explain(roll: Roll, remark: str = "") -> None:
    _table(roll.explanation)
    action, values, extra = roll.request
    given = ", ".join(filter(None, [*(f"{name.replace('_', ' ')} {value}" for name, value in values.items()), extra]))
    dice = "your dice" if roll.explanation.seed is None else f"seed {roll.explanation.seed}"
    html.div(" · ".join(filter(None, [remark, label(action), given, dice]))).classes("help")


def _table(explanation: Explanation) -> None:
    with html.div().classes("explanation"):
        for name, reasons, result in explanation.rows():
            if name:
                html.div(name.strip()).classes("label")
            if reasons is None:
                html.div(result).classes("sentence" if name else "sentence whole")
            else:
                html.div(", ".join(reasons)).classes("reasons" if name else "reasons whole")
                html.div(result).classes("outcome")
