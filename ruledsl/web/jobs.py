"""What the page asks of the API. Jobs run in worker processes, so they take and give only plain data."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import ruledsl
from ruledsl import ActionInfo, Diagnostic, Explanation, InputInfo, RuleError, Ruleset, RulesetError
from ruledsl.collector import collect_seldom
from ruledsl.values.assignments import repeated_input
from ruledsl.web.starting import starting_values

T = TypeVar("T")


class Problem(NamedTuple):
    """A diagnostic as the page shows it. `start` and `end` are a line and a column, if it is in the editor's text."""

    code: str
    message: str
    hint: str = ""
    notes: tuple[str, ...] = ()
    severity: str = "error"
    where: str = ""
    start: tuple[int, int] | None = None
    end: tuple[int, int] | None = None


def problem_of(diagnostic: Diagnostic, own_file: str | None = None) -> Problem:
    problem = Problem(diagnostic.code, diagnostic.message, diagnostic.hint, diagnostic.notes, diagnostic.severity)
    place = diagnostic.to_json()
    if diagnostic.file in (None, "formula"):
        return problem
    if diagnostic.file != own_file:
        return problem._replace(where=f"{Path(place['file']).name}, line {place['line']}")
    start, end = (place["line"], place["column"]), (place["end_line"], place["end_column"])
    return problem._replace(where=f"Line {place['line']}", start=start, end=end)


def attempt(job: Callable[[], T]) -> T | Problem:
    collect_seldom()
    try:
        return job()
    except ruledsl.Refused as refusal:
        return Problem("refused", refusal.message, severity="refusal")
    except RuleError as error:
        # The hint for a missing input is about the command line.
        return problem_of(error.diagnostic)._replace(hint="" if error.code == "missing-input" else error.hint)


class Draft(NamedTuple):
    """The editor's text. `revision` changes when the files that it names may have."""

    text: str
    name: str
    path: Path | None
    revision: float

    def problems(self, diagnostics: Iterable[Diagnostic]) -> tuple[Problem, ...]:
        return tuple(problem_of(each, str(self.path or self.name)) for each in diagnostics)


@lru_cache(1)
def loaded(draft: Draft) -> Ruleset:
    return ruledsl.loads(draft.text, name=draft.name, path=draft.path)


@lru_cache(1)
def parent_of(draft: Draft) -> Ruleset | None:
    try:
        return loaded(draft).parent
    except RulesetError:  # A parent may need names that only its children define.
        return None


class Request(NamedTuple):
    """What the form holds. `extra` is typed as on the command line."""

    action: str
    values: dict[str, str]
    extra: str

    def read(self, rules: Ruleset) -> dict[str, str]:
        extra = rules.read_request(self.action, self.extra)
        for name in extra.keys() & self.values.keys():
            raise repeated_input(name)
        return self.values | extra


class Outline(NamedTuple):
    """What the page needs of a ruleset that loads, for one `action`. `starting` has values that the form lacks."""

    draft: Draft
    title: str
    actions: tuple[str, ...]
    action: ActionInfo | None
    starting: dict[str, str]
    states: tuple[InputInfo, ...]
    parent: str | None


class Checked(NamedTuple):
    """While the text has mistakes, an `outline` is of the last text that had none."""

    problems: tuple[Problem, ...]
    outline: Outline | None
    loads: bool = False


def check(draft: Draft, action: str, values: Mapping[str, str], switched_in: Draft | None) -> Checked:
    """`switched_in` is the last good text, if the form has yet to be drawn for this action."""
    try:
        rules = loaded(draft)
    except RulesetError as error:
        return Checked(draft.problems(error.diagnostics), switched_in and _outline(switched_in, action, values, True))
    return Checked(draft.problems(ruledsl.review(rules)), _outline(draft, action, values, bool(switched_in)), True)


def _outline(draft: Draft, name: str, values: Mapping[str, str], refill: bool) -> Outline:
    rules, parent = loaded(draft), parent_of(draft)
    actions = rules.actions
    action = actions.get(name) or next(iter(actions.values()), None)
    starting = starting_values(rules, action, values, refill) if action else {}
    states = {info.name: info for each in actions.values() for info in each.inputs if info.kind == "state"}
    compared = parent.name if parent and action and action.name in parent.actions else None
    return Outline(draft, rules.title, (*actions,), action, starting, (*states.values(),), compared)


def examples(draft: Draft) -> list[tuple[str, int, tuple[Problem, ...]]]:
    """Each example's name, line and failures."""
    report = ruledsl.run_examples(loaded(draft))
    return [(example.name, example.line, draft.problems(example.failures)) for example in report.examples]


class Roll(NamedTuple):
    request: Request
    explanation: Explanation
    state: dict[str, str]


def roll(draft: Draft, request: Request, dice: str) -> Roll:
    rules = loaded(draft)
    result = rules.run(request.action, request.read(rules), dice=dice.strip() or None)
    return Roll(request, result.explanation(), result.state_text)


class Reading(NamedTuple):
    """What is wrong with each field of the form, and what each default comes to."""

    mistakes: dict[str, str]
    defaults: dict[str, str]


def read_form(draft: Draft, request: Request) -> Reading:
    rules = loaded(draft)
    mistakes = {}
    for name, value in request.values.items():
        try:
            rules.prepare(request.action, {name: value})
        except RuleError as error:
            mistakes[name] = error.message.removeprefix(f"{name}: ")
    try:
        return Reading(mistakes, rules.prepare(request.action, request.read(rules)).inputs)
    except RuleError:
        return Reading(mistakes, {})
