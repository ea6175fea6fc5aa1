"""`tcgen05.mma`: products that one thread starts, for its block or for its pair.

Each block of a pair has half of A's rows and half of B's columns in its shared memory, and gets its own rows
of the result. Each quarter of a block works from its own lanes of tensor memory, so whatever several quarters
need there, such as scales, must be in all of them. Sums are made in float64 and rounded once.
"""

from __future__ import annotations

import numpy as np

from asmgen import ir
from asmgen.core.tensor_map import GRANULE
from asmgen.sim.accesses import Proxy
from asmgen.sim.findings import Unsupported
from asmgen.sim.floats import format_of
from asmgen.sim.grid import Array
from asmgen.sim.ptx import fragments, sparsity
from asmgen.sim.ptx.operands import Source
from asmgen.sim.ptx.program import Step
from asmgen.sim.ptx.semantics.tcgen05 import descriptors, layouts
from asmgen.sim.ptx.semantics.tcgen05.descriptors import Factor, Form, Misdescribed
from asmgen.sim.ptx.semantics.tcgen05.memory import BAND, TensorMemory, blocks_of, require_lane, split
from asmgen.sim.ptx.semantics.tcgen05.moves import shift_rows
from asmgen.sim.ptx.semantics.tcgen05.queues import Queues, threads_of
from asmgen.sim.ptx.site import Site, semantics
from asmgen.sim.ptx.strand import LANES, Strand

_K_BYTES = 32
_WORD_BYTES = 4
_OPERANDS = ("d", "a", "b", "metadata", "instruction", "disabled_lanes", "scale_a", "scale_b", "accumulate")


@semantics("tcgen05.mma", "tcgen05.mma.ws")
def multiply(site: Site) -> Step:
    form = Form(site["kind"].removeprefix("kind::"), site["blocks"] or 1, "sp" in site, "ws" in site)
    if form.kind not in descriptors.KINDS or site["lookup"]:
        raise Unsupported(site.instruction.opcode)
    sources = {name: _source(site, name) for name in (*_OPERANDS, "zero_columns") if site.has(name)}

    def step(strand: Strand) -> None:
        for thread in threads_of(strand):
            _Multiplication(site, form, thread, {name: read(thread) for name, read in sources.items()}).run()

    return step


def _source(site: Site, name: str) -> Source:
    return (
        site.address(name, "tensor").read if isinstance(site.operand(name), ir.Address) else site.source(name)
    )


