"""A small language for tabletop gun rules: one file gives the roll, its explanation and the exact odds.

>>> rules = ruledsl.load("fudge-factor")
>>> print(rules.attack(weapon="UZI", range="15 m", mode="auto", seed=7).explain())
>>> rules.odds(weapon="UZI", range="15 m", mode="auto")["damage"].mean
"""

from ruledsl.api.distribution import Distribution
from ruledsl.api.examples import ExampleReport, ExampleResult, run_examples
from ruledsl.api.info import ActionInfo, InputInfo, TableInfo
from ruledsl.api.loading import bundled, load, loads
from ruledsl.api.odds import Odds
from ruledsl.api.result import Prepared, Result
from ruledsl.api.ruleset import Ruleset
from ruledsl.api.validation import check, check_text, review
from ruledsl.diagnostics import Diagnostic, LimitError, NotGiven, Refused, RuleError, RulesetError
from ruledsl.explain.tree import Explanation
from ruledsl.limits import Limits
from ruledsl.values.units import Distance
from ruledsl.version import VERSION as __version__

__all__ = [
    "ActionInfo",
    "Diagnostic",
    "Distance",
    "Distribution",
    "ExampleReport",
    "ExampleResult",
    "Explanation",
    "InputInfo",
    "LimitError",
    "Limits",
    "NotGiven",
    "Odds",
    "Prepared",
    "Refused",
    "Result",
    "RuleError",
    "Ruleset",
    "RulesetError",
    "TableInfo",
    "__version__",
    "bundled",
    "check",
    "check_text",
    "load",
    "loads",
    "review",
    "run_examples",
]
