"""Turns on asmgen's own plugin, for a checkout that is not installed, and pytest's for testing plugins."""

pytest_plugins = ["asmgen.testing", "pytester"]
