"""Turns on asmgen's own plugin in a checkout that is not installed."""

pytest_plugins = ["asmgen.testing"]