class _Multiplication:
    """One run of the instruction at `site`, with the `given` values of its operands.

    A block's matrices are kept as `[quarter, line, k]`, where a line is a row of A or a column of B.
    """

    def __init__(self, site: Site, form: Form, thread: Strand, given: dict[str, Array]) -> None:
        self._site, self._form, self._thread, self._given = site, form, thread, given
        bits = int(given["instruction"][0])
        self._refuse_rarities(bits)
        try:
            self._product = descriptors.product(form, bits)
        except Misdescribed as mistake:
            deed = f"gives the instruction descriptor {bits:#010x}, one {mistake}"
            raise thread.fault("descriptor", 0, deed) from None
        self._blocks = blocks_of(thread, form.blocks)
        self._rows = self._product.rows // form.blocks
        is_half = self._rows == 64 and not form.keeps_weights and (form.blocks == 1 or form.is_sparse)
        self._path = layouts.datapath(self._rows, is_half)
        self._lane, _ = split(given["d"])
        require_lane(thread, self._lane, [0, BAND] if is_half else [0])
        self._lanes = self._path.lanes + self._lane
        self._memory, queues = thread.machine.unit(TensorMemory), thread.machine.unit(Queues)
        self._job = queues.start(thread, "pipelined", site.variant.form.name)
        self._operation = queues.operation(self._job)

    def run(self) -> None:
        site, form, product, path = self._site, self._form, self._product, self._path
        is_a_shared = not isinstance(site.operand("a"), ir.Address)
        a = self._shared("a", product.a, self._rows, _K_BYTES) if is_a_shared else None
        b = self._shared("b", product.b, product.columns // form.blocks, _K_BYTES << form.is_sparse)
        columns = b.reshape(path.parts, product.columns // path.parts, -1)[path.part]
        for index, block in enumerate(self._blocks):
            left, right = self._held_a(block) if a is None else a[index][path.rows], columns
            if form.is_sparse:
                left = sparsity.spread(self._thread, left, self._metadata(block, left), product.a.bits, True)
            if form.is_scaled:
                left = self._scaled(block, "scale_a", product.a, left, path.rows)
                right = self._scaled(block, "scale_b", product.b, right, np.arange(right.shape[1]))
            self._add(index, product.sign * left @ right.swapaxes(1, 2))
            if "ashift" in site:
                shift_rows(self._thread, self._job, block, split(self._given["a"])[1])

    def _refuse_rarities(self, bits: int) -> None:
        masks = int(self._given["zero_columns"][0]) if "zero_columns" in self._given else 0
        if masks >> 39 & 1 or masks >> 56:
            raise self._thread.refusal("tcgen05.mma.ws with a mask or a shift of B's columns")
        if self._form.is_scaled and bits >> 31:
            raise self._thread.refusal("tcgen05.mma with a K of 96")

    def _shared(self, name: str, factor: Factor, lines: int, k_bytes: int) -> Array:
        """Each block's `lines` lines of a factor, as `[block, line, k]`."""
        thread, depth = self._thread, k_bytes * 8 // factor.bits
        descriptor = descriptors.matrix_descriptor(thread, int(self._given[name][0]))
        if (descriptor.atom > GRANULE) != (factor.is_transposed and factor.bits == 32):
            deed = f"gives {name.upper()} the wrong swizzle: atoms of 32 bytes go with transposed tf32"
            raise thread.fault("descriptor", 0, deed)
        stored, length = (depth, lines) if factor.is_transposed else (lines, depth)
        units = descriptor.units(stored, length * factor.bits // 8, factor.is_transposed)
        access = self._site.access(reads=True, proxy=Proxy.ASYNC)
        ranks = thread.machine.spaces.ranks(np.array(self._blocks))
        content = descriptor.read(thread, access, self._operation, units, ranks)
        if factor.dtype.name in ("e2m3", "e3m2"):
            content = fragments.unpadded(content, 6)
        # Sixteen e2m1 that have 16 bytes are packed into the first 8.
        elements = fragments.numbers(content, factor.dtype)[:, : GRANULE * 8 // factor.bits]
        matrices = elements.reshape(len(ranks), stored, length)
        return matrices.swapaxes(1, 2) if factor.is_transposed else matrices

    def _read(self, block: int, name: str, lanes: Array, columns: Array) -> Array:
        """The words at these `lanes` and `columns`, which count from the address of the operand `name`."""
        lane, column = split(self._given[name])
        require_lane(self._thread, lane, [self._lane])
        words = self._memory.access(
            self._thread, self._job, block, lanes, column + columns, reads=True, writes=False
        )
        return words[lanes, column + columns]

    def _held_a(self, block: int) -> Array:
        factor = self._product.a
        if factor.is_transposed:
            raise self._thread.fault("descriptor", 0, "transposes an A that is in tensor memory")
        words = self._read(block, "a", self._lanes[..., None], np.arange(_K_BYTES // _WORD_BYTES))
        content = np.ascontiguousarray(words).view(np.uint8)
        if factor.dtype.bits < factor.bits:
            return fragments.numbers(content >> fragments.FP4_SHIFT, factor.dtype)[..., ::2]
        return fragments.numbers(content, factor.dtype)

    def _metadata(self, block: int, packed: Array) -> Array:
        """The four bits of each `[quarter, row, chunk]` of a sparse A."""
        lanes, bits = self._lanes[..., None], self._product.a.bits
        chunk = np.arange(sparsity.chunks_in(packed, bits))
        column, nibble = np.divmod(chunk, 8)
        if bits >= 16:
            # Rows that are eight apart swap halves: the first lane has the start of both.
            column, nibble = column + self._product.selector, chunk % 4 + (lanes & 8) // 2
            lanes = lanes & ~8 | chunk // 4 * 8
        return self._read(block, "metadata", lanes, column) >> 4 * nibble & 0xF

    def _scaled(self, block: int, name: str, factor: Factor, matrix: Array, lines: Array) -> Array:
        """`matrix`, with each run along K times its scale. `lines` count within a block or a part."""
        site, form = self._site, format_of(self._product.scale_type)
        count = site["V"] or (1 if factor.bits == 8 else 4 if site["run"] == 16 else 2)
        if factor.scale_byte % count:
            deed = f"takes {count} scales from byte {factor.scale_byte} of a word, no multiple of {count}"
            raise self._thread.fault("descriptor", 0, deed)
        words = self._read(block, name, layouts.QUARTERS + lines % LANES, lines // LANES)
        scales = form.decode(words[..., None] >> 8 * (factor.scale_byte + np.arange(count)) & form.nan)
        return np.asarray(matrix.reshape(*scales.shape, -1) * scales[..., None]).reshape(matrix.shape)

    def _add(self, index: int, total: Array) -> None:
        """Add to the sums of the pair's block number `index`, or replace them."""
        site, given, dtype = self._site, self._given, self._product.dtype
        lanes, total = self._lanes.ravel(), total.reshape(self._lanes.size, -1)
        if "disabled_lanes" in given:
            masks = np.ravel(given["disabled_lanes"]).reshape(len(self._blocks), -1)[index]
            is_enabled = masks[lanes // LANES] >> lanes % LANES & 1 == 0
            lanes, total = lanes[is_enabled], total[is_enabled]
        first, keeps = split(given["d"])[1], bool(given["accumulate"][0])
        columns = first + np.arange(total.shape[1])
        words = self._memory.access(
            self._thread, self._job, self._blocks[index], lanes, columns, reads=keeps, writes=True
        )
        place, storage = (lanes, slice(first, first + len(columns))), f"u{dtype.size}"
        if keeps:
            sums = fragments.numbers(words[place].astype(storage).view(np.uint8), dtype)
            total = total + (sums * 0.5 ** site.constant("scale_d") if site.has("scale_d") else sums)
        words[place] = fragments.rounded(total, dtype, self._product.saturates).view(storage)
