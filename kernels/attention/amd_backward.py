"""Attention's gradients on AMD's matrix units, by two kernels that each make the scores again.

With P the weights, dS = P ∘ (grad Vᵀ − δ), where δ is each row's sum of grad ∘ output. In the first kernel
a wave keeps queries and sums dQ = dS K. In the second it keeps keys, and sums dV = Pᵀ grad and dK = dSᵀ Q
over all the heads that share them. That is seven products where five would do, but every element of a result
is summed by one lane in one order, with no atomics, and dS never leaves its registers.

The first kernel leaves *notes* for the second. For each head they are two rows of f32, as long as its tiles
of queries: what to add to a scaled score for the logarithm of its weight, and δ.
"""

from __future__ import annotations

import math
import operator

from asmgen import Module, Target, as_target, gcn
from asmgen.gcn import Ptr, Value, f16, f32, s32, u32, u64
from asmgen.kernels.attention.amd_designs import Kernel
from asmgen.kernels.attention.amd_parts import Wave, builder
from asmgen.tile.amd import (
    Accumulator,
    ColumnVector,
    GlobalMatrix,
    RegisterOperand,
    RowScales,
    chain,
    load,
    map_elements,
    mask_columns,
    reduce_rows,
    row_indices,
    store,
)


def query_gradient(kernel: Kernel, target: Target | str) -> Module:
    """After the parameters of a `_Wave`, it takes the output, dq and the log-sum-exp."""
    with builder(kernel, target) as built:
        wave = _Wave(kernel, target)
        sizes, head, shared_head = wave.sizes, wave.head, wave.head // wave.sizes.group
        output = wave.array("output", sizes.queries, sizes.value_size)(head)
        dq = wave.array("dq", sizes.queries, sizes.key_size)(head)
        grad, k, v = wave.grad(head), wave.k(shared_head), wave.v(shared_head)
        offsets, deltas = _take_notes(wave, grad, output, gcn.param(Ptr[f32], "lse"))

        first = wave.scoring(wave.own(wave.q(head)), k), wave.scoring(wave.own(grad), v)
        weights, slopes = (link.sums for link in first)
        gradient = _Gradient(wave)
        second = wave.weighing(gradient.sums, k)
        for step in chain(first, [second], wave.steps_over_keys(), ahead=kernel.design.ahead):
            map_elements(weights, wave.weight, offsets)
            wave.hide_keys(weights, step, 0.0)
            map_elements(slopes, _slope, weights, deltas)
            gradient.round(slopes, second.left)
        gradient.store(dq, wave.scale)
    return built.module()


def key_gradients(kernel: Kernel, target: Target | str) -> Module:
    """After the parameters of a `_Wave`, it takes dk and dv. Its scores are transposed: a row is a key."""
    with builder(kernel, target) as built:
        wave, columns = _Wave(kernel, target), kernel.design.columns
        sizes, of_keys, of_values = wave.sizes, _Gradient(wave), _Gradient(wave)
        dk = wave.array("dk", sizes.keys, sizes.key_size)(wave.head)
        dv = wave.array("dv", sizes.keys, sizes.value_size)(wave.head)
        keys, values = wave.own(wave.k(wave.head)), wave.own(wave.v(wave.head))
        # Queries beyond the last are zeros, and so are their gradients, so they add nothing.
        start = wave.top if kernel.causal else 0
        steps = (gcn.maximum(sizes.queries, start + 1) - (start + 1)) // columns + 1

        for member in gcn.loop(sizes.group):
            head = wave.head * sizes.group + member
            q, grad, notes = wave.q(head), wave.grad(head), wave.notes(head)
            first = wave.scoring(keys, q, start), wave.scoring(values, grad, start)
            second = wave.weighing(of_values.sums, grad, start), wave.weighing(of_keys.sums, q, start)
            weights, slopes = (link.sums for link in first)
            offsets, deltas = vectors = ColumnVector(weights), ColumnVector(weights)
            _read_notes(vectors, notes, start)
            for step in chain(first, second, steps, ahead=kernel.design.ahead):
                query = start + step * columns
                map_elements(weights, wave.weight, offsets)
                if kernel.causal:
                    _hide_earlier(weights, wave.row.view(s32) - query.view(s32))
                map_elements(slopes, _slope, weights, deltas)
                _read_notes(vectors, notes, query + columns)
                of_values.round(weights, second[0].left)
                of_keys.round(slopes, second[1].left)
        of_keys.store(dk, wave.scale)
        of_values.store(dv, 1.0)
    return built.module()


