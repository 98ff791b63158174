"""Explains a roll. It only reads the record, and its words come from the ruleset.

Whether a name is worth a line hangs on what the other lines say, so there are a few drafts. The first finds the dice
that no line would show, the next counts how often each name is mentioned, and the rest put the dice in order.
"""

from bisect import bisect, insort
from collections import Counter
from collections.abc import Mapping

from ruledsl.engine.recording import Entry
from ruledsl.explain.arrangement import Arrangement
from ruledsl.explain.drafts import Draft
from ruledsl.explain.facts import tests_of
from ruledsl.explain.mentions import Mention, Plan
from ruledsl.explain.trace import Trace, ancestors, body, settle, show_of, shown
from ruledsl.explain.tree import Explanation, Line
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.text import label
from ruledsl.values.types import Value
from ruledsl.wording.phrases import capital, joined, spaced

_MOST_DRAFTS = 5


def explain(
    root: Entry,
    seed: int | None,
    inputs: Mapping[Binding, Value],
    changes: Mapping[Binding, str],
    unused: list[Binding],
) -> Explanation:
    """`inputs` has the value of each input, `changes` words each state that changed, and `unused` played no part."""
    trace = Trace(root)
    arrangement = _arrangement(trace, inputs, changes)
    outputs = {show: words for show, words in trace.words.items() if words and show.inside is root}
    worded = [words for show, words in outputs.items() if show_of(show).words]
    others = [words for show, words in outputs.items() if words not in worded and not arrangement.is_explained(show)]
    lines = [*arrangement.lines, *([Line("results", ", ".join(others))] if worded and others else [])]
    if unused:
        lines.append(Line("note", capital(joined([spaced(each.name) for each in unused], "and")) + " played no part."))
    lines += [Line("state", change) for change in changes.values()]
    lines += [Line("assumption", f"Assumed: {reason}") for reason in trace.assumptions()]
    assert isinstance(root.what, Scope)
    headline = ", ".join(worded or _unworded(trace, outputs)) or label(root.what.name)
    return Explanation(headline, seed if trace.rolls else None, tuple(lines))


def _unworded(trace: Trace, outputs: dict[Entry, str]) -> list[str]:
    """Beside a figure, a yes is told by its name, as in "hit, damage 5". Alone, it needs its answer."""
    if any(show_of(show).type.kind != "yes/no" for show in outputs):
        return [*outputs.values()]
    tests = (show for show in trace.words if show.inside is trace.root and not show_of(show).words)
    return [f"{spaced(show_of(show).name)}: {shown(show.children[0])}" for show in tests]


def _arrangement(trace: Trace, inputs: Mapping[Binding, Value], changes: Mapping[Binding, str]) -> Arrangement:
    plan = Plan()
    draft = Draft(trace, plan, inputs, changes)
    if curious := {*trace.rolls} - {each for note in draft.notes.values() for each in note.mentions()} - {*draft.uses}:
        plan.curious = curious
        draft = Draft(trace, plan, inputs, changes)
    plan.uses = draft.uses
    for _ in range(_MOST_DRAFTS):
        arrangement = Arrangement(draft := Draft(trace, plan, inputs, changes))
        if arrangement.rolls == trace.rolls:
            return arrangement
        _make_room(plan, trace.rolls, arrangement.rolls, draft.figures.opened)
    plan.apart = {*trace.rolls}
    return Arrangement(Draft(trace, plan, inputs, changes))


def _make_room(plan: Plan, thrown: list[Entry], printed: list[Entry], opened: set[Entry]) -> None:
    """Gives a line to each roll that was printed late, or not just once. A name around it may do."""
    counts = Counter(printed)
    decided = {roll: name for roll in thrown if not counts[roll] and (name := _decided_by(roll))}
    untried = {roll: name for roll, name in decided.items() if name not in plan.decided}
    plan.decided += untried.values()
    plan.apart.update(roll for roll in thrown if counts[roll] != 1 and roll not in untried)
    times: list[int] = []
    for roll in printed:
        if counts[roll] != 1:
            continue
        if (place := bisect(times, roll.time)) < len(times):
            around = [each for each in ancestors(roll) if each in opened and each.time < times[place]]
            plan.closed.update(around[-1:])
            plan.apart.update([] if around else [roll])
        insort(times, roll.time)


def _decided_by(roll: Entry) -> Mention | None:
    """The nearest name whose `if` or `cases` tested a roll."""
    around = [roll, *ancestors(roll)]
    for each in around:
        if isinstance(each.what, Binding) and each.what.kind == "value" and each.time:
            tests = (test for choice in settle(body(each)).choices for test in tests_of(choice))
            if any(test in around for test in tests):
                return Mention(each, spaced(each.what.name), True)
    return None
