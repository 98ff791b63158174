"""How one ruleset's rules differ from another's: `changes(old, new)`.

It compares checked rules, so layout, comments, descriptions and the order of rows and definitions do not count. Each
change is listed once, where it was made: a new table is one change, and nothing is listed for the rules that read it.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Literal, NamedTuple

from ruledsl.analysis.inventory import UNUSED, Article, inventory
from ruledsl.api.ruleset import Ruleset
from ruledsl.diagnostics import Span
from ruledsl.wording import capital, spaced

How = Literal["added", "removed", "changed"]

_NAMED = ("unit", "scale", "table", "input", "option", "state", "definition", "action", "loop")
_NOUNS = {"definition": "rule", "loop": "repetition", "output": "result", "stop": "reason to stop"}
# How a line is spoken of, where {0} is its label.
_LINES = {
    "row": "{0}",
    "step": "the step “{0}”",
    "case": "the case “{0}”",
    "modifier": "“{0}”",
    "next": "{0} afterwards",
    "default": "the usual value",
    "values": "what it can be",
    "stop": "a stop",
}


class Change(NamedTuple):
    """`path` leads to a name, as in `("attack", "shot", "hit")`.

    `kind` says what changed. It is the name itself for a unit, scale, table, input, option, state, definition, action
    or loop. Otherwise it is a part of that name, which `line` tells from the others: a row, column, cell (which has a
    `column` too), modifier, step, case, refusal, note, next, output or stop, or an input's default or values.
    `old` and `new` are words, or "" for none. `span` is in the new ruleset, unless the thing was removed.
    """

    how: How
    kind: str
    path: tuple[str, ...]
    line: str = ""
    column: str = ""
    old: str = ""
    new: str = ""
    span: Span | None = None

    @property
    def words(self) -> str:
        """One sentence, such as "Calibers, 9mm, damage: now +3, was +2."."""
        name, noun = capital(spaced(self.path[-1])), _NOUNS.get(self.kind, self.kind)
        name += f" (in {spaced(self.path[0])})" if self.path[1:] else ""
        line = _LINES.get(self.kind, f"the {noun} “{{0}}”").format(self.line)
        if self.how == "changed":
            place = [] if self.kind in _NAMED else [self.line, spaced(self.column)] if self.column else [line]
            if self.old == self.new:
                return f"{', '.join([name, *place])}: worked out in another way."
            return f"{', '.join([name, *place])}: now {self.new or 'none'}, was {self.old or 'none'}."
        if self.kind in _NAMED:
            return f"{name}: a new {noun}." if self.how == "added" else f"{name}: this {noun} is dropped."
        if self.how == "removed":
            return f"{name}: drops {line}."
        return f"{name}: adds {line}{f', {self.new}' if self.new and self.kind != 'row' else ''}."

    def to_json(self) -> dict[str, object]:
        fields = {key: value for key, value in self._asdict().items() if key != "span"}
        return fields | {"path": ".".join(self.path), "words": self.words}


def changes(old: Ruleset, new: Ruleset) -> list[Change]:
    """In the order of the new ruleset, with what each part has lost after what it has gained."""
    found: dict[Hashable, Change] = {}
    for change in _without_moves([*_compared(inventory(old.model), inventory(new.model))]):
        # An action that is `like` another shares its lines, and a change to one of those is one change.
        found.setdefault(change._replace(path=change.path[1:]) if change.span else change, change)
    return [*found.values()]


class _Found(NamedTuple):
    change: Change
    article: Article


def _change(how: How, old: Article | None, new: Article | None, row: str = "") -> _Found:
    article = new or old
    assert article
    line, column = (row, article.label) if row else ("" if article.kind in _NAMED else article.label, "")
    before, after = old.words if old else "", new.words if new else ""
    if old and new and old.key != new.key and old.kind in ("step", "case"):
        line, before, after = old.label, old.label, new.label
    return _Found(Change(how, article.kind, article.path, line, column, before, after, article.span), article)


def _paired(old: Sequence[Article], new: Sequence[Article]) -> dict[int, int]:
    """For each new article, the place of any old self. A line whose key has changed is found by its form."""
    ways: list[Callable[[Article], Hashable]] = [
        lambda article: (article.kind, article.key, article.form),
        lambda article: (article.kind, article.key),
        lambda article: (article.kind, article.form) if article.kind in ("step", "case", "refusal") else id(article),
    ]
    pairs: dict[int, int] = {}
    for way in ways:
        free = defaultdict(list)
        for place in sorted(set(range(len(old))) - set(pairs.values()), reverse=True):
            free[way(old[place])].append(place)
        for place, article in enumerate(new):
            if place not in pairs and (places := free.get(way(article))):
                pairs[place] = places.pop()
    return pairs


def _compared(old: Sequence[Article], new: Sequence[Article], row: str = "") -> Iterator[_Found]:
    pairs = _paired(old, new)
    kept = set(pairs.values())
    added = [article for place, article in enumerate(new) if place not in pairs]
    removed = [article for place, article in enumerate(old) if place not in kept]
    for place, article in enumerate(new):
        if place in pairs:
            yield from _differences(old[pairs[place]], article, row)
        elif not _goes_without_saying(article, added):
            yield _change("added", None, article)
    yield from (_change("removed", article, None) for article in removed if not _goes_without_saying(article, removed))


def _goes_without_saying(article: Article, others: list[Article]) -> bool:
    """A cell comes and goes with its column, and an output with its definition."""
    return article.kind == "cell" or (
        article.kind == "output" and any(other.kind == "definition" and other.key == article.key for other in others)
    )


def _differences(old: Article, new: Article, row: str) -> Iterator[_Found]:
    if UNUSED in (old.form, new.form):
        return
    is_reworded = new.kind == "refusal"
    if old.form != new.form or (old.key != new.key and not is_reworded) or _cases_are_reordered(old, new):
        yield _change("changed", old, new, row)
        if new.kind == "definition":  # Its words have all its lines.
            return
    yield from _compared(old.parts, new.parts, new.label if new.kind == "row" else "")


def _cases_are_reordered(old: Article, new: Article) -> bool:
    before, after = ([part.key for part in article.parts if part.kind == "case"] for article in (old, new))
    shared = set(before) & set(after)
    return [key for key in before if key in shared] != [key for key in after if key in shared]


def _without_moves(found: list[_Found]) -> list[Change]:
    """A definition or an input that has only moved into an action, or out of one, is the same rule."""
    gone = {(article.kind, article.key): article for change, article in found if change.how == "removed"}
    moved: set[int] = set()
    for change, article in found:
        old = gone.get((article.kind, article.key)) if change.how == "added" and article.kind in _NAMED else None
        if old and not any(_differences(old, article, "")):
            moved |= {id(old), id(article)}
    return [change for change, article in found if id(article) not in moved]
