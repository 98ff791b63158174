"""A progress bar that appears only on a terminal, and only once the work has proved to be long."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import Any

PATIENCE = 0.5


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    start = monotonic()
    bars: list[Any] = []

    def advance(done: int, total: int) -> None:
        if not bars and monotonic() - start >= PATIENCE:
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            bars.append((bar, bar.add_task("Working out the odds", total=total)))
        for bar, task in bars:
            bar.update(task, completed=done)

    with ExitStack() as stack:
        yield advance if sys.stderr.isatty() else None
