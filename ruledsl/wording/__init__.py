"""The one wording of terms, for people who will never see the file.

    words = Wording()
    words.say(term)               "range ÷ gun’s increment, rounded down"
    words.test(term, holds=False) "total is less than defense"
    words.signed(term)            "+2", or "+ skill"
    words.text(term)              quoted text, with its formulas as blanks: "hit by [margin]"
    words.meaning(binding)        the author's own sentence for a definition, or else its formula
    words.ending(ladder)          "−1 for each further 10 m, or part of it"

Each gives a string. `spaced`, `capital`, `plural` and `joined` word names and lists.
"""

from ruledsl.wording.phrases import capital, joined, plural, spaced
from ruledsl.wording.terms import Wording

__all__ = ["Wording", "capital", "joined", "plural", "spaced"]
