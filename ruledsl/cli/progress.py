"""A progress bar that appears only on a terminal, and only once the work has proved to be long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from threading import Timer
from typing import Any

PATIENCE = 0.5


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    """It has a clock too, since one step of the work can be most of it."""
    if not sys.stderr.isatty():
        yield None
        return
    counts: dict[str, Any] = {"total": None}
    bars: list[Any] = []

    def show() -> None:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

        columns = "Working out the odds", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
        bar = stack.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
        bars.append((bar, bar.add_task("", **counts)))

    def advance(done: int, total: int) -> None:
        counts.update(completed=done, total=total)
        for bar, task in bars:
            bar.update(task, **counts)

    with ExitStack() as stack:
        timer = Timer(PATIENCE, show)
        timer.start()
        try:
            yield advance
        finally:
            timer.cancel()
            timer.join()
