"""Finds where the values in a record came from."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from ruledsl.engine.recording import Entry
from ruledsl.functions.lists import LARGER, SMALLER
from ruledsl.functions.numbers import ABS, ROUND, ROUND_DOWN, ROUND_UP
from ruledsl.functions.operators import DIVIDE, ITEM, TIMES, TO
from ruledsl.terms import kinds as t
from ruledsl.terms.kinds import Term
from ruledsl.terms.operations import Operation
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.dice import Dice
from ruledsl.values.types import Value
from ruledsl.wording.phrases import spaced

_PASS_ON = (t.Arm, t.Assume, t.Within, t.Next, t.Cases, t.Otherwise)
THROWS = (t.Roll, t.Pool, t.Reroll)
_TIDYING = (ROUND, ROUND_UP, ROUND_DOWN, ABS)


class Settled(NamedTuple):
    """The part that gave a term its value, and each `if` or `cases` that was passed on the way to it."""

    entry: Entry
    choices: tuple[Entry, ...]


def term_of(entry: Entry) -> Term:
    """For a definition, that is its formula."""
    what = entry.what.term if isinstance(entry.what, Binding) else entry.what
    assert what and not isinstance(what, Scope)
    return what


def shown(entry: Entry) -> str:
    value = entry.value
    if isinstance(value, Dice):
        value = value._replace(groups=tuple(group for group in value.groups if group.number))
    return term_of(entry).type.say(value) or "none"


def binding_of(subject: Entry) -> Binding | None:
    what = subject.what
    return what.binding if isinstance(what, t.Call) else what if isinstance(what, Binding) else None


def has_sentence(subject: Entry) -> bool:
    """The sentence of a test is for when it holds."""
    binding = binding_of(subject)
    return bool(binding and binding.sentence) and subject.value is not False


def show_of(entry: Entry) -> t.Show:
    assert isinstance(entry.what, t.Show)
    return entry.what


def body(subject: Entry) -> Entry:
    return subject.children[-1] if binding_of(subject) else subject


def ancestors(entry: Entry) -> Iterator[Entry]:
    while entry.parent:
        yield (entry := entry.parent)


def faces(entry: Entry) -> list[str]:
    return [group.show_face(face) for group, thrown in entry.thrown for face in thrown]


def argument(entry: Entry, parameter: Binding) -> Entry:
    """What the call that an entry is in gave for a parameter."""
    around = chain([entry], ancestors(entry))
    call = next(each for each in around if isinstance(each.what, t.Call) and each.what.binding.inner is parameter.scope)
    return call.children[[*parameter.scope.names].index(parameter.name)]


def subject_of(entry: Entry) -> Entry | None:
    """The definition, call or argument that an entry stands for. An input has none."""
    what = entry.what
    if isinstance(what, t.Read) and what.binding.kind == "parameter":
        return argument(entry, what.binding)
    if isinstance(what, t.Read) and what.binding.kind == "value":
        return entry.definition
    return entry if isinstance(what, t.Call) else None


def is_plain(entry: Entry) -> bool:
    """Whether it is said as one name and one value."""
    return isinstance(entry.what, t.Constant | t.Read | t.Cell | t.ChosenCell | t.Previous | t.Call)


def is_written(term: Term) -> bool:
    """Whether it is a figure as an author would write one, such as `1/2`, `2d6 + 1` or `[1, 2]`."""
    is_dice_sum = isinstance(term, t.Apply) and term.type.kind == "dice"
    is_fraction_or_run = isinstance(term, t.Apply) and term.operation in (DIVIDE, TO)
    is_made_up = is_dice_sum or is_fraction_or_run or isinstance(term, t.ListOf)
    return isinstance(term, t.Constant) or (is_made_up and all(map(is_written, term.parts)))


def is_one_die(roll: Entry) -> bool:
    """Whether its face is its value."""
    is_fudge = any(group.is_fudge for group, _ in roll.thrown)
    return not (is_fudge or isinstance(roll.what, t.Reroll)) and faces(roll) in ([], [shown(roll)])


def lookup_of(cell: Entry) -> Entry | None:
    """The lookup that found a cell's row, unless the row has a name that says enough."""
    row = source(cell.children[0])
    if not isinstance(row.what, t.Lookup):
        return None
    return row if row is cell.children[0] or any(key.type.kind != "text" for key in row.what.keys) else None


def bound(entry: Entry) -> tuple[Entry, Entry] | None:
    """For the likes of `max(0, x)`, the side with the working and then the side that only limits it."""
    if not applies(entry, LARGER, SMALLER):
        return None

    def interest(side: Entry) -> tuple[bool, ...]:
        return term_of(side).random, not is_plain(side), not isinstance(side.what, t.Constant)

    limit, main = sorted(entry.children, key=interest)
    return None if term_of(limit).random or interest(limit) == interest(main) else (main, limit)


def is_nothing(entry: Entry) -> bool:
    """Whether it is a dice-free 0, and not one that is made of modifiers which cancel out."""
    term = term_of(entry)
    if entry.value != 0 or term.random or term.type.kind == "level":
        return False
    inner = source(entry)
    return not (isinstance(inner.what, t.Modifiers | t.Sum) and any(map(_has_modifier, inner.children)))


