"""Keeps a little JSON in the browser, so that it outlasts the server."""

import json
from typing import Any, Self

from nicegui import ui

# The tab's own copy comes first. The shared one outlives the tab.
_FETCH = "sessionStorage.getItem({0}) ?? localStorage.getItem({0})"
_STORE = "for (const storage of [sessionStorage, localStorage]) try {{ storage.setItem({0}, {1}); }} catch {{}}"


class Stored:
    """`value` is what was there when the page opened, or None."""

    def __init__(self, key: str, value: Any) -> None:
        self.value = value
        self._key = key
        self._client = ui.context.client

    @classmethod
    async def fetch(cls, key: str) -> Self:
        try:
            return cls(key, json.loads(await ui.run_javascript(_FETCH.format(json.dumps(key)), timeout=30)))
        except (TypeError, ValueError):
            return cls(key, None)

    def keep(self, value: object) -> None:
        if not self._client.is_deleted:
            self._client.run_javascript(_STORE.format(json.dumps(self._key), json.dumps(json.dumps(value))))
