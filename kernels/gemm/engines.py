"""What `matmul` needs to know of an engine.

The front end checks the arguments, broadcasts the batches and copies what an engine can't take. An
engine sees only matrices that are not empty, with equal leading axes, and a C that overlaps nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from asmgen import Device, DType
from asmgen.kernels.common.engines import Offering
from asmgen.ptx import s32
from asmgen.runtime import ArrayView, tma_obstacle

Role = Literal["a", "b", "c"]


class Request(NamedTuple):
    """All of a call of `matmul` but its arrays. `variant` is one of the engine's."""

    device: Device
    variant: str
    activation: str | None


@dataclass(frozen=True, slots=True)
class Engine(Offering):
    """Kernels that multiply matrices.

    The catalogue lists the `variants` under `family`, except "auto", which is always matmul's.
    `launch(request, matrices, bias)` starts a kernel on A, B and C, which have at most `batch_axes`
    leading axes. One that `takes` refuses is first copied to where its rows, or else its columns, are
    padded to 128 bytes, and a store may overrun into that padding. `fuses` is whether the kernels can
    add a bias and apply an activation, and `writes_columns` whether C may be column-major.
    `bypass(request, matrices, bias)` may make a product with no copy of B or C, and says whether it did.
    """

    launch: Callable[[Request, Sequence[ArrayView], ArrayView | None], None]
    takes: Callable[[ArrayView, Role], bool]
    family: str = "matmul"
    batch_axes: int = 0
    fuses: bool = True
    writes_columns: bool = True
    bypass: Callable[[Request, Sequence[ArrayView], ArrayView | None], bool] | None = None

    def family_of(self, variant: str) -> str:
        return "matmul" if variant == "auto" else self.family


def tma_takes(matrices: ArrayView, role: Role) -> bool:
    """Whether TMA can read the matrices, or write them for C, by rows or by columns."""
    return any(not tma_obstacle(each, store=role == "c") for each in (matrices, matrices.T))


def result_type(dtype: DType) -> DType:
    return s32 if dtype.is_integer else dtype