class _Wave(Wave):
    """Its further parameters are the scale, the notes and the length of their rows, then grad, q, k and v."""

    def __init__(self, kernel: Kernel, target: Target | str) -> None:
        super().__init__(kernel)
        sizes, self.scale = self.sizes, gcn.param(f32, "scale")
        self._notes, self._noted = gcn.param(Ptr[f32], "notes"), gcn.param(u32, "noted")
        self.grad = self.array("grad", sizes.queries, sizes.value_size)
        self.q = self.array("q", sizes.queries, sizes.key_size)
        self.k = self.array("k", sizes.keys, sizes.key_size)
        self.v = self.array("v", sizes.keys, sizes.value_size)
        # A long row's weights are mostly denormal in f16, which that target's products take for zero.
        self.loses_denormals = kernel.dtype is f16 and as_target(target).name == "gfx90a"

    def notes(self, head: Value) -> GlobalMatrix:
        first = self._notes + self.head_number(head) * (2 * self._noted.to(u64))
        return GlobalMatrix(first, (2, self._noted), self._noted)

    def weight(self, score: Value, offset: Value) -> Value:
        return gcn.fast.exp2(gcn.fma(score, self.exponent, offset))


class _Gradient:
    """A wave's rows of dq, dk or dv."""

    def __init__(self, wave: _Wave) -> None:
        self.sums, self._row = wave.sums(), wave.row
        self._scales = RowScales(self.sums) if wave.loses_denormals else None

    def round(self, factors: Accumulator, operand: RegisterOperand) -> None:
        """Make the left `operand` of the next product that is added."""
        if self._scales:
            self._scales.apply(factors)
        operand.convert(factors, quick=True)

    def store(self, matrix: GlobalMatrix, scale: Value | float) -> None:
        if self._scales:
            map_elements(self.sums, operator.mul, self._scales.inverses())
        store(self.sums, matrix, (self._row, 0), finish=lambda value, _: value * scale)


def _slope(of_weight: Value, weight: Value, delta: Value) -> Value:
    return (of_weight - delta) * weight


def _take_notes(
    wave: _Wave, grad: GlobalMatrix, output: GlobalMatrix, lse: Ptr[f32]
) -> tuple[list[Value], list[Value]]:
    """Write this wave's part of the notes, and give it as two row vectors."""
    products, outputs = (
        Accumulator(f32, wave.kernel.design.rows, wave.kernel.head_size, cleared=False) for _ in "go"
    )
    load(products, grad, (wave.row, 0))
    load(outputs, output, (wave.row, 0))
    map_elements(products, operator.mul, outputs)
    deltas, offsets = reduce_rows(products, operator.add), []
    count, notes = wave.sizes.queries, wave.notes(wave.head)
    of_head = lse + wave.head_number(wave.head) * count.to(u64)
    for index, delta in zip(row_indices(products), deltas, strict=True):
        query = wave.row + index
        offset = of_head[gcn.minimum(query, count - 1)] * -math.log2(math.e)
        offsets.append(gcn.select(query < count, offset, -math.inf))
        # The lanes that share a row write the same.
        notes.pointer[query], (notes.pointer + notes.stride)[query] = offsets[-1], delta
    return offsets, deltas


def _read_notes(vectors: tuple[ColumnVector, ColumnVector], notes: GlobalMatrix, query: Value | int) -> None:
    for row, vector in enumerate(vectors):
        vector.load(notes, (row, query))


def _hide_earlier(weights: Accumulator, lead: Value) -> None:
    """Clear the weights of queries that are before their key. Key 0 is `lead` past query 0."""
    with gcn.when(lead + weights.shape[0] > 1):
        mask_columns(weights, [lead + each.view(s32) for each in row_indices(weights)], 0.0, leading=True)
