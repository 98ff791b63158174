"""The `ruledsl` process: how it starts and ends. Next to nothing is imported until Ctrl+C can be caught."""

import gc
import sys


def main() -> None:
    try:
        from ruledsl.collector import collect_seldom

        collect_seldom()
        _run()
    except KeyboardInterrupt:
        sys.exit("\nAborted!")  # As click says it, once a command has started.
    finally:
        gc.freeze()  # Otherwise Python goes through every object once more as it exits.


def _run() -> None:
    from ruledsl.cli.commands import cli
    from ruledsl.cli.streams import standard_streams

    with standard_streams():
        cli(prog_name="ruledsl", windows_expand_args=False)


# CPython keeps its frames in blocks of 16 KB, and asks the system for a new one at every call that crosses the end of
# the last. A deep import or formula can do that thousands of times. One large frame gets a block with room for all.
_run.__code__ = _run.__code__.replace(co_stacksize=2**15)
