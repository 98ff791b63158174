"""Words a definition as a line of a handout, and finds the names that a line leaves its reader to look up."""

import re
from collections.abc import Iterable, Mapping

from ruledsl.diagnostics import Span
from ruledsl.publish.handout.document import Items, PrintedLine
from ruledsl.publish.handout.player_wording import PlayerWording, called, formula_name, is_spelled_out
from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import binding_of, reachable
from ruledsl.terms.forms import unwrapped
from ruledsl.terms.kinds import Term
from ruledsl.terms.scopes import Binding
from ruledsl.values.tables import Table
from ruledsl.wording import capital, joined, spaced
from ruledsl.wording.phrases import Grip, Phrase
from ruledsl.wording.terms import written_figure

_LONGEST_CHOICE = 80  # In letters. Longer choices get a line each.


def sentence(text: str) -> str:
    return text if text.rstrip("”’\"')").endswith((".", "!", "?")) else f"{text}."


def in_passing(description: str) -> str:
    """A description for the middle of a sentence. "REF" and "McCoy" keep their capitals."""
    first = description.partition(" ")[0]
    return (description[:1].lower() + description[1:] if first[1:] == first[1:].lower() else description).rstrip(".")


def title(binding: Binding) -> str:
    """A formula's has its parameters."""
    parameters = [f"any {spaced(name.name)}" for name in getattr(binding.node, "parameters", None) or ()]
    if parameters and not _is_chart_of_its_parameter(binding):
        return called(binding.name, Phrase(joined(parameters, "and"))).text
    return (
        formula_name(binding.name)
        if binding.inner and not parameters
        else capital(spaced(binding.name).removeprefix("is "))
    )


def _is_chart_of_its_parameter(binding: Binding) -> bool:
    parameters = [*binding.inner.names.values()] if binding.inner else []
    return isinstance(binding.term, t.Ladder) and parameters == [binding_of(binding.term.subject)]


def headed(name: str, description: str) -> str:
    return f"{name}: {in_passing(description)}" if is_news(description, name) else name


def is_news(description: str, heading: str) -> bool:
    """Whether a description says more than the heading above it."""
    return not heading.casefold().startswith(description.casefold().removeprefix("the ").rstrip("."))


def is_chart(binding: Binding) -> bool:
    return isinstance(binding.node, n.Block) and binding.node.kind in ("ladder", "modifiers")


def _is_named(binding: Binding, said: str) -> bool:
    if binding.inner:
        return formula_name(binding.name) in said or f"“{title(binding)}”" in said
    name = re.escape(spaced(binding.name).removeprefix("is "))
    return bool(name and not is_spelled_out(binding) and re.search(rf"(?<!\w){name}(?!\w)", said, re.IGNORECASE))


def _never_holds(test: Term) -> bool:
    """Whether it asks for a figure from a column that is all empty."""
    cell = test.value if isinstance(test, t.Given) else None
    if not (isinstance(cell, t.Cell) and isinstance(cell.row.type, Table)):
        return False
    return all(row.cells[cell.column.position] is None for row in cell.row.type.rows)


