"""Carries out `add to`, `remove` and `replace`, as docs/house-rules.md has them."""

from attrs import evolve

from reference.syntax import is_block, name_of, nodes


def merged(lines):
    body = ()
    for line in lines:
        body = changed(body, line, ()) if isinstance(line, nodes.Change) else (*body, line)
    return body


def changed(lines, change, path):
    """The lines, with the change made to whatever has a path that ends in the change's."""
    wanted = tuple(name.name for name in change.path)
    result = []
    for line in lines:
        here = (*path, name_of(line))
        only_shows = isinstance(line, nodes.Show) and not line.value
        if here[-len(wanted) :] == wanted and not only_shows:
            result += in_place_of(line, change)
        elif isinstance(line, nodes.Block):
            result.append(evolve(line, body=changed(line.body, change, here)))
        else:
            result.append(line)
    return tuple(result)


def in_place_of(old, change):
    if is_block(old, "table") and (change.kind in ("add", "remove all") or change.keys):
        return [evolve(old, body=(*old.body, change))]
    if change.kind == "add":
        return [evolve(old, body=with_added(old, change.body))]
    if change.keys:
        return [evolve(old, body=with_lines_changed(old, change))]
    if change.kind == "remove":
        return []
    if isinstance(change.value, nodes.Named):
        return [change.value, evolve(old, value=None)] if isinstance(old, nodes.Show) else [change.value]
    if isinstance(old, nodes.Input | nodes.Show | nodes.Modifier):
        return [evolve(old, value=change.value)]
    return [
        nodes.Definition(
            old.span, old.name, old.parameters if change.parameters is None else change.parameters, change.value, ""
        )
    ]


def with_added(block, added):
    """Added cases come first. A step goes in its place by limit, and other lines go at the end."""
    if block.kind == "cases":
        return (*added, *block.body)
    if block.kind != "ladder":
        return (*block.body, *added)
    *steps, ending = block.body
    for new in added:
        higher = (place for place, step in enumerate(steps) if is_written_higher(step.test, new.test))
        steps.insert(next(higher, len(steps)), new)
    return (*steps, ending)


def is_written_higher(limit, other):
    return isinstance(limit, nodes.Quantity) and isinstance(other, nodes.Quantity) and limit.amount > other.amount


def with_lines_changed(block, change):
    """A step or a case is picked by its number, and any other line by its words."""
    keys = [key.text for key in change.keys]
    if block.kind in ("ladder", "cases"):
        picked = [block.body[int(key) - 1] for key in keys]
    else:
        picked = [line for line in block.body if hasattr(line, "text") and line.text.text in keys]
    if change.kind == "remove":
        return tuple(line for line in block.body if line not in picked)
    return tuple(evolve(line, value=change.value) if line in picked else line for line in block.body)
