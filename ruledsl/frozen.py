"""Declares the many kinds of syntax node and of term, cheaply enough to do it at every start."""

from dataclasses import dataclass, field
from typing import TypeVar, dataclass_transform

T = TypeVar("T")


@dataclass_transform(eq_default=False, frozen_default=True, field_specifiers=(field,))
def frozen(kind: type[T]) -> type[T]:
    """A dataclass whose objects are told apart by identity. It is mypy that keeps them from being changed.

    Python's own guard, and a docstring made up from the fields, would each cost more than the rest of the class.
    """
    kind.__doc__ = kind.__doc__ or kind.__name__
    return dataclass(eq=False, repr=False)(kind)