def is_of_no_items(entry: Entry) -> bool:
    """Whether it counts or totals an empty list, such as a pool of no dice."""
    return isinstance(entry.what, t.Apply) and not entry.value and [part.value for part in entry.children] == [()]


def _has_modifier(part: Entry) -> bool:
    return bool(part.value) and isinstance(source(part).what, t.Modifier | t.Modifiers)


def applies(entry: Entry, *operations: Operation) -> bool:
    return isinstance(entry.what, t.Apply) and entry.what.operation in operations


def settle(entry: Entry) -> Settled:
    """Goes past all that made no difference, such as a bound that was not reached, but stops at a name."""
    if entry.settled is None:
        result, choices = entry, []
        while inner := _passed_on(result):
            choices += [result] if isinstance(result.what, t.Cases) else []
            result = inner
        entry.settled = Settled(result, tuple(choices))
    settled: Settled = entry.settled
    return settled


def source(entry: Entry) -> Entry:
    """The same, but it goes through names and calls too."""
    while subject := subject_of(entry := settle(entry).entry):
        entry = body(subject)
    return entry


def _passed_on(entry: Entry) -> Entry | None:
    what, parts = entry.what, entry.children
    if isinstance(what, _PASS_ON):
        return parts[-1]
    if isinstance(what, t.Reroll) and not entry.thrown:
        return parts[0]
    if isinstance(what, t.Sum):
        counted = [(part, sign) for part, sign in zip(parts, what.signs, strict=True) if not is_nothing(part)]
        return counted[0][0] if len(counted) == 1 and counted[0][1] > 0 else None
    if isinstance(what, t.Read) and (subject := subject_of(entry)):
        if what.binding.kind == "parameter":
            return subject if is_plain(subject) else None
        return None if what.binding.name else body(subject)
    if not isinstance(what, t.Apply):
        return None
    if what.operation.words == "{0}" or (what.operation in _TIDYING and parts[0].value == entry.value):
        return parts[0]
    if (sides := bound(entry)) and sides[0].value == entry.value:
        return sides[0]
    if what.operation is TIMES and what.args[1].type.kind == "number" and parts[1].value == 1:
        return parts[0] if isinstance(source(parts[1]).what, t.Constant) else None
    if what.operation is ITEM and isinstance((items := source(parts[0])).what, t.ListOf):
        return items.children[int(parts[1].value) - 1]
    return None


class Trace:
    """`rolls` are those that threw dice, in order. `shows` has the `show` line of each definition, and `words` what it
    said, if anything.
    """

    def __init__(self, root: Entry) -> None:
        self.root = root
        self.entries = entries = [*root.walk()]
        self.rolls = sorted((entry for entry in entries if faces(entry)), key=lambda entry: entry.time)
        self.definitions = {
            (entry.inside, entry.what): entry
            for entry in entries
            if isinstance(entry.what, Binding) and entry.value is not None
        }
        self.words = {entry: _words(entry) for entry in entries if isinstance(entry.what, t.Show) and entry.time}
        self.shows = {subject: show for show in self.words if (subject := subject_of(show.children[0]))}

    def said(self, subject: Entry | None) -> str:
        """The words in which a `show` line gave a subject's value."""
        return self.words[self.shows[subject]] if subject in self.shows else ""

    def passes(self, entry: Entry) -> list[Entry]:
        """For `shot.damage`, the definition of `damage` in each pass."""
        assert isinstance(entry.what, t.Passes)
        loop = self.definition(entry, entry.what.loop.binding)
        found = (self.definitions.get((each, entry.what.binding)) for each in (loop.children if loop else ()))
        return [definition for definition in found if definition]

    def assumptions(self) -> list[str]:
        """The reasons for those that the steps used. A test that was assumed and failed has changed nothing."""
        action = self.root.what
        assert isinstance(action, Scope)
        waiting, used = [each for each in self.root.children if each.what not in action.refusals], set[Entry]()
        while waiting:
            if (entry := waiting.pop()) not in used:
                used.add(entry)
                waiting += [*entry.children, *filter(None, [entry.definition])]
        held = (each.what for each in self.entries if each in used and each.time and each.value is not False)
        return [*dict.fromkeys(what.reason for what in held if isinstance(what, t.Assume))]

    def item(self, entry: Entry, binding: Binding) -> Value:
        """The item of the pass that an entry is in."""
        own = next(each for each in ancestors(entry) if each.what is binding.scope)
        assert own.parent
        return own.parent.children[0].value[own.number - 1]

    def definition(self, entry: Entry, binding: Binding) -> Entry | None:
        """What a name was, as seen from an entry, if it was worked out."""
        scopes = (each for each in ancestors(entry) if isinstance(each.what, Scope))
        return next(filter(None, (self.definitions.get((scope, binding)) for scope in scopes)), None)


def _words(entry: Entry) -> str:
    show, (value, *wording) = show_of(entry), entry.children
    if show.words:
        words = wording[-1].value if wording else ""
        return words if isinstance(words, str) else ""
    name = spaced(show.name)
    return (name if value.value else "") if show.type.kind == "yes/no" else f"{name} {shown(value)}"
