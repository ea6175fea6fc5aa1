"""A judge of waits that shares nothing with asmgen: it reads a compiler's text, and walks paths through it.

Along a path it keeps the operations that the waits so far guarantee to be complete. It knows only what
AMD's manuals say of the counters: operations of one kind complete in order, but for scalar and flat ones.
"""

import random
import re
from dataclasses import dataclass, field

PADDING = re.compile(r"^[ \t]*(s_waitcnt\w*|s_nop)[ \t].*\n", re.M)

_REGISTER = re.compile(r"\b([vsa])(?:(\d+)\b|\[(\d+):(\d+)\])|\b(vcc)")
_CACHE = re.compile(r"buffer_(wb|inv|gl\d_inv)")
_VECTOR_MEMORY = ("global_", "buffer_", "tbuffer_", "scratch_", "flat_")


def stripped(text):
    return PADDING.sub("", text)


def wait_states(text):
    return sum(int(count) + 1 for count in re.findall(r"^\s*s_nop (\d+)", text, re.M))


def registers(text):
    return {
        (file or vcc, number)
        for file, single, first, last, vcc in _REGISTER.findall(text)
        for number in range(int(single or first or 0), int(single or last or 0) + 1)
    }


@dataclass
class Line:
    """An instruction, and the (counter, count) of each wait since the instruction or label before it."""

    text: str
    waits: list = field(default_factory=list)

    def __post_init__(self):
        self.opcode, _, operands = self.text.partition(" ")
        self.touches = registers(operands)
        self.is_direct = "_lds_" in self.opcode or operands.endswith(" lds")
        self.is_invalidation = bool(_CACHE.match(self.opcode)) and "inv" in self.opcode
        self.is_write_back = self.opcode == "buffer_wbl2"
        self.is_fence = self.opcode == "s_barrier" or self.is_invalidation or self.is_write_back
        returns = re.search(r"load|read|permute|swizzle|rtn|memtime|memrealtime", self.opcode) or (
            "atomic" in self.opcode and re.search(r"\b(glc|sc0)\b", operands)
        )
        self.results = registers(operands.partition(",")[0]) if returns and not self.is_direct else set()
        self.sources = registers(operands.partition(",")[2]) if self.results else self.touches

    def queues(self, has_vscnt):
        """Each counter that it adds to, with the kind within which it keeps its order, if any."""
        opcode = self.opcode
        if opcode.startswith("ds_"):
            return [("lgkmcnt", "lds")]
        if re.match(r"s_(load|buffer_load|memtime|memrealtime|sendmsg)", opcode):
            return [("lgkmcnt", None)]
        if not opcode.startswith(_VECTOR_MEMORY) or self.is_invalidation:
            return []
        counter = "vscnt" if has_vscnt and not self.results else "vmcnt"
        if opcode.startswith("flat_"):
            return (
                [(counter, "memory"), ("lgkmcnt", "lds")]
                if has_vscnt
                else [(counter, None), ("lgkmcnt", None)]
            )
        return [(counter, "memory")]


def listing(text):
    """The labels and instructions of `text`, with each wait attached to what follows it."""
    lines, waits = [], []
    for raw in text.partition(".amdgpu_metadata")[0].splitlines():
        line = " ".join(raw.partition(";")[0].split())
        if line.startswith("s_waitcnt_vscnt"):
            waits.append(("vscnt", int(line.split()[-1], 0)))
        elif line.startswith("s_waitcnt "):
            waits += [(counter, int(count)) for counter, count in re.findall(r"(\w+)\((\d+)\)", line)]
        elif re.fullmatch(r"[\w.$]+:|[a-z].*", line) and not line.startswith(("s_waitcnt", "s_nop", "v_nop")):
            lines.append(Line(line, waits))
            waits = []
    return lines


def paths(lines, seed, count, length=4000):
    """Random walks from the start of each function, as indices into `lines`."""
    rng = random.Random(seed)
    labels = {line.text[:-1]: index for index, line in enumerate(lines) if line.text.endswith(":")}
    for start in [index for name, index in labels.items() if not name.startswith(".")]:
        for _ in range(count):
            path, index = [], start
            while index < len(lines) and len(path) < length:
                path.append(index)
                opcode, _, label = lines[index].text.partition(" ")
                if opcode in ("s_endpgm", "s_setpc_b64"):
                    break
                jumps = opcode == "s_branch" or (opcode.startswith("s_cbranch") and rng.random() < 0.5)
                # A jump lands after any wait that stands above the label.
                index = labels[label] + 1 if jumps else index + 1
            yield path


class Wave:
    """What is in flight along a path. An operation is known by its step."""

    def __init__(self, has_vscnt):
        self.has_vscnt = has_vscnt
        self.queues = {}

    @property
    def in_flight(self):
        return {step for steps in self.queues.values() for step in steps}

    def wait(self, line):
        for counter, count in line.waits:
            for (name, kind), steps in self.queues.items():
                if name == counter and (kind or count == 0):
                    del steps[: max(len(steps) - count, 0)]

    def issue(self, line, step):
        for queue in line.queues(self.has_vscnt):
            self.queues.setdefault(queue, []).append(step)
        if line.opcode == "s_swappc_b64":
            self.queues = {queue: steps for queue, steps in self.queues.items() if queue[0] == "vscnt"}


def differences(original, repaired, seed=0, count=12):
    """Each (kind, earlier line, later line) at which one text has completed the earlier and the other not.

    It is "looser" where only `original` has, and "stricter" where a wait in `repaired` has just done so.
    """
    theirs, ours = listing(original), listing(repaired)
    assert [line.text for line in theirs] == [line.text for line in ours]
    found = set()
    for path in paths(theirs, seed, count):
        llvm, asmgen = Wave("gfx11" in original), Wave("gfx11" in original)
        for step, index in enumerate(path):
            before = asmgen.in_flight
            llvm.wait(theirs[index])
            asmgen.wait(ours[index])
            if before:
                found |= {("looser", path[each], index) for each in asmgen.in_flight - llvm.in_flight}
                found |= {
                    ("stricter", path[each], index) for each in (before - asmgen.in_flight) & llvm.in_flight
                }
            llvm.issue(theirs[index], step)
            asmgen.issue(ours[index], step)
    return [(kind, ours[earlier], ours[later]) for kind, earlier, later in sorted(found)]
