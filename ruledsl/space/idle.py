"""Inputs that have no effect, and rows that can never be used. Nothing is said unless every request was covered."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial

from ruledsl.checker.model import Model
from ruledsl.compiler.nodes import Constant, Node, below
from ruledsl.diagnostics import Diagnostic, Refused, RuleError, Span, warning
from ruledsl.engine.sources import SeededDice
from ruledsl.space.candidates import domain_of, value_of
from ruledsl.space.diagrams import Diagram
from ruledsl.space.lowered import Lowered
from ruledsl.space.outputs import formulas, odds_form, terms
from ruledsl.space.surveys import Survey
from ruledsl.space.thresholds import thinned
from ruledsl.space.views import View, errors_of, is_fault
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import binding_of, inputs_read, reachable
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.spans import Intervals
from ruledsl.values.tables import Row, Table
from ruledsl.values.text import quoted
from ruledsl.values.types import Value, item_type

_TRIES = 150
_MOST_READINGS = 500**2  # Each input is tried in rolls that read them all, so with more than 500 only some are.


# ---- Inputs ----


def idle_inputs(surveys: Sequence[Survey]) -> Iterator[Diagnostic]:
    """One that nothing reads at all has had its warning already."""
    readers: dict[Span, list[tuple[Survey, Binding]]] = defaultdict(list)
    busy: set[Span] = set()
    for survey in surveys:
        scope, model = survey.sides[0].action.scope, survey.sides[0].action.model
        read = [each for each in inputs_read(scope.all_lines) if model.is_own(each.span)]
        most = _MOST_READINGS // (len(scope.inputs()) or 1)
        for binding in filter(_has_choice, read):
            readers[binding.span].append((survey, binding))
        busy |= {each.span for each in (*_in_words(scope), *scope.after, *read[most:])}
        busy |= {each.span for each in _seen_to_matter(survey, [each for each in read if each.span not in busy])}
    wider = lru_cache(1)(_with_outputs)  # One can take hundreds of megabytes.
    for span, users in readers.items():
        if span not in busy and all(_is_idle(wider(survey), binding) for survey, binding in users):
            message = f"{users[0][1].name} has no effect: no value of it changes any odds"
            yield warning("no-effect", message, span, "check the lines that read it, or remove it")


def _has_choice(binding: Binding) -> bool:
    """A table that has only its first row so far is no reason to remove the input."""
    kind = domain_of(binding).type
    return not isinstance(kind, Table) or len(kind.rows) > 1


def _in_words(scope: Scope) -> Iterator[Binding]:
    """The names that a note or some quoted words read, other than through an output."""
    lines = [*reachable(scope.steps)]
    waiting: list[Term] = [line for line in lines if isinstance(t.bare(line), t.Note)]
    waiting += [words for line in lines if isinstance(line, t.Show) for words in line.words]
    seen = {binding_of(line.value) for line in lines if isinstance(line, t.Show)}
    while waiting:
        for term in reachable([waiting.pop()], through_names=False):
            if (binding := binding_of(term)) and binding not in seen and binding.kind != "loop":
                seen.add(binding)
                waiting += binding.own_terms
                yield binding


def _seen_to_matter(survey: Survey, bindings: list[Binding]) -> Iterator[Binding]:
    """A few rolls show at once that most inputs change something."""
    lowered, texts = survey.sides[0], {each.name: each.texts for each in survey.inputs}
    program = lowered.action.program

    def value(binding: Binding, text: str | None) -> Value:
        return binding.preset if text is None else value_of(lowered, binding, text)

    def result(request: Mapping[Binding, Value], seed: int) -> object:
        try:
            results = program.roll(SeededDice(lowered.limits, seed), *request.values())
        except RuleError as error:
            return "refused" if isinstance(error, Refused) else None
        return tuple(results[place] for place in (*program.outputs.values(), *program.changes.values()))

    for seed, picks in enumerate(survey.search(_TRIES).allowed() if bindings else ()):
        picked = {name: texts[name][number] for name, number in zip(texts, picks, strict=True)}
        request = {each: value(each, picked[each.name]) for each in lowered.slots}
        for binding in [*bindings]:
            varied = (request | {binding: value(binding, text)} for text in thinned(texts[binding.name], 5))
            if len({result(each, seed) for each in varied} - {None}) > 1:
                bindings.remove(binding)
                yield binding
        if not bindings:
            return


def _with_outputs(survey: Survey) -> Survey:
    action = survey.sides[0].action
    return Survey([Lowered(action, [*terms(action, formulas(action.scope)).values()])], survey.allowance)


def _is_idle(wider: Survey, binding: Binding) -> bool:
    lowered = wider.sides[0]
    readers = [term for term in lowered.nodes if lowered.slots[binding] in below([lowered.nodes[term]])]
    questions = [partial(_varies, binding, term) for term in (None, *readers)]
    if any(wider.glance(each, [binding.name]) for each in questions):
        return False
    return not any(wider.ask(each, [binding.name]) or not wider.coverage.complete for each in questions)


def _varies(binding: Binding, term: Term | None, view: View) -> bool:
    """Whether an input changes the odds of a term or, with None, how a request ends."""
    diagrams = view.diagrams

    def of_errors(leaf: Diagram) -> Diagram:
        codes = frozenset(each.error.code for each in errors_of(leaf))
        return diagrams.left_out if "missing-input" in codes else diagrams.leaf(codes)

    def odds(leaf: Diagram) -> Diagram:
        assert term
        return diagrams.leaf(odds_form(view.solve(leaf.value), term.type))

    def differ(*leaves: Diagram) -> Diagram:
        return diagrams.yes if len({leaf for leaf in leaves if not leaf.stops}) > 1 else diagrams.no

    results = view.judged(odds, view.cases(view.lowered.nodes[term])) if term else diagrams.map(of_errors, view.endings)
    level = view.space.levels[binding.name]
    changes = diagrams.along(level, lambda branches: diagrams.combine(differ, [*dict.fromkeys(branches)]), results)
    return changes is not diagrams.no


# ---- Rows ----


def idle_rows(surveys: Sequence[Survey], model: Model) -> Iterator[Diagnostic]:
    """A table that no rule chooses from is there to be read. One that cells link to can be reached by changing them."""
    tables = model.tables.values()
    # Tables go by their place, since a lookup may have its own view of one.
    linked = {
        kind.span
        for table in tables
        for each in table.columns
        if isinstance(kind := item_type(each.domain.type), Table)
    }
    uses = [(survey, *use) for survey in surveys for use in _uses(survey) if use[0].span not in linked]
    chosen = {table.span: table for _, table, _, is_choice in uses if is_choice}
    unused = {span: {row.key: row for row in table.rows if model.is_own(row.span)} for span, table in chosen.items()}
    for survey, table, rows, _ in sorted(uses, key=lambda use: not isinstance(use[2], list)):
        if left := unused.get(table.span):
            for row in rows if isinstance(rows, list) else _rows(survey, table, rows):
                left.pop(row.key, None)
    for table in tables:
        for row in unused.get(table.span, {}).values():
            message = f"the row {quoted(row.name)} of {table.name} can never be used"
            hint = "no request that the rules allow comes to it: check the rules that choose it, or remove it"
            yield warning("unused-row", message, row.span, hint)


def _uses(survey: Survey) -> Iterator[tuple[Table, list[Row] | Node, bool]]:
    """Each way to a table, with the rows that it may give or the figure that gives them, and whether it varies."""
    lowered = survey.sides[0]
    scope = lowered.action.scope
    tested = {term.column.span for term in reachable(scope.refusals) if isinstance(term, t.Cell)}
    for binding in inputs_read(scope.all_lines):
        table = item_type(domain_of(binding).type)
        if isinstance(table, Table) and table is domain_of(binding).type:
            yield table, lowered.lowering.name(binding), True
            # A request can fill in the empty cell that its row is refused for.
            places = [column.position for column in table.columns if column.span in tested]
            yield table, [row for row in table.rows if any(row.cells[place] is None for place in places)], False
        elif isinstance(table, Table):
            yield table, table.rows, False
    # What a table's cells decide is open-ended too, since a request can change them.
    endless = {each.name for each in survey.inputs if each.tried}
    loose = {
        slot
        for each, slot in lowered.slots.items()
        if each.name in endless or domain_of(each).type.kind in ("row", "level")
    }
    for table, node in lowered.lowering.lookups:
        if isinstance(node, Constant):
            yield table, [node.value], False
        elif node.is_figure and loose.isdisjoint(below([node])):
            yield table, node, True
        elif isinstance(table.index, Intervals) and not table.keys[1:]:
            key = node.args[0].bounds
            spans = zip(table.index.intervals, table.index.things, strict=True)
            yield table, [row for span, row in spans if span.low <= key.most and span.high >= key.least], True
        else:
            yield table, table.rows, False


def _rows(survey: Survey, table: Table, figure: Node) -> list[Row]:
    def reached(view: View) -> list[Row]:
        diagrams = view.diagrams
        allowed = diagrams.region(lambda leaf: all(map(is_fault, errors_of(leaf))), view.endings)
        values = [leaf.value for leaf in diagrams.met(allowed, view.figures.value(figure))]
        return [row for each in values for row in (each if type(each) is tuple else [each]) if isinstance(row, Row)]

    rows = survey.ask(reached) if survey.coverage.complete else []
    return rows if survey.coverage.complete else table.rows
