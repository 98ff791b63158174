"""What a ruleset offers, as plain data for help texts and forms."""

from typing import NamedTuple

from ruledsl.syntax import nodes as n
from ruledsl.terms import kinds as t
from ruledsl.terms.dependencies import binding_of, inputs_read, reachable
from ruledsl.terms.scopes import Binding, Scope
from ruledsl.values.tables import Table
from ruledsl.values.types import DistanceType


class InputInfo(NamedTuple):
    """`kind` is "input", "option" or "state", and `type` is as `Distribution.kind`. `takes` says what to type.

    `default` is a value as a request would give it, and `default_formula` a default that is worked out from the
    inputs in `default_reads`. With neither, the input is not given unless the request gives it. A distance has the
    `unit` of a bare number, and all the `units` that the ruleset knows.
    """

    name: str
    kind: str
    type: str
    takes: str
    description: str
    choices: tuple[str, ...]
    unit: str | None
    units: tuple[str, ...]
    least: str | None
    most: str | None
    default: str | None
    default_formula: str | None
    default_reads: tuple[str, ...]


class ActionInfo(NamedTuple):
    """`inputs` has only those that the action can use. `outputs` maps each name to its type."""

    name: str
    description: str
    inputs: tuple[InputInfo, ...]
    outputs: dict[str, str]


class TableInfo(NamedTuple):
    """Every cell as it is printed. An empty cell is ""."""

    name: str
    description: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]


def input_info(binding: Binding) -> InputInfo:
    assert binding.domain
    kind, least, most = binding.domain
    item, term = getattr(kind, "item", kind), binding.term
    written = binding.node.value if isinstance(binding.node, n.Input) else None
    return InputInfo(
        name=binding.name,
        kind=binding.kind,
        type=kind.kind,
        takes=binding.domain.describe(),
        description=binding.description,
        choices=kind.choices(),
        unit=kind.unit if isinstance(kind, DistanceType) else None,
        units=tuple(kind.units) if isinstance(kind, DistanceType) else (),
        least=None if least is None else item.show(least),
        most=None if most is None else item.show(most),
        default=kind.show(term.value) if isinstance(term, t.Constant) else None,
        default_formula=" ".join(written.span.text.split()) if written and not isinstance(term, t.Constant) else None,
        default_reads=tuple(each.name for each in inputs_read(binding.own_terms)),
    )


def action_info(action: Scope) -> ActionInfo:
    used = set(map(binding_of, reachable([*action.lines, *(each.test for each in action.exclusions)])))
    used -= {binding for each in action.exclusions if each.test.fixed for binding in each.inputs}
    inputs = tuple(input_info(binding) for binding in action.inputs() if binding in used)
    return ActionInfo(
        action.name, action.description, inputs, {k: term.type.kind for k, term in action.outputs.items()}
    )


def table_info(table: Table) -> TableInfo:
    aliases: dict[str, list[list[str]]] = {}
    for row in table.names.exact.values():
        aliases.setdefault(row.key, []).append([row.printed(column.position) for column in table.columns])
    rows = tuple(
        tuple(", ".join(dict.fromkeys(texts)) for texts in zip(*same, strict=True)) for same in aliases.values()
    )
    return TableInfo(table.name, table.description, tuple(column.name for column in table.columns), rows)
