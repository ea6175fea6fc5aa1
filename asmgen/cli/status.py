"""The exit statuses."""

import enum


class Status(enum.IntEnum):
    """How a command ended. The last is what a shell reports for SIGPIPE."""

    FINE = 0
    ERRORS = 1
    MISUSE = 2
    BROKEN_PIPE = 141
