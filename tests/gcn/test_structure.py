"""What a module says of its target, functions, descriptors and arguments."""

import pytest

from asmgen import gcn
from asmgen.core.dtypes import b32, f32, s32
from asmgen.core.errors import SourceError
from asmgen.gcn import structure
from asmgen.gcn.descriptors import descriptors
from asmgen.gcn.metadata import metadata
from asmgen.gcn.target_id import TargetId
from asmgen.ir import Parameter, Signature
from tests.gcn.syntax.samples import KERNEL


@pytest.mark.parametrize(
    ("spelling", "expected", "lanes"),
    [
        ("amdgcn-amd-amdhsa--gfx90a:sramecc+:xnack-", TargetId("gfx90a", xnack=False, sramecc=True), 64),
        ("amdgcn-amd-amdhsa--gfx90a+xnack", TargetId("gfx90a", xnack=True), 64),
        ("amdgpu11.00-amd-amdhsa-unknown-gfx1100", TargetId("gfx1100"), 32),
        ("amdgcn-amd-amdhsa--gfx10-3-generic", TargetId("gfx10-3-generic"), 32),
    ],
)
def test_the_target_is_read_in_each_spelling(spelling, expected, lanes):
    module = gcn.parse(f'.amdgcn_target "{spelling}"\n', "gfx950")
    assert (structure.target_id(module), structure.wave_size(module)) == (expected, lanes)
    assert module.target is expected.target


def test_a_fragment_has_the_target_that_it_is_given():
    assert gcn.parse("s_nop 0").target is None
    assert str(structure.target_id(gcn.parse("s_nop 0", "gfx942:xnack+"))) == "gfx942:xnack+"


def test_each_descriptor_sets_its_kernels_wave_size():
    blocks = (f".amdhsa_kernel k{n}\n.amdhsa_wavefront_size32 {n}\n.end_amdhsa_kernel\n" for n in (0, 1))
    module = gcn.parse("".join(blocks), "gfx1100")
    assert [structure.wave_size(module, kernel) for kernel in ("k0", "k1")] == [64, 32]


def test_a_function_is_its_expanded_code_without_the_data_after_it():
    module = gcn.parse(
        ".type f,@function\nf: s_nop 0\n.long 0xbf800000\n.size f, .-f\n.long 0\n"
        ".macro kernel name\n\\name: s_endpgm\n.Lend\\@:\n.pushsection .rodata\ntable\\@: .long 1\n"
        ".amdhsa_kernel \\name\n.end_amdhsa_kernel\n.popsection\n.endm\nkernel a\nkernel b\n"
    )
    found = {f.name: (f.is_kernel, [str(s) for s in f.statements]) for f in module.functions.values()}
    assert found == {
        "f": (False, ["f:", "s_nop 0", ".long 0xbf800000"]),
        "a": (True, ["a:", "s_endpgm", ".Lend0:"]),
        "b": (True, ["b:", "s_endpgm", ".Lend1:"]),
    }
    assert module.function_of(module.instructions()[-1]).name == "b"
    assert module.signatures["a"].parameters == ()


def test_a_descriptors_fields_are_evaluated_where_they_stand():
    descriptor = descriptors(gcn.parse(KERNEL.replace("next_free_sgpr 6", "next_free_sgpr n") + "n = 9\n"))[
        "k"
    ]
    assert descriptor.values["group_segment_fixed_size"] == 1024
    assert (descriptor.values["next_free_vgpr"], descriptor.values["next_free_sgpr"]) == (3, 9)
    assert descriptor.statements["accum_offset"].line == 32


def test_the_signature_comes_from_the_metadata():
    module = gcn.parse(KERNEL)
    parameters = (
        Parameter("out", "pointer", 8, f32, offset=0),
        Parameter("n", "scalar", 4, s32, offset=8),
        Parameter("arg2", "scalar", 4, b32, offset=12),
        Parameter("arg3", "bytes", 12, offset=16),
    )
    hidden = (Parameter("hidden_block_count_x", "scalar", 4, b32, offset=32),)
    assert module.signatures == {
        "k": Signature("k", parameters, (64, 2, 1), 256, hidden=hidden, argument_bytes=40)
    }
    entry = metadata(module).kernels["k"]
    assert (entry[".vgpr_count"], entry.statements[".vgpr_count"].line) == (3, 47)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("[64, 2, 1]", "64, 2: 1", 49, "can't be read"),
        ("[64, 2, 1]", "[" * 5000, 49, "can't be read"),
        (".offset: 12, ", "", 53, "arg2 needs both"),
        (".size: 12", ".size: many", 54, "whole number"),
        ("k.kd", "other.kd", 14, "what arguments k takes"),
    ],
    ids=["syntax", "nesting", "offset", "size", "absent"],
)
def test_faulty_metadata_round_trips_and_is_reported_when_it_is_needed(old, new, line, cause):
    module = gcn.parse(text := KERNEL.replace(old, new))
    assert (str(module), module.target.name) == (text, "gfx942")
    with pytest.raises(SourceError, match=cause) as caught:
        _ = module.signatures
    assert caught.value.line == line
