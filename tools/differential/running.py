"""Runs trials on a device. Those with the same inputs share a kernel, which loads them once."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from asmgen import Device, ptx
from asmgen.core.dtypes import find_dtype
from asmgen.core.targets import Version
from tools.differential.values import Array, operands

BLOCK = 256

_CELL = 16
"""The bytes of memory that a thread has for an atomic, which are enough for any vector."""

_MOST_IN_A_KERNEL = 128

_PROLOGUE = """\
.version {version}
.target {target}
.address_size 64
.visible .entry trials(.param .u64 inputs, .param .u64 outputs) {{
.shared .align 16 .b8 cells[{cells}];
.reg .b16 %flag; .reg .b32 %scratch, %thread, %row, %cell; .reg .b64 %in, %out, %at, %to<17>; .reg .b128 %new;
ld.param.u64 %in, [inputs]; ld.param.u64 %out, [outputs];
mov.u32 %thread, %tid.x; mov.u32 %row, %ctaid.x; mad.lo.u32 %row, %row, {block}, %thread;
mov.u32 %cell, cells; mad.lo.u32 %cell, %thread, 16, %cell;
"""


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a trial took and gave, as a row of bytes for each thread."""

    trial: str
    inputs: list[Array]
    outputs: list[Array]


def run(
    device: Device,
    trials: Iterable[str],
    version: Version,
    seed: int,
    rows: int,
    each: Callable[..., Iterable[Any]] = map,
) -> Iterator[Outcome]:
    """The outcome of each trial, grouped by kernel. `each` maps over those, and may do so in parallel."""

    def launch(batch: Sequence[str]) -> list[Outcome]:
        names = _inputs(batch[0])
        inputs = operands([name.partition("_")[2] for name in names], list(map(_size, names)), seed, rows)
        sizes = [[_size(name) for name in _outputs(trial)] for trial in batch]
        results = np.zeros(rows * sum(map(sum, sizes)), np.uint8)
        kernel = device.load(ptx.parse(source(batch, device.target.name, version, rows)))["trials"]
        kernel.launch(
            np.concatenate([each.ravel() for each in inputs]), results, grid=rows // BLOCK, block=BLOCK
        )
        columns = iter(np.split(results, rows * np.cumsum([size for own in sizes for size in own])))
        return [
            Outcome(trial, inputs, [next(columns).reshape(rows, size) for size in own])
            for trial, own in zip(batch, sizes, strict=True)
        ]

    for outcomes in each(launch, batches(trials)):
        yield from outcomes


def batches(trials: Iterable[str]) -> Iterator[list[str]]:
    alike: dict[tuple[str, ...], list[str]] = {}
    for trial in trials:
        alike.setdefault(_inputs(trial), []).append(trial)
    for group in alike.values():
        yield from (group[at : at + _MOST_IN_A_KERNEL] for at in range(0, len(group), _MOST_IN_A_KERNEL))


def source(batch: Sequence[str], target: str, version: Version, rows: int) -> str:
    """A kernel for trials with the same inputs. Each input and output is a column of `rows` values."""
    inputs, outputs = _inputs(batch[0]), dict.fromkeys(name for trial in batch for name in _outputs(trial))
    lines = [_PROLOGUE.format(version=version, target=target, cells=_CELL * BLOCK, block=BLOCK)]
    lines += [f".reg .{_type(name)} {name};" for name in dict.fromkeys((*inputs, *outputs))]
    lines += [f"mad.wide.u32 %to{size}, %row, {size}, %out;" for size in sorted(set(map(_size, outputs)))]
    offset = 0
    for name in inputs:
        lines += [f"mad.wide.u32 %at, %row, {_size(name)}, %in;", _load(name, f"[%at+{offset}]")]
        offset += rows * _size(name)
    offset = 0
    for trial in batch:
        stores = []
        for name in _outputs(trial):
            place = f"[%to{_size(name)}+{offset}]"
            offset += rows * _size(name)
            if name.startswith("%m"):
                trial = _on_memory(trial, name, place)
            else:
                stores.append(_store(name, place))
        lines += [f"{trial};", *stores]
    return "\n".join([*lines, "ret;\n}\n"])


def _on_memory(trial: str, name: str, place: str) -> str:
    """`trial`, acting on memory that starts as the input `name` and ends up at `place`."""
    if ".shared" not in trial:
        return f"st.global.b128 {place}, {name}; {trial.replace(f'[{name}]', place)}"
    update = f"st.shared.b128 [%cell], {name}; {trial.replace(name, '%cell')}"
    return f"{update}; ld.shared.b128 %new, [%cell]; st.global.b128 {place}, %new"


def _load(name: str, place: str) -> str:
    if _type(name) == "pred":
        return f"ld.global.u8 %flag, {place}; setp.ne.b16 {name}, %flag, 0;"
    return f"ld.global.{_type(name)} {name}, {place};"


def _store(name: str, place: str) -> str:
    if _type(name) == "pred":
        return f"selp.b16 %flag, 1, 0, {name}; st.global.b8 {place}, %flag;"
    return f"st.global.{_type(name)} {place}, {name};"


def _inputs(trial: str) -> tuple[str, ...]:
    return tuple(sorted(set(re.findall(r"%[am]\d+_\w+", trial))))


def _outputs(trial: str) -> list[str]:
    return re.findall(r"%[dm]\d+_\w+", trial)


def _type(name: str) -> str:
    return "pred" if name.endswith(("_pred", "_few1")) else f"b{8 * _size(name)}"


def _size(name: str) -> int:
    kind = name.partition("_")[2].replace("few", "b")
    dtype = find_dtype(kind)
    return _CELL if name.startswith("%m") else dtype.size if dtype else 4
