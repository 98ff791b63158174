"""Regular expressions that are compiled when first used. A short command never needs most of them."""

import re
from typing import cast


class _Uncompiled:
    def __init__(self, text: str, flags: int) -> None:
        self._written = text, flags

    def __getattr__(self, name: str) -> object:
        found: object = getattr(re.compile(*self._written), name)
        setattr(self, name, found)
        return found


def regex(text: str, flags: int = 0) -> re.Pattern[str]:
    """Stands in for `re.compile` at the top of a module."""
    return cast("re.Pattern[str]", _Uncompiled(text, flags))
