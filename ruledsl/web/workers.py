"""Runs jobs in other processes. A thread would slow the page down, and could not be stopped."""

import asyncio
import logging
from collections.abc import Callable
from functools import cache
from typing import Any, Generic, TypeVar

from anyio import BrokenWorkerProcess, CapacityLimiter, to_process
from nicegui import background_tasks, ui

from ruledsl.web.jobs import Problem, attempt

T = TypeVar("T")

# How long a job may go on once nobody wants its answer. Most end sooner, and a new process takes about as long.
_PATIENCE = 0.5


@cache
def _limiter() -> CapacityLimiter:
    """The usual limit is one process for each core, under which slow odds could keep a roll waiting."""
    return CapacityLimiter(16)


async def in_worker(job: Callable[[], T]) -> T | Problem:
    try:
        return await to_process.run_sync(attempt, job, cancellable=True, limiter=_limiter())
    except BrokenWorkerProcess:
        return Problem("stopped", "the work was stopped from outside, perhaps for lack of memory", "try again")
    except Exception:  # Otherwise the page would go on showing an old result as if it were fresh.
        logging.getLogger(__name__).exception("A job failed")
        return Problem("fault", "ruledsl itself failed here", "the terminal has the details, for a bug report")


class Lane(Generic[T]):
    """Does one job at a time and shows only the answer to the newest, so that work never piles up behind typing.

    `place` is marked as busy until that answer is shown. A `delay` lets other lanes go first.
    """

    def __init__(self, place: ui.element, show: Callable[[T | Problem], None], delay: float = 0) -> None:
        self._delay = delay
        self._place = place
        self._show = show
        self._waiting: Callable[[], T] | None = None
        self._task: asyncio.Task[Any] | None = None
        place.client.on_delete(self.drop)

    def submit(self, job: Callable[[], T]) -> None:
        self._waiting = job
        self._place.props["aria-busy"] = "true"
        if self._task is None or self._task.done():
            self._task = background_tasks.create(self._work())

    def drop(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = self._waiting = None
        self._place.props["aria-busy"] = "false"

    async def _work(self) -> None:
        while self._waiting:
            await asyncio.sleep(self._delay)
            job, self._waiting = self._waiting, None
            running = asyncio.create_task(in_worker(job))
            try:
                while not (running.done() or self._waiting):
                    await asyncio.wait([running], timeout=_PATIENCE)
            finally:
                running.cancel()
            if not self._waiting:
                self._place.props["aria-busy"] = "false"
                with self._place:
                    self._show(running.result())
