import pytest

from asmgen.core.dtypes import f32, u64
from asmgen.core.errors import SourceError
from asmgen.core.targets import Version
from asmgen.ir import Parameter, Signature
from asmgen.ptx import structure
from asmgen.ptx.dialect import parse
from tests.ptx.syntax.samples import KERNEL


@pytest.mark.parametrize(
    ("line", "name"),
    [
        (".target sm_90a", "sm_90a"),
        (".target texmode_independent, sm_80, debug", "sm_80"),
        (".target compute_80", "sm_80"),
        (".target sm_999", "None"),
        (".target gfx942", "None"),
        ("", "None"),
    ],
)
def test_a_module_names_its_target_and_version(line, name):
    module = parse(f".version 8.10\n{line}")
    assert str(module.target) == name
    assert structure.version(module) == Version(8, 10)


def test_a_function_runs_from_its_header_to_its_closing_brace():
    module = parse(KERNEL.replace(".func", ".extern .func elsewhere();\n.func"))
    assert {name: f.is_kernel for name, f in module.functions.items()} == {"twice": False, "scale": True}
    text = "".join(statement.text for statement in module.functions["scale"].statements)
    assert text == KERNEL[KERNEL.index(".visible") : KERNEL.index("\n.section")]


def test_a_signature_has_the_parameters_and_the_geometry():
    module = parse(
        """.entry k(.param .f32 a, .param .u64 b, .param .u64 .ptr .global c, .param .align 64 .b8 d[2][64])
        .reqntid 32, 4 .reqnctapercluster 2 { ret; }
        .entry j .maxntid 16, 2, 4 { ret; }"""
    )
    parameters = (
        Parameter("a", "scalar", 4, f32),
        Parameter("b", "scalar", 8, u64),
        Parameter("c", "pointer", 8),
        Parameter("d", "bytes", 128),
    )
    assert module.signatures == {
        "k": Signature("k", parameters, block=(32, 4, 1), cluster=(2, 1, 1)),
        "j": Signature("j", (), max_threads=128),
    }


@pytest.mark.parametrize(("parameter", "cause"), [(".u33 a", "unknown type .u33"), (".b8 a[]", "no length")])
def test_a_parameter_with_no_size_is_named(parameter, cause):
    module = parse(f".entry k(.param {parameter}) {{ ret; }}")
    with pytest.raises(SourceError, match=cause):
        module.signatures["k"]
