"""Runs jobs in other processes. A thread would slow the page down, and could not be stopped.

Stopping a job ends its process, and a new one is slow to start. So slow jobs, which typing often stops, have a pool of
their own, and the processes that answer a keystroke stay warm.
"""

import asyncio
import json
import logging
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import Any, Generic, TypeVar

from anyio import BrokenWorkerProcess, CapacityLimiter, to_process
from anyio.from_thread import BlockingPortal, start_blocking_portal
from nicegui import app, background_tasks, ui

from ruledsl.web.jobs import Problem, attempt, attempt_then_tidy

T = TypeVar("T")

# How long a job may go on once nobody wants its answer. Most end sooner, and a new process takes about as long.
_PATIENCE = 0.5
_HEAD_START, _DRAWING = 0.1, 0.05


@cache
def _limiter(_: asyncio.AbstractEventLoop) -> CapacityLimiter:
    """The usual limit is one process for each core, under which slow odds could keep a roll waiting."""
    return CapacityLimiter(16)


@cache
def _slow_pool() -> BlockingPortal:
    """AnyIO keeps one pool of processes for each event loop, so this is a second loop."""
    stack = ExitStack()
    portal = stack.enter_context(start_blocking_portal())
    stack.callback(portal.call, portal.stop, True)  # Its jobs are stopped, not waited for.
    app.on_shutdown(stack.close)
    return portal


async def in_slow_worker(job: Callable[[], T]) -> T | Problem:
    return await asyncio.wrap_future(_slow_pool().start_task_soon(in_worker, job, attempt))


async def in_worker(job: Callable[[], T], how: Callable[..., T | Problem] = attempt_then_tidy) -> T | Problem:
    try:
        return await to_process.run_sync(how, job, cancellable=True, limiter=_limiter(asyncio.get_running_loop()))
    except BrokenWorkerProcess:
        return Problem("stopped", "the work was stopped from outside, perhaps for lack of memory", "try again")
    except Exception:  # Otherwise the page would go on showing an old result as if it were fresh.
        logging.getLogger(__name__).exception("A job failed")
        return Problem("fault", "ruledsl itself failed here", "the terminal has the details, for a bug report")


class Lane(Generic[T]):
    """Does one job at a time and shows only the answer to the newest, so that work never piles up behind typing.

    `place` is marked as busy until that answer is shown. A `delay` lets other lanes go first.
    """

    def __init__(
        self, place: ui.element, show: Callable[[T | Problem], None], delay: float = 0, is_slow: bool = False
    ) -> None:
        self._delay = delay
        self._run = in_slow_worker if is_slow else in_worker
        self._place = place
        self._show = show
        self._is_busy = False
        self._waiting: Callable[[], T] | None = None
        self._task: asyncio.Task[Any] | None = None
        place.client.on_delete(self.drop)

    def submit(self, job: Callable[[], T]) -> None:
        self._waiting = job
        self._mark(True)
        if self._task is None or self._task.done():
            self._task = background_tasks.create(self._work())

    async def head_start(self) -> None:
        """Waits for its answer, if that comes soon, and then leaves the processor to the browser that draws it."""
        if self._task:
            await asyncio.wait([self._task], timeout=_HEAD_START)
            await asyncio.sleep(_DRAWING)

    def drop(self) -> None:
        if self._task:
            self._task.cancel()
        self._task = self._waiting = None
        self._mark(False)

    def _mark(self, is_busy: bool) -> None:
        """Not as a prop, since the browser goes through the whole page whenever one of those changes."""
        if is_busy != self._is_busy and not self._place.client.is_deleted:
            self._is_busy = is_busy
            script = f"getHtmlElement({self._place.id})?.setAttribute('aria-busy', {json.dumps(is_busy)})"
            self._place.client.run_javascript(script)

    async def _work(self) -> None:
        while self._waiting:
            await asyncio.sleep(self._delay)
            job, self._waiting = self._waiting, None
            running = asyncio.create_task(self._run(job))
            try:
                while not (running.done() or self._waiting):
                    await asyncio.wait([running], timeout=_PATIENCE)
            finally:
                running.cancel()
            if not self._waiting:
                self._mark(False)
                with self._place:
                    self._show(running.result())
