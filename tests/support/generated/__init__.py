"""Random rulesets that have no mistakes and use the whole language, each with some questions to ask of it.

vocabulary.py has what they can say, so a new function or operator is one more line there. formulas.py puts formulas
together from it, and rulesets.py lines and blocks.
"""

from generated.rulesets import Case, RulesetWriter

__all__ = ["Case", "generated_case", "generated_ruleset"]


def generated_case(seed):
    return RulesetWriter(seed).case()


def generated_ruleset(seed):
    """Just the text of a ruleset that seldom fails. It has an `attack`, an input `bonus` and an output `total`."""
    return RulesetWriter(seed, is_tame=True).case().texts[0]
