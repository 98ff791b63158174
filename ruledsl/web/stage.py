"""Keeps the page's scene. Each step on it is taken in a worker, which has the rules, and in the order it was asked."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from nicegui import background_tasks, ui

from ruledsl.web import steps
from ruledsl.web.jobs import Draft, Problem
from ruledsl.web.steps import Played, SavedScene, Step
from ruledsl.web.storage import Stored
from ruledsl.web.workers import in_worker

First = Callable[[], Awaitable[None]] | None

# The socket takes 1 MB at a time, and drafts need the browser's storage more.
_LARGEST_STORED = 300_000


class Stage:
    """`draft` is the last text that had no mistakes. `show` is called whenever no more steps are waiting."""

    def __init__(self, stored: Stored, show: Callable[[Played | Problem], None]) -> None:
        self.draft: Draft | None = None
        self._stored = stored
        self._saved: SavedScene | None = stored.value
        self._show = show
        self._client = ui.context.client
        self._turn = asyncio.Lock()
        self._waiting = 0

    @property
    def moment(self) -> object:
        """Equal for as long as neither the text nor the scene changes."""
        return self.draft and self.draft.text, self._saved

    def start(self, step: Step, then: Callable[[Any], None] = lambda _: None, first: First = None) -> None:
        async def run() -> None:
            then(await self.take(step, first))

        background_tasks.create(run())

    async def take(self, step: Step, first: First = None) -> Any:
        """What the step gives, or its `Problem`. Later steps wait for `first` too, so they cannot overtake this one."""
        self._waiting += 1
        try:
            async with self._turn:
                if first:
                    await first()
                if self.draft is None:
                    return None
                played = await in_worker(partial(steps.play, self.draft, self._saved, step))
                if isinstance(played, Played) and played.saved != self._saved:
                    self._saved = played.saved
                    self._store(played.saved)
        finally:
            self._waiting -= 1
        if not (self._waiting or self._client.is_deleted):
            with self._client:
                self._show(played)
        return played.outcome if isinstance(played, Played) else played

    def _store(self, saved: SavedScene) -> None:
        while len(json.dumps(saved)) > _LARGEST_STORED and saved["log"]:
            saved = saved | {"log": saved["log"][len(saved["log"]) // 2 + 1 :]}
        self._stored.keep(saved)
