"""Lets `python -m asmgen` stand for the `asmgen` command."""

import sys

from asmgen.cli import main

if __name__ == "__main__":
    sys.exit(main())
