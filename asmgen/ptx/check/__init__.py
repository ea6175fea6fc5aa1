"""Finds what is wrong with a PTX module, without running ptxas."""

from asmgen.ptx.check.checker import check

__all__ = ["check"]
