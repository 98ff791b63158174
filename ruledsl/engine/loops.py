"""Closures for `each`: its passes, the lists that they give, and `previous`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter

from ruledsl.checker.model import Binding, Scope, Term
from ruledsl.diagnostics import NotGiven
from ruledsl.engine.compiler import Compiler, Operation
from ruledsl.engine.frames import ABSENT, PARENT, PLACE, PREVIOUS, SOURCE, Closure, Frame, Layout, Value, reader
from ruledsl.odds.graph import Placed, Unknown, apply, certain, pick, whole
from ruledsl.odds.lists import make_list, spread

# The frames of the passes. For exact odds, a guard for each says whether that pass happens.
Passes = tuple[list[Frame], list[Value] | None]


def _in_written_order(bindings: set[Binding], scope: Scope) -> list[Binding]:
    return [binding for binding in scope.names.values() if binding in bindings]


def _each(compiler: Compiler, term: Term, outer: Layout) -> Closure:
    scope: Scope = term.data.inner
    layout = compiler.layout(scope)
    (read_items,) = compiler.readers(term, outer)
    item_slot, ready_slot = compiler.name(scope.names[scope.name], layout)[0], outer.new_slot()
    blank, size = layout.blank, scope.size
    steps = [compiler.operand(step, None, layout) for step in scope.steps]
    stops = [compiler.closure(stop, layout) for stop in scope.stops]
    carried = [reader(compiler.name(binding, layout)) for binding in _in_written_order(scope.carried, scope)]
    kept = [compiler.name(binding, layout) for binding in _in_written_order(scope.kept | scope.carried, scope)]

    def new_frames(parent: Frame, items: Iterable[Value]) -> Iterator[Frame]:
        place = parent[PLACE]
        for number, item in enumerate(items):
            frame = blank.copy()
            frame[PLACE], frame[item_slot] = (*place, number), item
            yield frame

    def get_ready(parent: Frame, unknown: int) -> list[Frame]:
        frames = list(new_frames(parent, read_items(parent)))
        for frame in frames:
            parent[SOURCE].spend(size, 1)
            frame[SOURCE], frame[PARENT] = parent[SOURCE], parent
            layout.work_ahead(frame, unknown)
        return frames

    def finish(frame: Frame) -> bool:
        """Run a pass to its end, so that its dice come before those of the next, and say whether to stop."""
        for slot, step in steps:
            if frame[slot] is None:
                frame[slot] = step(frame)
        for slot, read in kept:
            if frame[slot] is None:
                try:  # noqa: SIM105 - `suppress` would be a good part of the cost of a pass.
                    frame[slot] = read(frame)
                except NotGiven:
                    pass  # Whoever reads it meets the error, if anyone does.
        for stop in stops:  # noqa: SIM110
            if stop(frame):
                return True
        return False

    one_pass = compiler.watch(scope, layout, finish)

    def run(parent: Frame) -> Passes:
        source, ready = parent[SOURCE], parent[ready_slot]
        if source.work:
            return unroll(parent)
        frames: list[Frame] = []
        previous = None
        for frame in map(list.copy, ready) if ready else new_frames(parent, read_items(parent)):
            source.spend(size, 1)
            frame[SOURCE], frame[PARENT], frame[PREVIOUS] = source, parent, previous
            frames.append(previous := frame)
            if one_pass(frame):
                break
        return frames, None

    def unroll(parent: Frame) -> Passes:
        """For exact odds: lay out every pass that could happen, and leave its names until they are read."""
        source, ready = parent[SOURCE], parent[ready_slot]
        work, items = source.work, () if ready else read_items(parent)
        present: Sequence[Value] | None = None
        if type(items) is not tuple:
            listed = spread(items, work)
            listed = spread(whole(listed), work) if carried and listed.has_gaps else listed
            items, present = listed.items, listed.guards
        frames: list[Frame] = []
        guards = []
        going: Value = True
        for frame in map(list.copy, ready) if ready else new_frames(parent, items):
            source.spend(size, 1)
            frame[SOURCE], frame[PARENT], frame[PREVIOUS] = source, parent, frames[-1] if frames else None
            guard = going if present is None else pick(going, present[len(frames)], False)
            frames.append(frame)
            guards.append(guard)
            for read in carried:
                work.attempt(read, frame)
            for stop in stops:
                halts = work.attempt(stop, frame) if guard is not True else stop(frame)
                going = certain(pick(pick(guard, halts, False), False, going))
            if going is False:
                break
        return frames, None if present is None and (not stops or all(guard is True for guard in guards)) else guards

    if not term.args[0].random:
        outer.loops.append((compiler.reads(term.args[0]), ready_slot, get_ready))
    return run


def _passes(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    passes = compiler.name(term.args[0].data, layout)
    loop_slot, loop = passes[0], compiler.watch(term.args[0], layout, reader(passes))
    operand = compiler.name(term.data, compiler.layout(term.data.scope))
    read, from_frame = reader(operand), itemgetter(operand[0])

    def run(frame: Frame) -> Value:
        frames, guards = frame[loop_slot] or loop(frame)
        if not (work := frame[SOURCE].work):
            values = tuple(map(from_frame, frames))
            return tuple(map(read, frames)) if None in values else values
        if guards is None:
            return make_list(work, [*map(read, frames)])
        return make_list(work, [work.attempt(read, each) for each in frames], guards)

    return run


def _previous(compiler: Compiler, term: Term, layout: Layout) -> Closure:
    (first,) = compiler.readers(term, layout)
    binding: Binding = term.data
    hops = range(layout.level - binding.scope.level)
    bounded = Placed(compiler.functions.bounded, term.span)

    def run(frame: Frame) -> Value:
        home = frame
        for _ in hops:
            home = home[PARENT]
        if home[PREVIOUS] is None:
            return first(frame)
        # Looked up now, because the name's own formula may be the one that was being compiled.
        value = reader(owner.operands[binding])(home[PREVIOUS])
        return apply(bounded, value) if isinstance(value, Unknown) and term.type.kind == "number" else value

    owner = compiler.layout(binding.scope)
    return run


def shown_in_passes(compiler: Compiler, scope: Scope) -> Callable[[Frame], dict[str, list[dict[str, Value]]]]:
    """Reads, from a frame that has been rolled, what each pass of each of a scope's loops showed."""
    loops = []
    for loop in scope.names.values():
        if loop.kind == "loop" and (inner := loop.inner):
            layout = compiler.layout(inner)
            outputs = [(name, compiler.closure(term, layout), term.type) for name, term in inner.outputs.items()]
            slot, _ = compiler.name(loop, compiler.layout(scope))
            loops.append((loop.name, slot, outputs, shown_in_passes(compiler, inner)))

    def read(frame: Frame) -> dict[str, list[dict[str, Value]]]:
        return {
            loop: [
                {name: kind.export(value) for name, output, kind in outputs if (value := output(each)) is not ABSENT}
                | nested(each)
                for each in frame[slot][0]
            ]
            for loop, slot, outputs, nested in loops
        }

    return read


LOOPS: dict[str, Operation] = {
    "each": _each,
    "loop": lambda compiler, term, layout: reader(compiler.name(term.data, layout)),
    "passes": _passes,
    "previous": _previous,
}
