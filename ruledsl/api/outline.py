"""The named parts of a ruleset, with house rules merged in: what `extends` can add to, remove or replace."""

from collections.abc import Iterator
from typing import NamedTuple

from ruledsl.api.info import table_info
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
    return list(_parts(model, model.merged.body, ""))


def _parts(model: Model, body: tuple[n.Node, ...], prefix: str) -> Iterator[Part]:
    for node in body:
        name = n.defined_name(node)
        if name is None or (isinstance(node, n.Show) and node.value is None):
            continue
        path = prefix + name.name
        kind = _KINDS.get(type(node)) or getattr(node, "kind", "")
        value = getattr(node, "value", None)
        summary = f"= {' '.join(value.span.text.split())}" if value else kind
        description = node.text.text if isinstance(node, n.Modifier) else getattr(node, "description", "")
        yield Part(
            path, kind, description, summary, _text(node), node.span.place(None), "\n".join(_change(model, node, path))
        )
        if isinstance(node, n.Block):
            yield from _parts(model, node.body, f"{path}.")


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


def _change(model: Model, node: n.Node, path: str) -> list[str]:
    if isinstance(node, n.Unit | n.Scale):
        return [f"replace {node.span.text}"]
    if not isinstance(node, n.Block):
        return [f"replace {path} = ..."]
    if node.kind == "table":
        table = table_info(model.tables[path])
        keys = table.rows[0][: len(model.tables[path].keys)] if table.rows else ("...",)
        row, last = ", ".join(f'"{key}"' for key in keys), model.tables[path].columns[-1].word
        added = [f"add to {path}", f"  | {' | '.join(table.columns)} |", "  | ... |", "end"]
        return [*added, f"replace {path}[{row}].{last} = ...", f"remove {row} from {path}"]
    if node.kind in ("ladder", "cases"):
        return [f"replace {path}[1] = ...   # the result of its first line", f"add to {path}", "  ... -> ...", "end"]
    if node.kind == "modifiers":
        words = next((line.text.text for line in node.body if isinstance(line, n.Modifier)), "...")
        added = [f"add to {path}", '  flag my_flag -1 "My modifier"', "end"]
        return [*added, f'replace {path}["{words}"] = ...', f'remove "{words}" from {path}']
    return [f"add to {path}", '  note "..." if ...', "end"]
