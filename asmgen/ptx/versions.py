"""The versions of PTX that there have been."""

from asmgen.core.targets import Version

_LAST_MINOR = {1: 5, 2: 3, 3: 2, 4: 3, 5: 1, 6: 5, 7: 8, 8: 8, 9: 5}

VERSIONS = tuple(Version(major, minor) for major, last in _LAST_MINOR.items() for minor in range(last + 1))
"""Oldest first."""
