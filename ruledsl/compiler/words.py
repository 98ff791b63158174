"""The operations on quoted text: filling in its braces, and refusing with it."""

import re
from itertools import accumulate
from typing import NoReturn

from ruledsl.diagnostics import Refused
from ruledsl.limits import Limits
from ruledsl.terms import kinds as t
from ruledsl.terms.bounds import NO_VALUE
from ruledsl.terms.operations import Operation, ThresholdRule, always
from ruledsl.values.types import ListType, Value, item_type

_PLURAL = re.compile(r"(?<=\w)\((e?s)\)")


def filling(term: t.Text) -> Operation:
    def fill(limits: Limits, *values: Value) -> str:
        text = term.pieces[0]
        for hole, value, piece in zip(term.holes, values, term.pieces[1:], strict=True):
            kind = hole.type
            if isinstance(kind, ListType):  # Item by item, so that a long list of long texts is never joined.
                for letters in accumulate(map(len, map(kind.item.show, value))):
                    limits.require("text_letters", letters)
            if kind.kind == "number" and "s)" in piece:
                piece = _PLURAL.sub("" if value == 1 else r"\1", piece)
            text += (kind.say(value) if item_type(kind).kind == "distance" else kind.show(value)) + piece
            limits.require("text_letters", len(text))
        return text

    return Operation("text", fill, is_safe=always, needs_limits=True, made_for=term, thresholds=ThresholdRule.IGNORES)


def _refuse(message: str) -> NoReturn:
    raise Refused("refused", message)


REFUSE = Operation("refuse", _refuse, bounds=lambda _: NO_VALUE)
