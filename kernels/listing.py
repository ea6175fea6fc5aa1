"""The catalogue. Importing it imports every kernel, which a caller of one function has no need of."""

from asmgen.kernels.attention.family import families as attention_families
from asmgen.kernels.families import Family
from asmgen.kernels.gemm.family import families as gemm_families
from asmgen.kernels.gemm.matmul import matmul
from asmgen.kernels.gemm.sgemm import SGEMM
from asmgen.kernels.grouped.matmul import GROUPED_MATMUL
from asmgen.kernels.layers.family import FAMILIES as LAYER_FAMILIES
from asmgen.kernels.memory.family import FAMILIES as MEMORY_FAMILIES
from asmgen.kernels.scaled.family import families as scaled_families
from asmgen.kernels.scaled.matmul import scaled_matmul

_FAMILIES = (
    *gemm_families(matmul),
    SGEMM,
    GROUPED_MATMUL,
    *scaled_families(scaled_matmul),
    *attention_families(),
    *MEMORY_FAMILIES,
    *LAYER_FAMILIES,
)
catalogue: dict[str, Family] = {family.name: family for family in _FAMILIES}
