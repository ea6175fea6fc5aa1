"""Writes docs/api.md, the list of all that is public: `python -m tools.public_names`.

A test compares the page with the code. `make stubs` leaves it alone, so that it changes only on purpose.
"""

import ast
import dis
import importlib
import inspect
import textwrap
import types
import typing
from collections.abc import Iterator
from pathlib import Path

from asmgen import DType
from asmgen.gcn import matrices
from asmgen.gcn.reports import results

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/api.md"

MODULES = [
    "asmgen", "asmgen.ir", "asmgen.runtime", "asmgen.ptx", "asmgen.gcn", "asmgen.gcn.fast",
    "asmgen.gcn.operands", "asmgen.lang", "asmgen.lang.fast", "asmgen.tile", "asmgen.tile.amd", "asmgen.sim",
    "asmgen.kernels", "asmgen.frameworks", "asmgen.bench", "asmgen.bench.micro",
]  # fmt: skip

_UNNAMED = [results.Occupancy, results.LoopReport, results.Estimate, matrices.Product, matrices.Layout]
"""Classes that public functions return, and that need no name."""

_MEMBERS = {
    # An error is caught, and a part of a module or of a result is looked at: none is made by a user.
    "core.errors.SourceError": "code column diagnostics line location",
    "core.errors.KernelWarning": "diagnostics",
    "core.dtypes.DType": "bits family integers is_float is_integer lanes name numpy size",
    "core.diagnostics.Diagnostic": "as_json code line location message notes related "
    "related_locations severity",
    "core.location.Location": "callers column file line",
    "core.targets.Target": "dialect lanes name provides shared_bytes",
    "ir.module.Module": "assemble edit encoding expand expanded format function_of functions index "
    "instructions signatures sources statements target write",
    "ir.module.Function": "definitions instructions is_kernel module name statements uses",
    "ir.edit.Editor": "apply declare insert_after insert_before register remove replace",
    "ir.statements.Statement": "line location text",
    "ir.statements.Instruction": "guard opcode operands",
    "ir.statements.Directive": "name operands",
    "ir.statements.Label": "name",
    "ir.operands.Operand": "names text",
    "ir.operands.Number": "value",
    "ir.operands.Composite": "items",
    "ir.signature.Signature": "block cluster cooperative dynamic_shared max_threads name parameters",
    "ir.signature.Parameter": "box dtype kind name offset readonly size swizzle",
    "ir.dialect.Binary": "*",
    "ir.dialect.Resources": "*",
    "runtime.views.ArrayView": "T address device dtype is_contiguous ndim readonly shape size span strides "
    "transpose",
    "runtime.device.Device": "() capture description empty from_numpy is_simulated l2_bytes load "
    "multiprocessors name require_able synchronize target",
    "runtime.device.Survey": "*",
    "runtime.device_array.DeviceArray": "address device dtype nbytes shape to_numpy",
    "runtime.graph.Graph": "replay time",
    "runtime.loaded.LoadedKernel": "device launch resident_blocks resident_clusters resources signature",
    "runtime.loaded.LoadedModule": "",
    # A builder's other members are what the instructions and the operators are lowered through.
    "ptx.dsl.builder.Builder": "() instructions module target",
    "ptx.dsl.fragment.Fragment": "()",
    "gcn.dsl.builder.Builder": "() instructions module target wave",
    "build.kernel.Kernel": "dialect launch loaded module name specialize",
    "lang.decorator.Kernel": "for_arguments",
    "build.control.Label": "name place",
    "build.ops.Op": "",
    "gcn.dsl.calls.Op": "",
    "build.values.Value": "dtype to view",
    "build.values.Var": "frozen set",
    "ptx.dsl.pointers.Ptr": "address cast element generic space",
    "gcn.dsl.pointers.Ptr": "access address cast element load space store",
    "gcn.dsl.registers.Register": "file h l words",
    "gcn.dsl.registers.Var": "frozen set",
    "gcn.passes.machine.Usage": "() agprs sgprs vgprs",
    "gcn.operands.Source": "*",
    "gcn.operands.RegisterList": "*",
    "gcn.operands.Call": "*",
    "gcn.operands.Setting": "name value",
    "gcn.operands.Resolved": "opcode operands second settings",
    "gcn.operands.Register": "count file first half",
    "gcn.operands.Special": "*",
    "gcn.operands.Literal": "*",
    "gcn.operands.Symbol": "*",
    "gcn.operands.Relocatable": "*",
    "gcn.reports.results.KernelReport": "*",
    "gcn.reports.results.Occupancy": "*",
    "gcn.reports.results.LoopReport": "*",
    "gcn.reports.results.Estimate": "*",
    "gcn.matrices.Product": "a b blocks d k m n",
    "gcn.matrices.Layout": "element registers slots",
    "lang.tensors.Tensor": "T at dtype flat is_contiguous ndim ptr reshape shape size strides",
    "lang.tensors.Ptr": "",
    "tile.barriers.Barrier": "address allocate arrive arrive_after_copies arrive_in wait",
    "tile.clusters.Cluster": "() column columns divide layer layers publish_barriers rank_in row rows "
    "same_column same_row size",
    "tile.clusters.Multicast": "*",
    "tile.fragments.Fragment": "element lanes registers shape",
    "tile.instruction_descriptors.InstructionDescriptor": "*",
    "tile.layout.Tile": "() alignment batched box boxes column_major cuts dtype lines nbytes offset "
    "panel_width shape shared_by stored swizzle tensor_map trimmed widest_swizzle",
    "tile.operand.RegisterOperand": "() at convert dtype load registers shape store",
    "tile.order.Work": "*",
    "tile.pairs.Pair": "() commit leads sync",
    "tile.ring.Stage": "*",
    "tile.shared.SharedTile": "*",
    "tile.tensor_memory.Band": "*",
    "tile.amd.accumulator.Accumulator": "() dtype layout mma part products registers shape",
    "tile.amd.matrix.GlobalMatrix": "() T column_major pointer shape stored stride",
    "tile.amd.operand.RegisterOperand": "() convert dtype layout load part registers shape side",
    "tile.amd.shared.SharedTile": "T allocate element part shape tile",
    "sim.tracing.Trace": "block steps warp",
    "sim.tracing.TracedStep": "*",
    "sim.transactions.Traffic": "lines",
    "sim.transactions.LineTraffic": "*",
    "kernels.families.Family": "axes dtypes dtypes_on function name variants",
    "kernels.families.Variant": "module summary targets",
    "bench.cases.Case": "() device dtype kernel shape transposed verify",
    "bench.problems.Problem": "() dtype family operands shape verify",
    "bench.problems.Verdict": "*",
    "bench.measurement.Measurement": "*",
    "bench.tuning.Tuning": "*",
    "bench.micro.results.Result": "*",
}
"""What is public of each class that has more: `()` is its constructor, and `*` all its members.

A class that is not here is public in full, unless it inherits its constructor from one that is.
"""

