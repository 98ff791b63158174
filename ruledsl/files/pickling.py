"""Pickles what the checker makes. The language's own constants, such as its operations and types, go by name.

So they come back as the very same objects, and the functions in them need no pickling.
"""

import pickle
import sys
from collections.abc import Iterator
from functools import reduce
from importlib import import_module
from io import BytesIO
from operator import getitem
from typing import Any

_LANGUAGE = "ruledsl.values.", "ruledsl.terms.", "ruledsl.functions."
_Place = tuple[Any, ...]  # A module, a name in it, and the keys that lead on from that.


def _constant(module: str, *keys: Any) -> object:
    return reduce(getitem, keys, vars(import_module(module)))


def _places(value: object, place: _Place) -> Iterator[tuple[int, _Place]]:
    yield id(value), place
    for key, part in value.items() if type(value) is dict else enumerate(value) if isinstance(value, tuple) else ():
        if isinstance(key, str | int) and key != "__builtins__":
            yield from _places(part, (*place, key))


class _Pickler(pickle.Pickler):
    def __init__(self, file: BytesIO) -> None:
        super().__init__(file)
        modules = [(name, vars(module)) for name, module in sorted(sys.modules.items()) if name.startswith(_LANGUAGE)]
        self._places = dict(found for name, names in modules for found in _places(names, (name,)))

    def reducer_override(self, part: object) -> Any:
        place = None if isinstance(part, type) else self._places.get(id(part))
        if place:
            return _constant, place
        # A named tuple's own way back is through Python code, and every node has a span.
        return (tuple.__new__, (type(part), (*part,))) if isinstance(part, tuple) else NotImplemented


def pickled(model: object) -> bytes:
    file = BytesIO()
    _Pickler(file).dump(model)
    return file.getvalue()
