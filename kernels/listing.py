"""The catalogue. Importing it imports every kernel, which a caller of one function has no need of."""

from collections.abc import Mapping
from types import MappingProxyType

from asmgen.kernels.attention.family import FAMILIES as ATTENTION
from asmgen.kernels.families import Family
from asmgen.kernels.gemm.family import FAMILIES as GEMM
from asmgen.kernels.grouped.family import FAMILIES as GROUPED
from asmgen.kernels.layers.family import FAMILIES as LAYERS
from asmgen.kernels.memory.family import FAMILIES as MEMORY
from asmgen.kernels.scaled.family import FAMILIES as SCALED

catalogue: Mapping[str, Family] = MappingProxyType(
    {family.name: family for family in (*GEMM, *GROUPED, *SCALED, *ATTENTION, *MEMORY, *LAYERS)}
)
