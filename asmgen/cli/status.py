"""The exit statuses."""

import enum


class Status(enum.IntEnum):
    """How a command ended. The last two are what a shell reports for SIGINT and SIGPIPE."""

    FINE = 0
    ERRORS = 1
    MISUSE = 2
    INTERRUPTED = 130
    BROKEN_PIPE = 141
