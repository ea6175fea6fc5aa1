"""A NumPy model of the instructions that the DSL's sugar emits, which runs a finished kernel's text.

It starts each wave as the descriptor and metadata say, with noise in every other register. It models
values and lanes, and no timing: waits and hazards are for `asmgen.check` to judge.
"""

import operator
import re
from fractions import Fraction

import numpy as np
import yaml

WORD = 0xFFFFFFFF
_TYPES = {"b": "u", "u": "u", "i": "i", "f": "f"}
_REGISTER = re.compile(r"([vsa])(?:(\d+)|\[(\d+):(\d+)\])")
_NAMED = {"exec": (126, 2), "exec_lo": (126, 1), "exec_hi": (127, 1), "vcc": (106, 2), "vcc_lo": (106, 1)}
_NAMED["m0"] = (124, 1)
_SIZES = {"byte": 1, "short": 2, "dword": 4, "dwordx2": 8, "dwordx3": 12, "dwordx4": 16, "dwordx8": 32}
_TESTS = {name: getattr(operator, name) for name in ("lt", "le", "gt", "ge", "eq", "ne")}
_TESTS |= {"lg": operator.ne, "neq": operator.ne}
_IDLE = ("s_waitcnt", "s_nop", "buffer_gl", "buffer_inv", "buffer_wb", "s_delay", "v_nop")


def _fma(a, b, c):
    exact = [
        float(Fraction(x) * Fraction(y) + Fraction(z))
        if np.isfinite([x, y, z, x * y + z]).all()
        else x * y + z
        for x, y, z in zip(a.tolist(), b.tolist(), c.tolist(), strict=True)
    ]
    return np.array(exact)


def _shifted(count, value):
    return (count.astype(np.uint64) % (8 * value.itemsize)).astype(value.dtype)


def _high_product(a, b):
    return a.astype(np.uint64) * b >> 32


def _permuted(high, low, selector):
    both = high.astype(np.uint64) << 32 | low
    return sum((both >> 8 * (selector >> 8 * at & 7) & 0xFF) << 8 * at for at in range(4))


_PLAIN = {
    "mov": lambda a: a,
    "not": operator.invert,
    "add": operator.add,
    "sub": operator.sub,
    "subrev": lambda a, b: b - a,
    "mul": operator.mul,
    "mul_lo": operator.mul,
    "mul_u32": lambda a, b: (a & 0xFFFFFF) * (b & 0xFFFFFF),
    "mul_hi": _high_product,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "xnor": lambda a, b: ~(a ^ b),
    "andn2": lambda a, b: a & ~b,
    "min": np.fmin,
    "max": np.fmax,
    "add3": lambda a, b, c: a + b + c,
    "perm": _permuted,
    "fma": _fma,
    "rcp": lambda a: 1 / a,
    "rcp_iflag": lambda a: 1 / a,
    "rsq": lambda a: 1 / np.sqrt(a),
    "sqrt": np.sqrt,
    "exp": np.exp2,
    "log": np.log2,
    "sin": lambda a: np.sin(a * np.float64(2 * np.pi)),
    "cos": lambda a: np.cos(a * np.float64(2 * np.pi)),
    # With operands of ordinary size, a division scales nothing and has nothing to fix.
    "div_fmas": _fma,
    "div_fixup": lambda quotient, bottom, top: quotient,
}


