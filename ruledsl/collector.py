"""Python's collector of cyclic garbage. Only a process of ruledsl's own may tune it, so no library call does."""

import gc


def collect_seldom() -> None:
    """Loading keeps nearly all that it makes, so the usual search after every 700 new objects is wasted time.

    A short command now never collects, and a long one still does before its garbage can pile up.
    """
    gc.set_threshold(200_000)
