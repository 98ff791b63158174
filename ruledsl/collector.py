"""Python's collector of cyclic garbage, which makes building a big tree cost more than in step with its size."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that keeps nearly all that it makes. Only whoever stopped the collector starts it again."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