class Wave:
    """Scalar registers are columns that every lane has alike, so that one arithmetic serves both units."""

    def __init__(self, size, memory, lds, noise, is_rdna):
        self.size, self.lane, self.is_rdna = size, np.arange(size), is_rdna
        self.memories = {"global": memory, "s": memory, "ds": lds}
        self.files = {file: noise.integers(0, 1 << 32, (256, size), np.uint32) for file in "va"}
        self.files["s"] = noise.integers(0, 1 << 32, (128, 1), np.uint32).repeat(size, 1)
        self.exec = "exec" if size == 64 else "exec_lo"
        self.scc = False

    def rows(self, text):
        if text in _NAMED:
            return self.files["s"][_NAMED[text][0] : sum(_NAMED[text])]
        found = _REGISTER.fullmatch(text)
        return found and self.files[found[1]][int(found[2] or found[3]) : int(found[2] or found[4]) + 1]

    def read(self, text, type_="u32"):
        dtype = np.dtype(f"{_TYPES[type_[0]]}{int(type_[1:]) // 8}")
        if text[0] == "-" and not text[1].isdigit():
            return -self.read(text[1:], type_)
        if text[0] == "|":
            return abs(self.read(text[1:-1], type_))
        rows = self.rows(text)
        if rows is None and "." in text:
            exact = np.full(self.size, float(text), f"f{dtype.itemsize}")
            return exact.view(dtype)
        if rows is None:
            return np.full(self.size, int(text, 0) % (1 << 8 * dtype.itemsize), f"u{dtype.itemsize}").view(
                dtype
            )
        assert len(rows) == max(1, dtype.itemsize // 4), text
        return np.ascontiguousarray(rows.T).view(dtype)[:, 0].copy()

    def write(self, text, values, lanes=None):
        rows = self.rows(text)
        if values.itemsize == 2:
            values = values.view(np.uint16).astype(np.uint32) | 0xDEAD0000
        words = np.ascontiguousarray(values).view(np.uint32).reshape(self.size, -1).T
        assert len(words) == len(rows), text
        lanes = (self.active if text[0] in "va" and text[:3] != "vcc" else True) if lanes is None else lanes
        rows[:] = np.where(lanes, words, rows)

    def mask(self, text):
        return (self.read(text, f"b{self.size}") >> self.lane.astype(np.uint32) & 1).astype(bool)

    def set_mask(self, text, bits):
        number = sum(1 << int(lane) for lane in np.flatnonzero(bits))
        self.write(text, np.full(self.size, number, f"u{self.size // 8}"))

    @property
    def active(self):
        return self.mask(self.exec)

    def run(self, code, labels):
        """Runs the wave, and yields at each barrier."""
        at = 0
        for _ in range(200_000):
            opcode, operands, options = code[at]
            at += 1
            if opcode == "s_endpgm":
                return
            if opcode == "s_barrier":
                yield
            elif "branch" in opcode:
                taken = {
                    "scc0": not self.scc,
                    "scc1": self.scc,
                    "execz": not self.active.any(),
                    "branch": True,
                }
                at = labels[operands[0]] if taken[opcode.rpartition("_")[2]] else at
            elif re.match(r"(global|s)_(load|store)|ds_(read|write)", opcode):
                self.access(opcode, operands, int(options.get("offset", "0"), 0))
            elif not opcode.startswith(_IDLE):
                (self.scalar if opcode[0] == "s" else self.vector)(opcode, operands, options)
        raise AssertionError("the kernel does not end")

    def access(self, opcode, operands, offset):
        space, action, size = opcode.split("_")
        is_load = action in ("load", "read")
        data, (address, *base) = (operands[0], operands[1:]) if is_load else (operands[1], operands[::2])
        count = int(size[1:]) // 8 if space == "ds" else _SIZES.get(size) or _SIZES[size[1:]]
        assert self.active.any(), "an access with no lane active"
        if space == "s":
            places = self.read(address, "i64") + int(base[0], 0)
        elif base == ["off"]:
            places = self.read(address, "i64") + offset
        else:
            places = self.read(address).astype(np.int64) + offset + (self.read(base[0], "i64") if base else 0)
        memory, rows = self.memories[space], self.rows(data)
        for lane in self.lane if space == "s" else np.flatnonzero(self.active):
            place = memory.at(int(places[lane]) & (WORD if space == "ds" else -1), count)
            if not is_load:
                place[:] = rows[:, lane].copy().view(np.uint8)[:count]
            elif count < 4:
                rows[0, lane] = int.from_bytes(place, "little", signed=size[0] in "is") & WORD
            else:
                rows[:, lane] = place.copy().view(np.uint32)

    def scalar(self, opcode, operands, options):
        name, _, type_ = opcode[2:].rpartition("_")
        result, *sources = operands
        if name.startswith("cmp_"):
            self.scc = _TESTS[name[4:]](self.read(result, type_), self.read(sources[0], type_))[0]
            return
        a = self.read(sources[0], type_)
        if name.endswith("saveexec"):
            before = self.read(self.exec, type_)
            self.write(self.exec, _PLAIN[name.partition("_")[0]](a, before))
            value, self.scc = before, self.active.any()
        elif name in ("add", "sub", "addc", "subb"):
            other = self.read(sources[1]).astype(np.int64) + int(self.scc and len(name) == 4)
            wide = a + other if name[0] == "a" else a - other
            value, self.scc = wide.astype(np.uint32), not 0 <= wide[0] <= WORD
        elif name == "cselect":
            value = a if self.scc else self.read(sources[1], type_)
        elif name == "bcnt1_i32":
            value = np.full(self.size, int(a[0]).bit_count(), np.uint32)
        elif name == "bfe":
            width, start = divmod(int(sources[1], 0), 1 << 16)
            value = a << 32 - width - start >> 32 - width
        elif name in ("lshl", "lshr", "ashr"):
            value = (operator.lshift if name == "lshl" else operator.rshift)(
                a, _shifted(self.read(sources[1]), a)
            )
        else:
            value = _PLAIN[name](a, *[self.read(each, type_) for each in sources[1:]]).astype(a.dtype)
        if name in ("and", "or", "xor", "xnor", "andn2", "not", "lshl", "lshr", "ashr", "bfe", "bcnt1_i32"):
            self.scc = bool(value[0])
        self.write(result, value)

    def vector(self, opcode, operands, options):
        name, _, type_ = opcode.partition("_")[2].rpartition("_")
        type_ = "u32" if type_ == "u24" else type_
        result, *sources = operands
        if name.startswith("cmp_"):
            self.set_mask(
                result, _TESTS[name[4:]](*[self.read(each, type_) for each in sources]) & self.active
            )
        elif "_co" in name:
            carry = self.mask(sources[3]) if len(sources) > 3 else 0
            a, b = (self.read(each).astype(np.int64) for each in sources[1:3])
            wide = a + b + carry if name[0] == "a" else a - b - carry
            self.write(result, wide.astype(np.uint32))
            self.set_mask(sources[0], (wide >> 32 != 0) & self.active)
        elif name in ("mad_u64", "mad_i64"):
            a, b = (self.read(each, type_).astype(np.int64) for each in sources[1:3])
            self.write(result, a * b + self.read(sources[3], "i64"))
            self.set_mask(sources[0], self.lane % 3 == 0)
        elif name == "div_scale":
            self.write(result, self.read(sources[1], type_))
            self.set_mask(sources[0], self.lane < 0)
        elif name.startswith("cvt_"):
            value, dtype = self.read(sources[0], type_), self.read("0", name[4:]).dtype
            if dtype.kind != "f":
                value = np.nan_to_num(value.astype(float)).clip(np.iinfo(dtype).min, np.iinfo(dtype).max)
            self.write(result, value.astype(dtype))
        elif name.endswith("rev") and name != "subrev":
            value = self.read(sources[1], type_)
            count = _shifted(self.read(sources[0]), value)
            self.write(result, value << count if name == "lshlrev" else value >> count)
        elif name.startswith("mfma"):
            self.multiply(result, *sources)
        elif name in _PLAIN or name.startswith("accvgpr"):
            a, *others = (self.read(each, type_) for each in sources)
            origin, is_written = self.dpp(options)
            self.write(
                result, _PLAIN.get(name, _PLAIN["mov"])(a[origin], *others).astype(a.dtype), is_written
            )
        else:
            self.across_lanes(name, result, sources, options)

    def dpp(self, options):
        """The lane that each takes its first source from, and whether it is written."""
        lane, is_valid = self.lane, True
        if "quad_perm" in options:
            origin = lane // 4 * 4 + np.array(yaml.safe_load(options["quad_perm"]))[lane % 4]
        elif "row_shr" in options:
            origin, is_valid = lane - int(options["row_shr"]), lane % 16 >= int(options["row_shr"])
        elif "wave_shr" in options:
            origin, is_valid = lane - 1, lane > 0
        elif "row_bcast" in options:
            origin = lane // 16 * 16 - 1 if options["row_bcast"] == "15" else lane * 0 + 31
            is_valid = lane > int(options["row_bcast"])
        else:
            origin = lane
        is_enabled = int(options.get("row_mask", "15"), 0) >> lane // 16 & 1 == 1
        return origin, self.active & is_enabled & is_valid & self.active[origin]

    def across_lanes(self, name, result, sources, options):
        a, lane = self.read(sources[0]), self.lane
        if name == "cndmask":
            self.write(result, np.where(self.mask(sources[2]), self.read(sources[1]), a))
        elif name == "bfe":
            self.write(result, a >> int(sources[1]) & (1 << int(sources[2])) - 1)
        elif name.startswith("mbcnt"):
            below = (1 << np.clip(lane - 32 * ("hi" in name), 0, 32)) - 1
            self.write(result, (np.bitwise_count(a & below) + self.read(sources[1])).astype(np.uint32))
        elif name in ("readlane", "readfirstlane"):
            chosen = self.read(sources[1])[0] if sources[1:] else self.active.argmax()
            self.write(result, a[lane * 0 + chosen])
        elif name == "writelane":
            self.write(result, a, lane == self.read(sources[1])[0])
        else:
            if name == "bpermute":
                span = 32 if self.is_rdna else 64
                origin, a = lane // span * span + a // 4 % span, self.read(sources[1])
            elif name == "swizzle":
                pattern = int(options["offset"], 0)
                origin = lane & 32 | (lane & pattern & 31 | pattern >> 5 & 31) ^ pattern >> 10
            else:
                assert sources[1:] in ([], ["-1", "-1"])
                origin = {"permlane64": lane ^ 32, "permlanex16": lane ^ 16 | 15}[name]
            self.write(result, np.where(self.active[origin], a[origin], 0).astype(np.uint32))

    def multiply(self, result, a, b, c):
        """32x32x8 f16, in the layout that AMD's matrix instruction calculator gives."""
        a, b = (np.ascontiguousarray(self.rows(x).T).view(np.float16).reshape(2, 32, 4) for x in (a, b))
        product = np.einsum("hik,hjk->ij", a.astype(float), b.astype(float))
        index = np.arange(16)[:, None]
        spread = product[index // 4 * 8 + self.lane // 32 * 4 + index % 4, self.lane % 32]
        self.rows(result)[:] = (self.rows(c).view(np.float32) + spread).astype(np.float32).view(np.uint32)


class Memory:
    """Arrays by their addresses. An access outside them all fails the test."""

    def __init__(self):
        self.arrays = {}

    def add(self, array):
        # Each straddles a multiple of 2^32, so that a lost carry shows.
        address = (len(self.arrays) + 1 << 40) - 64
        self.arrays[address] = array.reshape(-1).view(np.uint8)
        return address

    def at(self, address, count):
        for start, content in self.arrays.items():
            if start <= address <= start + len(content) - count:
                return content[address - start :][:count]
        raise AssertionError(f"{count} bytes at {address:#x} are out of bounds")


def _program(text):
    code, labels = [], {}
    for line in text[: text.index(".size")].splitlines():
        line = line.partition(";")[0].strip()
        if line.endswith(":"):
            labels[line[:-1]] = len(code)
        elif line and line[0] != ".":
            opcode, *words = line.replace(", ", " ").split()
            options = dict(word.split(":") for word in words if re.match(r"\w+:", word))
            code.append((opcode, [word for word in words if not re.match(r"\w+:", word)], options))
    return code, labels


def _arguments(entry, values, memory, grid, block):
    content, values = np.zeros(entry[".kernarg_segment_size"], np.uint8), list(values)
    for argument in entry.get(".args", ()):
        kind, size = argument[".value_kind"], argument[".size"]
        if kind.startswith("hidden"):
            value = np.array((grid if "count" in kind else block)["xyz".index(kind[-1])], f"u{size}")
        else:
            value = np.uint64(memory.add(values.pop(0))) if kind == "global_buffer" else values.pop(0)
        content[argument[".offset"] :][:size] = np.frombuffer(value.tobytes(), np.uint8)
    return content


def launch(module, *values, grid=(1,), block=None, shared=0):
    """Run the kernel of `module`. Arrays are changed in place, and scalars are NumPy's."""
    text, noise, memory = str(module), np.random.default_rng(0), Memory()
    fields = {name: int(value) for name, value in re.findall(r"\.amdhsa_(\w+) (\d+)\n", text)}
    entry = yaml.safe_load(text[text.index("---") : text.index("\n...")])["amdhsa.kernels"][0]
    grid, block = ((*sides, 1, 1)[:3] for sides in (grid, block or entry[".reqd_workgroup_size"]))
    arguments = memory.add(_arguments(entry, values, memory, grid, block))
    size, threads = 32 if fields.get("wavefront_size32") else 64, np.prod(block)
    program = _program(text)
    for group in np.ndindex(grid):
        lds, running = Memory(), []
        lds.arrays[0] = noise.integers(0, 256, fields["group_segment_fixed_size"] + shared, np.uint8)
        for first in range(0, threads, size):
            wave = Wave(size, memory, lds, noise, "gfx11" in text)
            flat = first + wave.lane
            wave.set_mask(wave.exec, flat < threads)
            ids = np.unravel_index(flat % threads, block, order="F")[: fields["system_vgpr_workitem_id"] + 1]
            wave.write("v0", sum(each << 10 * axis for axis, each in enumerate(ids)).astype(np.uint32))
            if fields["user_sgpr_kernarg_segment_ptr"]:
                wave.write("s[0:1]", np.full(size, arguments, np.uint64))
            wanted = [
                n for n, axis in zip(group, "xyz", strict=True) if fields[f"system_sgpr_workgroup_id_{axis}"]
            ]
            for register, number in enumerate(wanted, fields["user_sgpr_count"]):
                wave.files["s"][register] = number
            running.append(wave.run(*program))
        with np.errstate(all="ignore"):
            while running:
                running = [each for each in running if next(each, "ended") != "ended"]
