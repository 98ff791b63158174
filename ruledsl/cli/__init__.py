"""The `ruledsl` process: how it starts and ends. Next to nothing is imported until Ctrl+C can be caught."""

import gc
import sys


def main() -> None:
    try:
        from ruledsl.collector import collect_seldom

        collect_seldom()
        from ruledsl.cli.commands import cli
        from ruledsl.cli.streams import standard_streams

        with standard_streams():
            cli(prog_name="ruledsl", windows_expand_args=False)
    except KeyboardInterrupt:
        sys.exit("\nAborted!")  # As click says it, once a command has started.
    finally:
        gc.freeze()  # Otherwise Python goes through every object once more as it exits.
