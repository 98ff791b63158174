"""Whether one row of a table is at least as good as another, whatever else a request says."""

from collections.abc import Sequence
from operator import itemgetter

from ruledsl.space.diagrams import Diagram
from ruledsl.space.views import UNSOLVED, View
from ruledsl.terms.kinds import Term

Pair = tuple[str, str]


def leads(name: str, score: Term | None, pairs: Sequence[Pair], view: View) -> dict[Pair, set[int]]:
    """For each pair, 1 if its first row ever scores more or is alone allowed, and -1 if its second ever is."""
    diagrams, texts = view.diagrams, view.space.inputs[name].texts
    scores = diagrams.unless_stopped(view.legal, view.mean(view.lowered.nodes[score]) if score else diagrams.leaf(0))
    level = view.space.levels[name]
    rows = {row for pair in pairs for row in pair}
    of_row = {row: diagrams.along(level, itemgetter(texts.index(row)), scores) for row in rows}

    def lead(ours: Diagram, theirs: Diagram) -> Diagram:
        if UNSOLVED in (ours.value, theirs.value):
            return diagrams.leaf(0)
        if ours.stops or theirs.stops:
            return diagrams.leaf(theirs.stops - ours.stops)
        return diagrams.leaf((ours.value > theirs.value) - (ours.value < theirs.value))

    compared = {pair: diagrams.combine(lead, [of_row[row] for row in pair], key=lead) for pair in pairs}
    return {pair: {leaf.value for leaf in each.leaves()} for pair, each in compared.items()}
