"""What the page asks of the API. Jobs run in worker processes, so they take and give only plain data."""

import gc
import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path
from threading import Timer
from typing import NamedTuple, TypeVar

import ruledsl
from ruledsl import Diagnostic, RuleError, Ruleset, RulesetError
from ruledsl.collector import collect_seldom
from ruledsl.diagnostics import Span
from ruledsl.publish.stamps import stamped

T = TypeVar("T")

_IDLE_SECONDS = 0.25
_MUCH_GARBAGE = 20_000  # New objects.
_collections: list[Timer] = []  # The one that is waiting, if any.
_for_terminal = re.compile(r"--[a-z]|\w=\w").search


class Problem(NamedTuple):
    """A diagnostic as the page shows it. `start` and `end` are a line and a column, if it is in the editor's text.

    So are the ends of its `edits`, and `fix` says what those do. A finding has the `request` that shows it.
    """

    code: str
    message: str
    hint: str = ""
    notes: tuple[str, ...] = ()
    severity: str = "error"
    where: str = ""
    start: tuple[int, int] | None = None
    end: tuple[int, int] | None = None
    edits: tuple[tuple[tuple[int, int], tuple[int, int], str], ...] = ()
    fix: str = ""
    action: str = ""
    request: tuple[tuple[str, str], ...] | None = None


def problem_of(diagnostic: Diagnostic, own_file: str | None = None) -> Problem:
    hint, notes = str(diagnostic.hint), tuple(map(str, diagnostic.notes))  # Without the places that they hold.
    problem = Problem(diagnostic.code, diagnostic.message, hint, notes, diagnostic.severity)
    if diagnostic.action and diagnostic.request is not None:
        problem = problem._replace(action=diagnostic.action, request=tuple(diagnostic.request.items()))
    if diagnostic.span is None or diagnostic.file == "formula":
        return problem
    if diagnostic.file != own_file:
        return problem._replace(where=f"{Path(diagnostic.span.source.name).name}, line {diagnostic.line}")
    start, end = _ends(diagnostic.span)
    problem = problem._replace(where=f"Line {diagnostic.line}", start=start, end=end)
    edits = tuple((*_ends(span), text) for span, text in diagnostic.edits if span.source.name == own_file)
    return problem._replace(edits=edits, fix=diagnostic.edits[0].title) if edits else problem


def _ends(span: Span) -> tuple[tuple[int, int], tuple[int, int]]:
    end = span._replace(start=span.end)
    return (span.line, span.column), (end.line, end.column)


def attempt_then_tidy(job: Callable[[], T]) -> T | Problem:
    """Every edit leaves a whole ruleset as garbage. It is collected between jobs, so that no keystroke waits for it."""
    while _collections:
        _collections.pop().cancel()
    try:
        return attempt(job)
    finally:
        if gc.get_count()[0] > _MUCH_GARBAGE:
            _collections.append(timer := Timer(_IDLE_SECONDS, gc.collect))
            timer.start()


def attempt(job: Callable[[], T]) -> T | Problem:
    collect_seldom()
    try:
        return job()
    except ruledsl.Refused as refusal:
        return Problem("refused", refusal.message, severity="refusal")
    except RuleError as error:
        return _for_the_page(problem_of(error.diagnostic))


def _for_the_page(problem: Problem) -> Problem:
    """Without the advice that only the command line can take: its options, and `name=value`."""
    hint = "" if problem.code == "missing-input" or _for_terminal(problem.hint) else str(problem.hint)
    notes = tuple(note for note in problem.notes if not _for_terminal(note))
    return problem._replace(hint="ask for less" if problem.code == "limit" else hint, notes=notes)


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


class Outline(NamedTuple):
    """What the page needs of a ruleset that loads. `inherited` has the actions that its `parent` has too."""

    draft: Draft
    title: str
    has_actions: bool
    parent: str
    inherited: tuple[str, ...]


class Checked(NamedTuple):
    """There is no `outline` while the text has mistakes."""

    problems: tuple[Problem, ...]
    outline: Outline | None


def check(draft: Draft) -> Checked:
    try:
        rules = loaded(draft)
    except RulesetError as error:
        return Checked(draft.problems(error.diagnostics), None)
    parent = parent_of(draft)
    compared = (parent.name, (*parent.model.actions,)) if parent else ("", ())
    return Checked(
        draft.problems(ruledsl.review(rules)), Outline(draft, rules.title, bool(rules.model.actions), *compared)
    )


def findings(draft: Draft) -> tuple[Problem, ...]:
    """The slow half of `check`."""
    rules = loaded(draft)
    return draft.problems(ruledsl.findings(rules, known=ruledsl.review(rules)).diagnostics)


def examples(draft: Draft) -> list[tuple[str, int, tuple[Problem, ...]]]:
    """Each example's name, line and failures."""
    report = ruledsl.run_examples(loaded(draft))
    return [(example.name, example.line, draft.problems(example.failures)) for example in report.examples]


def players_page(draft: Draft) -> bytes:
    return stamped(ruledsl.share(loaded(draft)).encode())
