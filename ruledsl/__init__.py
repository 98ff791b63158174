"""A small language for tabletop gun rules: one file gives the roll, its explanation and the exact odds.

>>> rules = ruledsl.load("fudge-factor")
>>> print(rules.attack(weapon="UZI", range="15 m", mode="auto", seed=7).explain())
>>> rules.odds(weapon="UZI", range="15 m", mode="auto")["damage"].mean
"""

from importlib import import_module

from ruledsl.version import VERSION as __version__

TYPE_CHECKING = False  # Type checkers know this name, so `typing` need not be imported for it.
if TYPE_CHECKING:
    from ruledsl.analysis.balance import balance
    from ruledsl.analysis.charts import chart
    from ruledsl.analysis.comparison import Comparison, compare
    from ruledsl.analysis.difference import Diff, diff
    from ruledsl.analysis.figures import Chart
    from ruledsl.analysis.points import Point
    from ruledsl.analysis.report import Balance
    from ruledsl.analysis.sweeps import Sweep, sweep
    from ruledsl.api.distribution import Distribution
    from ruledsl.api.duel import Duel
    from ruledsl.api.fight import Fight
    from ruledsl.api.info import ActionInfo, InputInfo, TableInfo
    from ruledsl.api.loading import bundled, load, loads
    from ruledsl.api.odds import Odds
    from ruledsl.api.result import Prepared, Result
    from ruledsl.api.ruleset import Ruleset
    from ruledsl.api.story import Story
    from ruledsl.authoring.examples import ExampleReport, ExampleResult, run_examples
    from ruledsl.authoring.formatting import format_text
    from ruledsl.authoring.validation import check, check_text, review
    from ruledsl.diagnostics import Diagnostic, LimitError, NotGiven, Refused, RuleError, RulesetError
    from ruledsl.explain.tree import Explanation
    from ruledsl.limits import Limits
    from ruledsl.players.page import share
    from ruledsl.publish.balance_page import balance_page
    from ruledsl.publish.batches import batch
    from ruledsl.publish.drawing import draw
    from ruledsl.publish.handout import handout
    from ruledsl.publish.spreadsheets import to_csv
    from ruledsl.scene.form import Field, Form
    from ruledsl.scene.real_dice import DiceNeeded, RealDice
    from ruledsl.scene.records import LogEntry
    from ruledsl.scene.scene import Scene
    from ruledsl.space.findings import Findings, findings
    from ruledsl.space.surveys import Coverage
    from ruledsl.values.units import Distance
else:
    # Each is imported when it is first used, so that a command pays only for what it needs and can catch Ctrl+C.
    _LAZY = {
        "analysis.balance": ("balance",),
        "analysis.difference": ("Diff", "diff"),
        "analysis.report": ("Balance",),
        "publish.balance_page": ("balance_page",),
        "analysis.charts": ("chart",),
        "analysis.comparison": ("Comparison", "compare"),
        "analysis.figures": ("Chart",),
        "analysis.points": ("Point",),
        "analysis.sweeps": ("Sweep", "sweep"),
        "api.distribution": ("Distribution",),
        "api.duel": ("Duel",),
        "api.fight": ("Fight",),
        "api.info": ("ActionInfo", "InputInfo", "TableInfo"),
        "api.loading": ("bundled", "load", "loads"),
        "api.odds": ("Odds",),
        "api.result": ("Prepared", "Result"),
        "api.ruleset": ("Ruleset",),
        "api.story": ("Story",),
        "authoring.examples": ("ExampleReport", "ExampleResult", "run_examples"),
        "authoring.formatting": ("format_text",),
        "authoring.validation": ("check", "check_text", "review"),
        "diagnostics": ("Diagnostic", "LimitError", "NotGiven", "Refused", "RuleError", "RulesetError"),
        "explain.tree": ("Explanation",),
        "limits": ("Limits",),
        "players.page": ("share",),
        "publish.batches": ("batch",),
        "publish.drawing": ("draw",),
        "publish.handout": ("handout",),
        "publish.spreadsheets": ("to_csv",),
        "space.findings": ("Findings", "findings"),
        "space.surveys": ("Coverage",),
        "values.units": ("Distance",),
        "scene.form": ("Field", "Form"),
        "scene.real_dice": ("DiceNeeded", "RealDice"),
        "scene.records": ("LogEntry",),
        "scene.scene": ("Scene",),
    }

    def __getattr__(name):
        for module, names in _LAZY.items():
            if name in names:
                globals()[name] = value = getattr(import_module(f"ruledsl.{module}"), name)
                return value
        raise AttributeError(f"module 'ruledsl' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "ActionInfo",
    "Balance",
    "Chart",
    "Comparison",
    "Coverage",
    "Diagnostic",
    "DiceNeeded",
    "Diff",
    "Distance",
    "Distribution",
    "Duel",
    "ExampleReport",
    "ExampleResult",
    "Explanation",
    "Field",
    "Fight",
    "Findings",
    "Form",
    "InputInfo",
    "LimitError",
    "Limits",
    "LogEntry",
    "NotGiven",
    "Odds",
    "Point",
    "Prepared",
    "RealDice",
    "Refused",
    "Result",
    "RuleError",
    "Ruleset",
    "RulesetError",
    "Scene",
    "Story",
    "Sweep",
    "TableInfo",
    "__version__",
    "balance",
    "balance_page",
    "batch",
    "bundled",
    "chart",
    "check",
    "check_text",
    "compare",
    "diff",
    "draw",
    "findings",
    "format_text",
    "handout",
    "load",
    "loads",
    "review",
    "run_examples",
    "share",
    "sweep",
    "to_csv",
]
