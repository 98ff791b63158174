"""`serve`: the workbench."""

from importlib.util import find_spec

import click

from ruledsl import RuleError
from ruledsl.cli.common import reports_errors


@click.command("serve")
@click.argument("ruleset", required=False)
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="The port to listen on. 0 takes any free one.")
@click.option("--no-browser", is_flag=True, help="Print the address, and do not open it.")
@reports_errors
def serve_command(ruleset: str | None, port: int | None, no_browser: bool) -> None:
    """Open the workbench in your browser: edit a ruleset, roll it and watch its odds.

    With no RULESET it offers the bundled ones. Only this computer can reach the page.

    \b
    Examples:
      ruledsl serve
      ruledsl serve mine.rules
    """
    if find_spec("nicegui") is None:
        hint = 'in the folder that you installed ruledsl from, run: pip install ".[web]"'
        raise RuleError("missing-extra", "the workbench needs the `web` extra, which is not installed", hint=hint)

    # Imported here, because `ruledsl --help` imports every command's module.
    from ruledsl.web.documents import Document
    from ruledsl.web.loopback import listen

    document = None if ruleset is None else Document.open(ruleset)
    with listen(port) as listener:
        from ruledsl.web.server import serve  # Takes a second, so it comes after what can go wrong.

        def announce(address: str) -> None:
            click.echo(f"The workbench is at {address} (Ctrl+C stops it)")

        serve(document, listener, announce, open_browser=not no_browser)
