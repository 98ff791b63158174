"""The named parts of a ruleset, with house rules merged in: what `extends` can add to, remove or replace."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ruledsl.api.offers import Rule, rules_of
from ruledsl.checker.model import Model
from ruledsl.syntax import nodes as n


class Part(NamedTuple):
    """`text` is the part as written, `summary` one line of it, and `change` a house rule to start from."""

    path: str
    kind: str
    description: str
    summary: str
    text: str
    place: str
    change: str


def outline(model: Model) -> list[Part]:
    text = "".join(layer.source.text for layer in model.merged.layers)
    changes = {(rule.path, rule.kind == "action"): _change(rule, text) for rule in rules_of(model)}
    return list(_parts(changes, model.merged.body, ""))


def _parts(changes: dict[tuple[str, bool], str], body: tuple[n.Node, ...], prefix: str) -> Iterator[Part]:
    for node in body:
        name = n.defined_name(node)
        if name is None or (isinstance(node, n.Show) and node.value is None):
            continue
        path = prefix + name.name
        kind = _KINDS.get(type(node)) or getattr(node, "kind", "")
        value = getattr(node, "value", None)
        summary = f"= {' '.join(value.span.text.split())}" if value else kind
        description = node.text.text if isinstance(node, n.Modifier) else getattr(node, "description", "")
        change = f"replace {path} = {value.span.text}" if value and kind == "flag" else changes[path, kind == "action"]
        yield Part(path, kind, description, summary, _text(node), node.span.place(None), change)
        if isinstance(node, n.Block):
            yield from _parts(changes, node.body, f"{path}.")


_KINDS: dict[type, str] = {
    n.Definition: "formula",
    n.Show: "formula",
    n.Modifier: "flag",
    n.Unit: "unit",
    n.Scale: "scale",
}


def _text(node: n.Node) -> str:
    if not isinstance(node, n.Block) or node.kind == "table":
        return node.span.text
    inside = [f"  {line}" for child in node.body for line in _text(child).split("\n")]
    return "\n".join([node.span.text, *inside, "end"])


def _change(rule: Rule, text: str) -> str:
    """An addition, a replacement and a removal, which work together. No row that the `text` names again is removed."""
    lines = ([piece.offer for piece in line.pieces if piece.offer] for line in rule.lines)
    replaced = next((offers[-1:] for offers in lines if offers and offers[-1].text.startswith("replace")), [])
    offers = replaced if replaced and rule.kind in ("ladder", "cases") else [*rule.offers, *replaced]
    spare = (line.removal for line in rule.lines if rule.kind != "table" or text.count(line.words) == 1)
    return "\n".join(offer.text for offer in [*offers, *islice(filter(None, spare), 1)])
