"""Ten GEMMs that teach Hopper, each one idea beyond the last. Start at steps.py, or at docs/speed.md."""
