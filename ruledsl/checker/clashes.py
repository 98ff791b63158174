"""Finds where house rules that are mixed, as in `extends "game", "west.rules", "drunk.rules"`, disagree.

apart   two files of which neither builds on the other, so that neither has the right to overrule the other
place   a thing that can be changed, after all that hold it: a table's row and then a cell, or a block and then a line
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ruledsl.diagnostics import RuleError, Source, Span
from ruledsl.syntax import nodes as n

_Changes = defaultdict[object, dict[Source, n.Change]]  # For each thing, the latest change from each file.
_CHOOSE = "take one of the two lines out, or let one of the files extend the other"


class Clashes:
    """`parents` has the files that each file extends. Every file comes after its parents."""

    def __init__(self, parents: Mapping[Source, Sequence[Source]]) -> None:
        # A house rule with no `extends` of its own builds on the ruleset that it is listed after.
        games = {other: first for first, *others in filter(None, parents.values()) for other in others}
        self._builds_on: dict[Source, set[Source]] = {}
        for source, own in parents.items():
            bases = own or [games[source]] if own or source in games else []
            self._builds_on[source] = {source}.union(*(self._builds_on.get(base, ()) for base in bases))
        self._of_whole: _Changes = defaultdict(dict)
        self._of_part: _Changes = defaultdict(dict)
        self._brought: dict[object, Span] = {}
        self._open: dict[object, tuple[n.Change, n.Change]] = {}

    def are_apart(self, one: Source, other: Source) -> bool:
        return one not in self._builds_on[other] and other not in self._builds_on[one]

    def bring(self, name: object, span: Span) -> None:
        """Note something new."""
        earlier = self._brought.setdefault(name, span)
        if self.are_apart(earlier.source, span.source):
            raise _clash("bring in", span, earlier, "rename one of them, or take it out")

    def claim(self, place: Sequence[object], change: n.Change) -> bool:
        """Note a change. It is not to be made, and this gives False, if another house rule has removed the thing too.

        Two replacements of one thing stay open, since a file that builds on both can settle them with its own.
        """
        *holders, thing = place
        source = change.span.source
        for earlier in self._rivals(source, self._of_part[thing], *(self._of_whole[each] for each in holders)):
            raise _clash("change", change.span, earlier.span, _CHOOSE)
        if not any(self.are_apart(each.span.source, source) for each in self._open.get(thing, ())):
            self._open.pop(thing, None)
        for earlier in self._rivals(source, self._of_whole[thing]):
            if "replace" not in (earlier.kind, change.kind):
                return False
            if earlier.kind != change.kind:
                raise _clash("change", change.span, earlier.span, _CHOOSE)
            if not _is_same(earlier, change):
                self._open.setdefault(thing, (change, earlier))
        self._of_whole[thing][source] = change
        for each in holders:
            self._of_part[each][source] = change
        return True

    def _rivals(self, source: Source, *changes: dict[Source, n.Change]) -> list[n.Change]:
        return [change for some in changes for file, change in some.items() if self.are_apart(file, source)]

    def unsettled(self) -> Iterable[RuleError]:
        """Once all changes are made. It lets go of the things changed, since it lasts as long as the model."""
        self._of_whole.clear()
        self._of_part.clear()
        hint = "settle it with a `replace` of your own under the `extends` line, or take one of the two lines out"
        return [_clash("change", later.span, earlier.span, hint) for later, earlier in self._open.values()]


def _is_same(one: n.Change, other: n.Change) -> bool:
    """Whether two replacements plainly put in the same value."""
    texts = {each.value and each.value.span.text for each in (one, other)}
    return len(texts) == 1 and not isinstance(one.value, n.Block)


def _clash(verb: str, span: Span, earlier: Span, hint: str) -> RuleError:
    line = " ".join(earlier.text[:80].split())
    return RuleError(
        "clash", f"two house rules {verb} this", span, hint, [f"the other is at {earlier.place(span)}: {line}"]
    )
