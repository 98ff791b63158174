"""Tells a slip of the fingers from another word."""

from itertools import takewhile


def _shared(a: str, b: str) -> int:
    return sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(a, b, strict=False)))


def is_slip(typed: str, meant: str) -> bool:
    """Whether the two differ only in case, or by one letter added, dropped, changed or swapped with the next."""
    a, b = typed.lower(), meant.lower()
    if abs(len(a) - len(b)) > 1 or typed == meant:
        return False
    start = _shared(a, b)
    a, b = a[start:], b[start:]
    end = _shared(a[::-1], b[::-1])
    a, b = a[: len(a) - end], b[: len(b) - end]
    return max(len(a), len(b)) <= 1 or (len(a) == 2 and a == b[::-1])
