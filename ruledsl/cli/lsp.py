"""`lsp`: the language server."""

import sys

import click

from ruledsl.cli.common import reports_errors
from ruledsl.extras import require_extra


@click.command("lsp")
@click.option("--stdio", is_flag=True, expose_value=False, hidden=True)  # Some editors pass it unasked.
@reports_errors
def lsp_command() -> None:
    """Serve an editor such as VS Code, Neovim or Helix.

    It gives messages, completion, hover, rename and more. The editor starts this itself, and
    speaks the Language Server Protocol on standard input and output.

    \b
    Examples:
      ruledsl lsp
    """
    require_extra("lsp", "pygls", "the language server")

    from ruledsl.lsp.features import server  # Imported here, because `ruledsl --help` imports every command's module.

    with open(sys.stdout.fileno(), "wb", closefd=False) as output:  # pygls closes the stream that it is given.
        server.start_io(stdout=output)
