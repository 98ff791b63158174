"""`python -m ruledsl` is the `ruledsl` command."""

from ruledsl.cli import main

main()