_HEAD = """<!-- Generated by tools/public_names.py. Run that instead of editing it. -->

# Public names

**What this page lists is public, and all else is private**, even where it has no underscore: other modules,
such as `asmgen.build` and `asmgen.ptx.dsl`, other members of these classes, and the constructor of a class
that is shown without one. A later release may add public names, and may change or remove any private one.

These are public too, as is `asmgen.__version__`:

| what | where it is listed |
|---|---|
| the instructions in `asmgen.ptx.ops` and `asmgen.gcn.ops` | [PTX](isa-ptx.md), [GCN](isa-gcn.md) |
| the special registers in `asmgen.ptx.special`, which `asmgen.ptx` also has | the stub `special.pyi` |
| operators, as in `kernel[grid]`, and what the manual does with results not named here | its pages |
| the fixture, marks and option of `asmgen.testing` | [Testing kernels](testing.md) |
| the command line, and the codes of diagnostics | [Commands](commands.md), [Diagnostics](diagnostics.md) |
| what is stored or printed for programs | [Formats](formats.md) |

The wording of messages, and the instructions that a helper or a library kernel emits, are no promise.

A class has the members of the one after its `<`. Parameters after a `*` are given by keyword."""


def page() -> str:
    shown: dict[object, str] = {}
    sections = {f"`{name}`": list(_module(name, shown)) for name in MODULES}
    sections["`asmgen.kernels.nn`"] = list(_torch_modules())
    sections["Results of `gcn.report` and `gcn.find_product`"] = [
        line for each in _UNNAMED for line in _class(each.__name__, each, shown)
    ]
    blocks = [f"## {title}\n\n```text\n" + "\n".join(lines) + "\n```" for title, lines in sections.items()]
    return "\n\n".join([_HEAD, *blocks]) + "\n"


