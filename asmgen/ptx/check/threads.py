"""What follows from a thread's index alone: the values that it computes, and the lines that it can reach.

Threads are numbered as warps take them. Without `.reqntid` only the block's first row is followed, as far as
it could go, so some of those threads may not exist.
"""

from __future__ import annotations

import functools
import heapq
import itertools
import math
import operator
from collections.abc import Callable, Iterator

from asmgen.core.dtypes import DType, find_dtype
from asmgen.core.targets import MOST_THREADS
from asmgen.ir import Expression, Modified, Name, Number, Operand
from asmgen.ptx.check.paths import Code, Line
from asmgen.ptx.resolve import Symbol
from asmgen.ptx.syntax import evaluate

LANES = 32

Values = tuple[int, ...]
"""A number for each thread, or one for them all."""

_DEEPEST = 40
_FARTHEST = 200
_AXES = ("x", "y", "z")
_OPERATIONS: dict[str, Callable[..., int]] = {
    "mov": int, "cvt": int, "not": operator.invert,
    "add": operator.add, "sub": operator.sub, "mul.lo": operator.mul, "mad.lo": lambda a, b, c: a * b + c,
    "and": operator.and_, "or": operator.or_, "xor": operator.xor, "min": min, "max": max,
    "shl": lambda a, b: a << min(b % (1 << 32), 64), "shr": lambda a, b: a >> min(b % (1 << 32), 64),
    "div": operator.floordiv, "rem": operator.mod, "selp": lambda a, b, c: a if c else b,
    "setp.eq": operator.eq, "setp.ne": operator.ne,
    "setp.lt": operator.lt, "setp.le": operator.le, "setp.gt": operator.gt, "setp.ge": operator.ge,
    "setp.lo": operator.lt, "setp.ls": operator.le, "setp.hi": operator.gt, "setp.hs": operator.ge,
}  # fmt: skip


def members(threads: int) -> Iterator[int]:
    """The threads of a set, which is a bit mask."""
    return (thread for thread in range(threads.bit_length()) if threads >> thread & 1)


def _set_of(predicates: Values) -> int:
    """The threads whose predicate is true. In hex each byte is 00 or 01, so its second digit is the bit."""
    return int(bytes(map(bool, reversed(predicates))).hex()[1::2], 2)


def value_for(values: Values, thread: int) -> int:
    return values[thread % len(values)]


