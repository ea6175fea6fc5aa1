"""Finds what is wrong with a GCN module, without running llvm-mc."""

from asmgen.gcn.check.checker import check

__all__ = ["check"]