def _module(name: str, shown: dict[object, str]) -> Iterator[str]:
    """`shown` has the full name under which each class and function was first listed."""
    module = importlib.import_module(name)
    members = {each: getattr(module, each) for each in module.__all__}
    defined = {each: value for each, value in members.items() if _is_defined(value)}
    for each, value in defined.items():
        shown.setdefault(value, f"{name}.{each}")
    if constants := [each for each in members if each not in defined]:
        yield from textwrap.wrap(", ".join(constants), 110)
    for each, value in defined.items():
        if shown[value] != f"{name}.{each}":
            yield f"{each} = {shown[value]}"
        elif inspect.isclass(value):
            yield from _class(each, value, shown)
        else:
            # A decorator that takes `**settings` spells them out in its last overload.
            is_open = "settings" in inspect.signature(value).parameters
            yield each + _parameters(typing.get_overloads(value)[-1] if is_open else value)


def _is_defined(value: object) -> bool:
    return inspect.isroutine(value) or (inspect.isclass(value) and not isinstance(value, DType))


def _class(name: str, cls: type, shown: dict[object, str]) -> Iterator[str]:
    base = next((each for each in cls.__mro__[1:] if each in shown), None)
    listed = _MEMBERS.get(_key(cls), "*" if base and _key(base) in _MEMBERS else "() *").split()
    members = _members(cls)
    if unknown := set(listed) - {"()", "*", *members}:
        raise LookupError(f"{cls.__qualname__} has lost its public {', '.join(sorted(unknown))}")
    names = sorted(members - _members(base or object) if "*" in listed else set(listed) - {"()"})
    is_made = "()" in listed and not issubclass(cls, BaseException)
    parent = f" < {shown[base] if base.__name__ == name else base.__name__}" if base else ""
    yield f"class {name}{_parameters(cls) if is_made else ''}{parent}"
    methods = [each for each in names if _is_method(cls, each)]
    attributes = ", ".join(f".{each}" for each in names if each not in methods)
    yield from textwrap.wrap(attributes, 110, initial_indent="    ", subsequent_indent="    ")
    yield from (f"    .{each}{_parameters(getattr(cls, each))}" for each in methods)
    if "*" in listed and "__call__" in vars(cls):
        yield f"    {_parameters(cls.__call__)}"


def _key(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}".removeprefix("asmgen.")


def _is_method(cls: type, name: str) -> bool:
    return isinstance(
        inspect.getattr_static(cls, name, None), types.FunctionType | classmethod | staticmethod
    )


def _members(cls: type) -> set[str]:
    """Those without an underscore, the attributes that its methods assign among them."""
    names = set()
    for each in cls.__mro__:
        if each.__module__.startswith("asmgen"):
            names |= {*vars(each), *inspect.get_annotations(each), *getattr(each, "_fields", ())}
            for method in filter(inspect.isfunction, vars(each).values()):
                steps = dis.get_instructions(method)
                names |= {step.argval for step in steps if step.opname == "STORE_ATTR"}
    return {name for name in names if not name.startswith("_")}


def _parameters(function: typing.Any) -> str:
    """Its parameters with no types, and with `...` for a default that is no literal."""
    parameters = [
        each.replace(annotation=each.empty, default=_shown(each.default))
        for each in inspect.signature(function).parameters.values()
        if each.name != "self"
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def _shown(default: object) -> object:
    is_literal = isinstance(default, int | float | str | tuple | None) or default is inspect.Parameter.empty
    return default if is_literal else ...


def _torch_modules() -> Iterator[str]:
    """Read from the source, since importing them needs PyTorch."""
    for node in ast.parse((ROOT / "kernels/nn.py").read_text(encoding="utf-8")).body:
        if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            parents = [name for name in map(ast.unparse, node.bases) if name.startswith("torch.")]
            yield f"class {node.name} < {parents[0] if parents else 'torch.nn.Module'}"
            for method in node.body:
                if isinstance(method, ast.FunctionDef) and method.name in ("__init__", "forward"):
                    del method.args.args[0]
                    for each in ast.walk(method.args):
                        if isinstance(each, ast.arg):
                            each.annotation = None
                    yield f"    .{method.name}({ast.unparse(method.args)})"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
