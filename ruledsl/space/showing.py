"""Gives a finding the request that shows it, ready to paste."""

import re
import shlex
from collections.abc import Callable
from typing import TypeVar

from ruledsl.api.action import Action
from ruledsl.diagnostics import RuleError
from ruledsl.engine.sources import DiceSource
from ruledsl.odds.witness import throws
from ruledsl.space.spaces import Request

T = TypeVar("T")


def _quoted(text: str) -> str:
    """Double quotes suit every shell, unless the text has something that they do not protect."""
    if re.fullmatch(r"[\w.,/+:@%-]+", text):
        return text
    return shlex.quote(text) if re.search(r'["$`\\!]', text) else f'"{text}"'


def request_words(request: Request) -> str:
    return " ".join(f"{name}={_quoted(text)}" for name, text in request.items())


def command(action: Action, request: Request, dice: tuple[str, ...] | None = None, odds_of: str = "") -> str:
    layer, name = action.model.merged.layers[-1], action.scope.name
    ruleset = _quoted(re.sub(r".*[/\\]|\.rules$", "", layer.source.name) if layer.bundled else layer.source.name)
    if odds_of:
        words = ["odds", ruleset, name * (name != "attack"), request_words(request), "--of", _quoted(odds_of)]
    else:
        words = ["attack", ruleset] if name == "attack" else ["run", ruleset, name]
        words += [request_words(request), f"--dice {','.join(dice)}" if dice else ""]
    return "ruledsl " + " ".join(filter(None, words))


def dice_that_show(action: Action, shows: Callable[[DiceSource], T | None]) -> tuple[T | None, tuple[str, ...] | None]:
    """What `shows` finds in the first roll that it finds anything in, and that roll's dice, if it has any."""
    for source in throws(action.limits):
        try:
            if (found := shows(source)) is not None:
                return found, tuple(source.faces_thrown()) or None
        except RuleError:
            continue
    return None, None
