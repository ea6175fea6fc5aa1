"""Counts the work that a function does, which unlike its time is the same on every run."""

import sys


def calls(function, *arguments):
    """How many Python and built-in functions are called while `function` runs."""
    count = 0

    def note(frame, event, argument):
        nonlocal count
        count += event in ("call", "c_call")

    earlier = sys.getprofile()
    sys.setprofile(note)
    try:
        function(*arguments)
    finally:
        sys.setprofile(earlier)
    return count
