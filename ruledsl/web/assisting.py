"""The jobs behind the editor's help. Each answers one question of assist.js with data that JSON can hold.

Offsets count the characters of the text as it was typed.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from ruledsl import editing
from ruledsl.api.offers import Offer, Rule, likeliest_first, rules_of
from ruledsl.editing import Analysis, Heading, Place
from ruledsl.syntax import nodes as n
from ruledsl.web.jobs import Draft

Json = Any


@lru_cache(1)
def _analysis(draft: Draft) -> Analysis:
    return Analysis(draft.text, draft.path, name=draft.name)


def _offer(offer: Offer | None) -> Json:
    return offer and offer._asdict()


def complete(draft: Draft, offset: int) -> Json:
    place, choices = editing.complete(_analysis(draft), offset)
    listed = [each._asdict() | {"offer": _offer(each.offer)} for each in choices]
    return {"start": place.start, "end": place.end, "choices": listed}


def hover(draft: Draft, offset: int) -> Json:
    found = editing.hover(_analysis(draft), offset)
    return found and found._asdict() | {"place": [found.place.start, found.place.end]}


def _listed(place: Place, analysis: Analysis, text: str | None = None) -> Json:
    """A place in another file has no `start`."""
    typed, is_own = place.file.typed, place.file is analysis.file
    number = typed.count("\n", 0, place.start) + 1
    line = typed[typed.rfind("\n", 0, place.start) + 1 : place.end + 200].partition("\n")[0]
    where = f"Line {number}" if is_own else f"{place.file.name}, line {number}"
    own = {"start": place.start, "end": place.end} if is_own else {}
    return {"where": where, "text": text or " ".join(line.split())[:200], "name": place.text, **own}


def definition(draft: Draft, offset: int) -> Json:
    place = _analysis(draft).definition(offset)
    return place and _listed(place, _analysis(draft))


def uses(draft: Draft, offset: int) -> Json:
    analysis = _analysis(draft)
    places = sorted(analysis.uses(offset), key=lambda place: place.file is not analysis.file)
    return [_listed(place, analysis) for place in places[:500]]


def outline(draft: Draft) -> Json:
    def listed(headings: tuple[Heading, ...], prefix: str) -> Iterator[Json]:
        for each in headings:
            kind = "" if each.kind == "value" or each.name.startswith(each.kind) else f"{each.kind} "
            yield _listed(each.place, _analysis(draft), f"{kind}{prefix}{each.name}")
            yield from listed(each.children, f"{prefix}{each.name}." if each.kind in ("action", "each") else "")

    return list(listed(tuple(editing.outline(_analysis(draft))), ""))[:2000]


def renamable(draft: Draft, offset: int) -> Json:
    return editing.renamable(_analysis(draft), offset).text


def rename(draft: Draft, offset: int, name: str) -> Json:
    analysis = _analysis(draft)
    edits = editing.rename(analysis, offset, name)
    for place, _ in edits:
        if place.file is not analysis.file:
            return {"problem": f"It is also in {place.file.name}, and this page changes only its own file."}
    return [[place.start, place.end, text] for place, text in edits]


def parents(draft: Draft) -> Json:
    """The rules that the text inherits, before its own changes."""
    lines = [node.span.text for node in _analysis(draft).layers[-1].body if isinstance(node, n.Extends)]
    model = Analysis("\n".join(lines), draft.path).model
    return {"title": model.merged.title, "rules": [_rule(each) for each in likeliest_first(model)[:2000]]}


def _rule(rule: Rule) -> Json:
    lines = [
        {"pieces": [[text, _offer(offer)] for text, offer in line.pieces], "removal": _offer(line.removal)}
        for line in rule.lines
    ]
    return rule._asdict() | {"lines": lines, "offers": list(map(_offer, rule.offers))}


def addition(draft: Draft, path: str, title: str) -> Json:
    """An offer to add something, with a name that the text has not used yet."""
    for rule in rules_of(_analysis(draft).model):
        offers = [*rule.offers, *(piece.offer for line in rule.lines for piece in line.pieces)]
        if rule.path == path:
            return _offer(next((offer for offer in offers if offer and offer.title == title), None))
    return None


QUESTIONS: dict[str, Callable[..., Json]] = {
    job.__name__: job for job in (complete, hover, definition, uses, outline, renamable, rename, parents, addition)
}
