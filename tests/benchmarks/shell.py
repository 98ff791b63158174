"""One `ruledsl attack` from the shell, against one d20 roll from the shell. The ratio is our time over d20's."""

from functools import partial

from d20_environment import d20_python
from games import SYSTEMS
from harness import batches, race, within
from processes import RULEDSL, cost


def word(name, value):
    if isinstance(value, bool):
        value = "yes" if value else "no"
    return f"{name}={','.join(map(str, value)) if isinstance(value, list) else value}"


def measure(name, settings):
    def side(line_for):
        return lambda batch: (sum(cost(line_for(request)).seconds for request in batch), None)

    sides = {
        "ours": side(lambda request: [RULEDSL, "attack", name, *(word(*pair) for pair in request.items())]),
        "d20": side(lambda _request: [d20_python(settings), "-c", "import d20; d20.roll('1d20+5')"]),
    }
    times = race(sides, batches(SYSTEMS[name].request, 2, settings))
    yield within(name, times["ours"], "d20", times["d20"], at_most=1.5)


WORKLOADS = {name: partial(measure, name) for name in SYSTEMS}
