"""The sizes past which an input is refused."""

MAX_FILE_SIZE = 256 << 20
MAX_NESTING = 2000
MAX_EXPANDED_LINES = 10_000_000

TOO_DEEP = f"nesting is deeper than the limit of {MAX_NESTING:,}"
