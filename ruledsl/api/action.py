"""One action of a loaded ruleset, with the programs that run it. They are compiled when first needed."""

from functools import cached_property, lru_cache

from ruledsl.checker.checker import check_query, check_totals_query, query_scope
from ruledsl.checker.model import Binding, Model, Scope, Term
from ruledsl.diagnostics import Source, Span
from ruledsl.engine.likeness import SweptProgram
from ruledsl.engine.program import Program
from ruledsl.engine.recording import Recorder
from ruledsl.engine.requests import RequestReader
from ruledsl.files.loader import shared_parser
from ruledsl.limits import Limits
from ruledsl.syntax import nodes as n
from ruledsl.values.text import plain


class Action:
    def __init__(self, model: Model, scope: Scope, limits: Limits) -> None:
        self.model = model
        self.scope = scope
        self.limits = limits
        self.queried = lru_cache(32)(self._queried)
        self.swept = lru_cache(32)(self._swept)
        self.totalled = lru_cache(32)(self._totalled)

    @cached_property
    def reader(self) -> RequestReader:
        return RequestReader(self.scope, lambda row, values: self.program.input(row, values), self.limits)

    @cached_property
    def program(self) -> Program:
        return Program(self.scope, self.limits)

    @cached_property
    def recorder(self) -> Program:
        return Program(self.scope, self.limits, kind=Recorder)

    def check(self, formula: n.Node) -> Term:
        return check_query(self.model, query_scope(self.scope), formula, self.limits)

    def _parse(self, formula: str) -> n.Node:
        self.limits.require("file_bytes", len(formula))
        text = plain(formula).strip()
        node: n.Node = shared_parser().parse(Span(Source("formula", text), 0, len(text)), "formula", self.limits)
        return node

    def _queried(self, formulas: tuple[str, ...]) -> Program:
        """A program that can also work out these formulas about the results."""
        return Program(self.scope, self.limits, self._terms(formulas))

    def _swept(self, formulas: tuple[str, ...]) -> SweptProgram:
        return SweptProgram(self.scope, self.limits, self._terms(formulas))

    def _terms(self, formulas: tuple[str, ...]) -> dict[str, Term]:
        return {formula: self.check(self._parse(formula)) for formula in formulas}

    def _totalled(self, formulas: tuple[str, ...]) -> tuple[Program, dict[str, Binding]]:
        """The same, for formulas about the totals of several rounds."""
        checked = {
            text: check_totals_query(self.model, self.scope, self._parse(text), self.limits) for text in formulas
        }
        return Program(self.scope, self.limits, formulas=checked), checked
