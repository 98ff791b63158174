"""A slow, plain interpreter of docs/language.md, which lists every throw of the dice.

It shares only the parser with ruledsl, and expects a ruleset that has no mistakes. To extend it, add a value to
values.py, a function to functions.py, a kind of formula to formulas.py, a block to blocks.py or a line to actions.py.

It knows a value's type only by looking at the value, which leaves three things out: `x and list` (put the list first),
the sum of an empty list of distances, and quoted text as a row or level in a branch.
"""

from reference.ruleset import Ruleset
from reference.throws import Throw, TooManyThrows, every_throw, one_throw, over_rounds
from reference.values import Failure

__all__ = ["Failure", "Ruleset", "Throw", "TooManyThrows", "every_throw", "one_throw", "over_rounds"]
