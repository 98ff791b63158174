"""`serve`: the workbench."""

import click

from ruledsl.cli.common import reports_errors
from ruledsl.extras import require_extra


@click.command("serve")
@click.argument("ruleset", required=False)
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="The port to listen on. 0 takes any free one.")
@click.option("--no-browser", is_flag=True, help="Print the address, and do not open it.")
@reports_errors
def serve_command(ruleset: str | None, port: int | None, no_browser: bool) -> None:
    """Open the workbench in your browser.

    There you edit a ruleset, roll it and watch its odds. With no RULESET it offers the bundled ones.
    Only this computer can reach the page.

    \b
    Examples:
      ruledsl serve
      ruledsl serve mine.rules
    """
    require_extra("web", "nicegui", "the workbench")

    # Imported here, because `ruledsl --help` imports every command's module.
    from ruledsl.web.documents import Document
    from ruledsl.web.loopback import listen

    document = None if ruleset is None else Document.open(ruleset)
    with listen(port) as listener:
        from ruledsl.web.server import serve  # Takes a second, so it comes after what can go wrong.

        def announce(address: str) -> None:
            click.echo(f"The workbench is at {address} (Ctrl+C stops it)")

        serve(document, listener, announce, open_browser=not no_browser)
