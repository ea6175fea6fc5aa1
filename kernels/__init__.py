"""The kernel library. Each function takes NumPy, PyTorch, CuPy or DLPack arrays, and gives the same kind.

`out=` is an array to write the result to, `variant=` names one kernel of the `catalogue`, and
`device=` says where to run when the arrays don't.
"""

from asmgen.kernels.attention.attention import ATTENTION, CAUSAL_ATTENTION, attention
from asmgen.kernels.families import Family, Variant
from asmgen.kernels.gemm.matmul import MATMUL, matmul

catalogue: dict[str, Family] = {family.name: family for family in (MATMUL, ATTENTION, CAUSAL_ATTENTION)}

__all__ = ["Family", "Variant", "attention", "catalogue", "matmul"]
