"""Checking a bundled ruleset, against Lark's bare parse of the same lines."""

from functools import partial
from unittest.mock import patch

from harness import duration, race, timed, under

import ruledsl
from ruledsl.files.loader import shared_parser

UNCACHED = ruledsl.Limits(diagnostics=99)  # Under the default limits, a bundled ruleset is not parsed again.


def measure(name, settings):
    lark = shared_parser().lark
    with patch.object(lark, "parse", wraps=lark.parse) as parse:
        ruledsl.load(name, limits=UNCACHED)
    lines = [(call.args, call.kwargs) for call in parse.call_args_list]

    def bare_parse(_name):
        for arguments, keywords in lines:
            lark.parse(*arguments, **keywords)

    check = partial(ruledsl.check, limits=UNCACHED)
    times = race({"ours": timed(check), "lark": timed(bare_parse)}, [[name]] * (settings.rounds + 1))
    yield under(name, times["ours"], 2 * times["lark"] + 0.02, f"Lark {duration(times['lark'])}")


WORKLOADS = {name: partial(measure, name) for name in ruledsl.bundled()}
