"""The panel under the editor: the checker's messages, its slower findings, and the results of the examples."""

from collections.abc import Callable
from functools import partial

from nicegui import html, ui

from ruledsl.values.text import counted
from ruledsl.web import jobs
from ruledsl.web.editor import Editor
from ruledsl.web.jobs import Draft, Problem
from ruledsl.web.parts import describe, set_props
from ruledsl.web.workers import Lane

Examples = list[tuple[str, int, tuple[Problem, ...]]]

_QUIET_SECONDS = 1.5  # The search of all requests is slow, so it waits until the author has stopped typing.


class Messages:
    def __init__(self, editor: Editor, try_request: Callable[[Problem], None]) -> None:
        self._try_request = try_request
        self._quick: tuple[Problem, ...] = ()
        self._editor = editor
        self._text = ""  # The one that the messages are about.
        self._problems: tuple[Problem, ...] | None = None
        self._examples: Examples | Problem | None = None
        with html.section(**{"aria-label": "Messages"}).classes("messages") as self.place:
            self._summary = ui.label("Checking…").classes("summary").props("role=status")
            self._list = html.ul()
            with html.details().classes("examples") as self._details:
                with html.summary():
                    self._score = ui.label("Examples").classes("summary")
                self._results = html.ul()
        self._lane: Lane[Examples] = Lane(self._details, self._show_examples, delay=0.3, is_slow=True)
        self._findings: Lane[tuple[Problem, ...]] = Lane(self._list, self._show_findings, _QUIET_SECONDS, is_slow=True)

    def show(self, problems: tuple[Problem, ...], draft: Draft | None) -> None:
        """`draft` is the text, if it loads."""
        self._text, self._quick = self._editor.text, problems
        self._findings.drop()
        self._details.classes(**{"remove" if draft else "add": "stale"})
        if draft:
            self._lane.submit(partial(jobs.examples, draft))
            self._findings.submit(partial(jobs.findings, draft))
        else:
            self._lane.drop()
        self._list_problems(problems)

    def _show_findings(self, findings: tuple[Problem, ...] | Problem) -> None:
        if findings and self._text == self._editor.text:
            self._list_problems((*self._quick, *([findings] if isinstance(findings, Problem) else findings)))

    def _list_problems(self, problems: tuple[Problem, ...]) -> None:
        self._editor.underline(problems)
        if problems == self._problems:
            return
        self._problems = problems
        errors = sum(problem.severity == "error" for problem in problems)
        counts = [(errors, "mistake"), (len(problems) - errors, "warning")]
        summary = ", ".join(counted(count, noun) for count, noun in counts if count)
        self._summary.set_text(summary or "No mistakes")
        self._summary.classes(replace=f"summary {'error' if errors else 'warning' if problems else 'good'}")
        with self._list.clear():
            for problem in problems:
                self._item(problem)

    def _item(self, problem: Problem) -> None:
        with html.li().classes(problem.severity):
            go_to: Callable[[], None] | None = problem.start and partial(self._editor.go_to, *problem.start)
            with html.button().on("click", go_to, []) if go_to else html.div():
                describe(problem)
            if problem.request is not None:
                html.button("Put it in the form").classes("fix").on("click", partial(self._try_request, problem), [])
            if problem.fix:
                html.button(problem.fix).classes("fix").on("click", lambda: self._editor.mend(problem, self._text), [])

    def _show_examples(self, examples: Examples | Problem) -> None:
        if isinstance(examples, Problem):
            examples = [("Examples", 1, (examples,))]
        failures = [each._replace(notes=(name, *each.notes)) for name, _, failed in examples for each in failed]
        if failures and self._problems is not None:
            self._editor.underline([*self._problems, *(each._replace(severity="warning") for each in failures)])
        if examples == self._examples:
            return
        self._examples = examples
        passed = [(name, line) for name, line, failed in examples if not failed]
        self._score.set_text(f"Examples: {len(passed)} of {len(examples)} pass" if examples else "No examples yet")
        self._score.classes(replace=f"summary {'warning' if failures else 'good' if examples else ''}")
        set_props(self._details, {"open": bool(failures)})
        with self._results.clear():
            for failure in failures:
                self._item(failure._replace(severity="warning"))
            for name, line in passed:
                self._item(Problem("passed", name, severity="good", where=f"Line {line}", start=(line, 1)))