class LineWriter:
    """`changed` holds the places that house rules changed, and `paragraphs` the author's words for each name."""

    def __init__(self, changed: set[Span | None], paragraphs: Mapping[str, list[str]], full: bool) -> None:
        self.paragraphs = paragraphs
        self.words = PlayerWording()
        self.changed = changed
        self.full = full

    def mentions(self, terms: Iterable[Term], said: str) -> list[Binding]:
        """The names that these terms read and that their words have. Of one that was spelled out, those within it."""
        found: dict[Binding, None] = {}
        seen: set[Binding] = set()

        def search(terms: Iterable[Term]) -> None:
            for term in reachable(terms, through_names=False):
                if (binding := binding_of(term)) and binding not in seen and not written_figure(term):
                    seen.add(binding)
                    if binding.kind != "value" or _is_named(binding, said):
                        found[binding] = None
                    elif not binding.name or term.type.kind == "yes/no":
                        search(binding.own_terms)

        search(terms)
        return [*found]

    def is_changed(self, *terms: Term) -> bool:
        """Whether a house rule changed one of these, or a figure that stands in their words for its name."""
        return bool(self.changed) and any(
            part.span in self.changed
            or (isinstance(part, t.Read) and bool(written_figure(part)) and part.binding.span in self.changed)
            for part in reachable(terms, through_names=False)
        )

    def definition(self, binding: Binding, only_if: str = "", about: str = "") -> PrintedLine:
        """Such as "**Margin**: result − difficulty." or "**Hit** if margin is at least 0."."""
        assert binding.term
        term, words = unwrapped(binding.term), self.words
        if is_news(binding.description, title(binding)) and not isinstance(binding.term, t.Assume):
            about = in_passing(binding.description)
        start, under = (f" ({about})" if about else "") + (f", if {only_if}" if only_if else ""), None
        if isinstance(term, t.Cases):
            text, under = self._choices(term, bool(only_if))
        elif term.type.kind == "yes/no" and not isinstance(term, t.Constant):
            text = f"{': yes' if only_if else ' holds' if binding.inner else ''} if {words.test(term)}."
        else:
            text = f": {self.value(term)}."
        if binding.sentence:
            text += f" {sentence(words.text(binding.sentence))}"
        marked = binding.span in self.changed or (not under and self.is_changed(term))
        return PrintedLine(start + text, title(binding), marked, under)

    def with_paragraphs(self, name: str, line: PrintedLine) -> PrintedLine:
        more = self.paragraphs.get(name, [])
        if line.under and more:
            return line._replace(under=Items([*line.under.lines, *map(PrintedLine, more)]))
        return line._replace(text=" ".join([line.text, *more]))

    def value(self, term: Term) -> str:
        term = unwrapped(term)
        if isinstance(term, t.Roll):
            return f"roll {self.words.say(term.dice)}"
        if isinstance(term, t.Pool):
            count, dice = (self.words.phrase(part).held(Grip.TIGHT).text for part in term.parts)
            return (
                f"roll {dice} {count} times, and keep the results apart"
                if count.isdigit()
                else f"roll {dice} several times (how many: {self.words.say(term.count)}), and keep the results apart"
            )
        if isinstance(term, t.Call) and _is_chart_of_its_parameter(term.binding):
            return f"look up {self.words.say(term.args[0])} in the “{title(term.binding)}” chart"
        return self.words.say(term)

    def _choices(self, term: t.Cases, is_guarded: bool) -> tuple[str, Items | None]:
        choices = [*zip(term.tests, term.results, strict=True)]
        while isinstance(rest := term.default, t.Cases):
            term, choices = rest, [*choices, *zip(rest.tests, rest.results, strict=True)]
        choices = [choice for choice in choices if self.full or not _never_holds(choice[0])]
        if not choices:
            return f": {self.result(term.default)}.", None
        tests = [self.words.test(test) for test, _ in choices]
        *results, last = (self.result(result) for result in (*(result for _, result in choices), term.default))
        if len(choices) == 1 and last == "0" and not is_guarded:
            return f", if {tests[0]}: {results[0]}. Otherwise 0.", None
        pairs = [*zip(tests, results, strict=True)]
        short = "; ".join([*(f"{result} if {test}" for test, result in pairs), f"otherwise {last}"])
        if len(short) <= _LONGEST_CHOICE and len(choices) < 3 and "not allowed" not in short:
            return f": {short}.", None
        lines = [
            PrintedLine(f"If {test}: {result}.", marked=self.is_changed(*choice))
            for (test, result), choice in zip(pairs, choices, strict=True)
        ]
        ending = PrintedLine(f"Otherwise: {last}.", marked=self.is_changed(term.default))
        return (", by the first that fits:" if choices[1:] else ":"), Items([*lines, ending])

    def result(self, term: Term) -> str:
        return self.refusal(inner) if isinstance(inner := unwrapped(term), t.Refuse) else self.value(term)

    def refusal(self, refuse: t.Refuse) -> str:
        """Its reason mostly says its test again, so only the full reference has it."""
        return f"not allowed (“{self.words.text(refuse.words)}”)" if self.full else "not allowed"
