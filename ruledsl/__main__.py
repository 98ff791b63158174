"""`python -m ruledsl` is the `ruledsl` command."""

from ruledsl.cli import main

if __name__ == "__main__":  # The workbench's worker processes import this file again.
    main()
