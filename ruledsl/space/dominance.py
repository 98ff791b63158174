"""Whether one row of a table is at least as good as another, whatever else a request says."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import repeat
from operator import attrgetter, itemgetter

from ruledsl.space.diagrams import LEAF, Diagram
from ruledsl.space.views import UNSOLVED, View
from ruledsl.terms.kinds import Term

Pair = tuple[str, str]


def leads(name: str, score: Term | None, pairs: Sequence[Pair], view: View) -> dict[Pair, int]:
    """For each pair, 1 if its first row ever scores more or is alone allowed. Else -1 if its second ever is, or 0."""
    diagrams, texts = view.diagrams, view.space.inputs[name].texts
    scores = diagrams.unless_stopped(view.legal, view.mean(view.lowered.nodes[score]) if score else diagrams.leaf(0))
    level = view.space.levels[name]
    rows = {row for pair in pairs for row in pair}
    of_row = {row: diagrams.along(level, itemgetter(texts.index(row)), scores) for row in rows}

    scored = sorted((leaf for leaf in scores.leaves() if not leaf.stops), key=attrgetter("value"))
    ranks = {leaf: rank for rank, leaf in enumerate(scored, 1)}  # Quicker than fractions.

    @cache
    def lead(ours: Diagram, theirs: Diagram) -> int:
        if ours is theirs:
            return 0
        if (top := min(ours.level, theirs.level)) == LEAF:
            is_unsolved = (ours.stops or theirs.stops) and UNSOLVED in (ours.value, theirs.value)
            gap = 0 if is_unsolved else ranks.get(ours, 0) - ranks.get(theirs, 0)
            return (gap > 0) - (gap < 0)
        diagrams.spend(4 + (diagrams.sizes[top] >> 3))
        found = 0
        columns = (each.branches if each.level == top else repeat(each) for each in (ours, theirs))
        for branch in map(lead, *columns):
            if branch == 1:
                return 1
            found = found or branch
        return found

    # Close pairs go first, since one row that is never better than the next settles most of the others.
    betters, found = Counter(row for row, _ in pairs), dict[Pair, int]()
    above: dict[str, list[str]] = defaultdict(list)
    for row, other in sorted(pairs, key=lambda pair: betters[pair[0]] - betters[pair[1]]):
        between = next((each for each in above[row] if found.get((each, other), 1) < 1), None)
        if between is None:
            found[row, other] = lead(of_row[row], of_row[other])
        else:
            found[row, other] = min(found[row, between], found[between, other])
        above[row] += [other] * (found[row, other] < 1)
    return {pair: found[pair] for pair in pairs}