class Threads:
    """The `count` threads that a block running `code` can have, or if `is_fixed`, must have."""

    def __init__(self, code: Code) -> None:
        self._code = code
        required = code.setting("reqntid")
        self.is_fixed = bool(required) and math.prod(required) <= MOST_THREADS
        self.count = min(math.prod(required or code.setting("maxntid") or (MOST_THREADS,)), MOST_THREADS)
        self._shape = (*required, 1, 1)[:3] if self.is_fixed else None
        self._everyone = (1 << self.count) - 1
        self._results: dict[int, Values | None] = {}
        self._conditions: dict[int, int | None] = {}

    def values(self, index: int, operand: Operand, depth: int = 0) -> Values | None:
        """What `operand` holds at line `index`, if that follows from the thread's index."""
        if isinstance(operand, Number | Expression) and not any(operand.names()):
            return (value,) if isinstance(value := evaluate(operand).value, int) else None
        if not isinstance(operand, Name) or depth > _DEEPEST:
            return None
        registers = self._code.lines[index].registers(operand)
        if not registers or registers[0].special:
            return self._special(operand.text)
        if "." in operand.text or (source := self._definition(index, registers[0])) is None:
            return None
        if source not in self._results:
            self._results[source] = None
            self._results[source] = self._compute(source, depth + 1)
        return self._results[source]

    def satisfying(self, index: int) -> int | None:
        """The threads whose guard lets them run line `index`, if that is known."""
        guard = self._code.lines[index].instruction.guard
        if guard is None:
            return self._everyone
        if index not in self._conditions:
            self._conditions[index] = self._passing(index, guard)
        return self._conditions[index]

    def exits(self, index: int) -> Iterator[tuple[int, bool, int]]:
        """Each of `Code.exits`, with the threads that may take it."""
        running = self.satisfying(index)
        for target, runs in self._code.exits(index):
            if running is None:
                yield target, runs, self._everyone
            else:
                yield target, runs, running if runs else running ^ self._everyone

    def arriving(self, index: int) -> int:
        """The threads that may come to line `index`. No others can."""
        return self._arrivals[self._blocks[index]]

    def running(self, index: int) -> int:
        """The threads that may come to line `index` and pass its guard."""
        running = self.satisfying(index)
        return self.arriving(index) & (self._everyone if running is None else running)

    def _passing(self, index: int, guard: Operand) -> int | None:
        if not (values := self.values(index, next(guard.names()))):
            return None
        true = self._everyone if len(values) == 1 and values[0] else _set_of(values)
        return true ^ self._everyone if isinstance(guard, Modified) else true

    @functools.cached_property
    def _blocks(self) -> list[int]:
        return [number for number, block in enumerate(self._code.graph.blocks) for _ in block.steps]

    @functools.cached_property
    def _arrivals(self) -> list[int]:
        blocks = self._code.graph.blocks
        arrivals, pending = [self._everyone] + [0] * (len(blocks) - 1), [0]
        while pending:
            number = heapq.heappop(pending)
            for target, _, threads in self.exits(blocks[number].steps[-1]):
                if (
                    target < len(self._blocks)
                    and arrivals[number] & threads & ~arrivals[self._blocks[target]]
                ):
                    arrivals[self._blocks[target]] |= arrivals[number] & threads
                    heapq.heappush(pending, self._blocks[target])
        return arrivals

    @functools.cached_property
    def _writers(self) -> dict[Symbol, list[int]]:
        writers: dict[Symbol, list[int]] = {}
        for index, line in enumerate(self._code.lines):
            for register in line.written:
                writers.setdefault(register, []).append(index)
        return writers

    def _definition(self, index: int, register: Symbol) -> int | None:
        """The line that wrote what `register` holds at line `index`, if only one can have."""
        writers = self._writers.get(register, [])
        if len(writers) < 2 and not register.is_parameter:
            return next(iter(writers), None)
        blocks, found = self._code.graph.blocks, set()
        pending, seen = [(self._blocks[index], index)], set[int]()
        while pending:
            number, stop = pending.pop()
            before = range(stop - 1, blocks[number].steps.start - 1, -1)
            writer = next((at for at in before[:_FARTHEST] if register in self._code.lines[at].written), None)
            if writer is not None:
                found.add(writer)
            elif not number or max(len(before), len(seen)) > _FARTHEST:
                return None
            else:
                fresh = set(blocks[number].predecessors) - seen
                seen |= fresh
                pending += [(each, blocks[each].steps.stop) for each in fresh]
        return found.pop() if len(found) == 1 else None

    def _special(self, name: str) -> Values | None:
        register, _, axis = name.partition(".")
        if name == "%laneid":
            return tuple(thread % LANES for thread in range(self.count))
        if self._shape is None or axis not in _AXES:
            return tuple(range(self.count)) if name == "%tid.x" else None
        side, step = self._shape[_AXES.index(axis)], math.prod(self._shape[: _AXES.index(axis)])
        if register == "%tid":
            return tuple(thread // step % side for thread in range(self.count))
        return (side,) if register == "%ntid" else None

    def _compute(self, index: int, depth: int) -> Values | None:
        line = self._code.lines[index]
        words = line.instruction.opcode.split(".")
        types = [dtype for word in words if (dtype := find_dtype(word))]
        name = ".".join(word for word in words if not find_dtype(word))
        if not _has_one_result(line) or not types or any(dtype.is_float for dtype in types):
            return None
        if name == "shfl.sync.idx":
            return _if_uniform(self.values(index, line.instruction.operands[1], depth))
        if name not in _OPERATIONS or any(dtype.name.endswith(("x2", "x4")) for dtype in types):
            return None
        sources = []
        for operand in line.instruction.operands[1:]:
            if (values := self.values(index, operand, depth)) is None:
                return None
            sources.append(_as_type(values, types[-1]))
        # Python rounds a negative quotient the other way.
        if name in ("div", "rem") and (min(sources[0]) < 0 or min(sources[1]) < 1):
            return None
        results = map(_OPERATIONS[name], *map(itertools.cycle, sources))
        return _as_type(tuple(itertools.islice(results, max(map(len, sources)))), types[0])


def _has_one_result(line: Line) -> bool:
    """Whether it always writes all of one register, and nothing else."""
    return len(line.step.writes) == 1 and isinstance(line.instruction.operands[0], Name)


def _as_type(values: Values, dtype: DType) -> Values:
    half = 1 << dtype.bits - 1 if dtype.family == "signed" else 0
    span = 1 << dtype.bits
    if -half <= min(values) and max(values) < span - half:
        return values
    return tuple([(value + half) % span - half for value in values])


def _if_uniform(values: Values | None) -> Values | None:
    """A shuffle changes nothing in values that are the same across each warp."""
    is_uniform = values and all(value == values[at - at % LANES] for at, value in enumerate(values))
    return values if is_uniform else None
