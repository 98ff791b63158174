"""Makes one fold of all those that go through the same passes, since they share those passes' dice."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from ruledsl.compiler.graph import Graph
from ruledsl.compiler.needs import needs
from ruledsl.compiler.nodes import Fold, If, Loop, Node, below
from ruledsl.odds.folds import FoldParts, opened
from ruledsl.terms.bounds import ANY

_Branches = frozenset[tuple[Node, bool]]


class Entangled(Exception):
    """A pass needs something from all the passes. It may be mended by taking any one of the `loops` whole."""

    def __init__(self, *loops: Loop) -> None:
        self.loops = loops


def joined(graph: Graph, root: Node) -> Node:
    groups: dict[Loop, list[Fold]] = defaultdict(list)
    for node in below([root]):
        if isinstance(node, Fold):
            groups[node.details.loop].append(node)
    if any(members[1:] for members in groups.values()):
        branches = _branches(root)
        groups = {loop: members for loop, members in groups.items() if not _are_rivals(members, branches)}
    if not any(members[1:] for members in groups.values()):
        return root
    need = needs(graph, [root], lambda node: node.is_figure)
    new: dict[Node, Node] = {}
    started: list[Loop] = []

    def is_shared(node: Node) -> bool:
        return isinstance(node, Fold) and node.details.loop in groups and len(groups[node.details.loop]) > 1

    def rebuilt(top: Node) -> Node:
        for node in below([top], lambda node: node in new or is_shared(node)):
            if node not in new and is_shared(node):
                assert isinstance(node, Fold)
                join(node.details.loop)
            elif node not in new:
                new[node] = graph.rebuilt(node, [new[arg] for arg in node.args])
        return new[top]

    def join(loop: Loop) -> None:
        if loop in started:
            raise Entangled(*started[started.index(loop) :])
        started.append(loop)
        members = groups[loop]
        passes, parts = zip(*map(opened, members), strict=True)
        carried = {
            slot: ends
            for each, part in zip(passes, parts, strict=True)
            for slot, ends in zip(each.carried, zip(part.starts, part.next_values, strict=True), strict=True)
        }
        starts, next_values = ([ends[place] for ends in carried.values()] for place in (0, 1))
        # What this request cannot come to gathers nothing, and so does not multiply the outcomes of the others.
        values = [
            graph.if_(need[member], part.values[0], graph.constant(each.gathered[0].nothing))
            for member, each, part in zip(members, passes, parts, strict=True)
        ]
        keeps = [part.keeps[0] for part in parts]
        args = FoldParts(parts[0].items, parts[0].stop, starts, next_values, values, keeps).args
        details = passes[0]._replace(
            carried=tuple(carried),
            gathered=tuple(each.gathered[0] for each in passes),
            any_order=all(each.any_order for each in passes),
        )
        own_loops = 0
        for member in members:
            own_loops |= member.own_loops
        joint = graph.fold([*map(rebuilt, args)], ANY, members[0].span, own_loops, details)
        for place, member in enumerate(members):
            result = graph.part(joint, place, member.bounds)
            new[member] = graph.raised(result) if member.fails else result

    return rebuilt(root)


def _branches(root: Node) -> dict[Node, _Branches]:
    """For each node, the tests that it is only read under, with how each must come out."""
    found: dict[Node, _Branches] = {root: frozenset()}
    for node in reversed([*below([root])]):
        for place, arg in enumerate(node.args):
            own = found[node] | {(node.args[0], place == 1)} if place and isinstance(node, If) else found[node]
            found[arg] = found[arg] & own if arg in found else own
    return found


def _are_rivals(folds: Sequence[Fold], branches: dict[Node, _Branches]) -> bool:
    """Whether a roll reads at most one of some folds. Then it makes no difference that they share dice."""
    return all(
        any((test, not side) in branches[b] and not test.loops & ~(a.loops & b.loops) for test, side in branches[a])
        for a, b in combinations(folds, 2)
    )
