"""The shapes and times of matrix instructions, against AMD's layout tables and LLVM's scheduling models."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from asmgen import gcn
from asmgen.gcn.binding import bind_module, binder
from asmgen.spec import Mismatch, instruction_set
from tests import corpus
from tests.gcn.syntax.judge import llvm

TABLES = {"gfx90a": "cdna2", "gfx942": "cdna3", "gfx1100": "rdna3"}
PIPELINE_DEPTH = 4
"""What LLVM adds to a product's passes to give its latency."""


def products(target):
    """The first variant of each matrix product that `target` has."""
    for mnemonic in instruction_set("gcn").mnemonics:
        if re.match(r"v_(mfma|smfmac|wmma)_", mnemonic):
            try:
                variant = binder(target).variants(mnemonic)[0]
            except Mismatch:
                continue
            if "passes" in variant.facts:
                yield variant


def register_count(operand):
    kind = operand.kinds[0]
    return kind.arguments[1] if kind.name == "tuple" else 1


def written_out(variant):
    spans = (
        f"v[{32 * place}:{32 * place + register_count(operand) - 1}]"
        for place, operand in enumerate(variant.operands)
    )
    return f"{variant.opcode} {', '.join(spans)}"


def extent(layout):
    """The rows, columns, blocks and registers of one matrix in a table."""
    found = [re.search(r"\[(\d+)\]\[(\d+)\](?:\.B(\d+))?", name) for lane in layout["lanes"] for name in lane]
    registers = [int(re.match(r"v\[?(\d+)", slot)[1]) for slot in layout["slots"]]
    return (
        *[1 + max(int(element[part] or 0) for element in found) for part in (1, 2, 3)],
        1 + max(registers),
    )


def bound(text, target):
    (only,) = bind_module(gcn.parse(text, target)).values()
    return only


@pytest.mark.parametrize("target", corpus.cases(list(TABLES) if corpus.FOLDER else []))
def test_shapes_registers_and_cycles_are_those_of_amds_tables(target):
    tables = json.loads((corpus.FOLDER / "matrix-layouts" / f"{TABLES[target]}.json").read_text())
    for name, table in tables.items():
        variant = binder(target).variants(name)[0]
        m, n, k, blocks, passes = (variant.facts[fact] for fact in ("m", "n", "k", "blocks", "passes"))
        d, a, b, _ = map(register_count, variant.operands)
        expected = [(m, k, blocks, a), (k, n, blocks, b), (m, n, blocks, d), 4 * passes]
        assert [*[extent(table[matrix]) for matrix in "ABD"], table["cycles"]] == expected, name


@pytest.mark.parametrize("target", ["gfx90a", "gfx942", "gfx950"])
def test_passes_are_those_of_llvms_scheduling_model(target):
    analyser = Path(llvm().assembler).resolve().with_name("llvm-mca")
    if not analyser.exists():
        pytest.skip(f"there is no {analyser}")
    # llvm-mca overlooks the types of the f8f6f4 products, and times them all as the narrowest.
    variants = [variant for variant in products(target) if "f8f6f4" not in variant.opcode]
    command = [analyser, "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={target}", "-instruction-tables"]
    text = "\n".join(map(written_out, variants))
    report = subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout
    latencies = re.findall(r"^ \d+ +(\d+) +[\d.]+ .* v_", report, re.MULTILINE)
    assert len(variants) > 20
    for variant, latency in zip(variants, latencies, strict=True):
        assert variant.facts["passes"] + PIPELINE_DEPTH == int(latency), variant.opcode


@pytest.mark.parametrize(
    ("operands", "types", "passes"),
    [
        ("v[8:15], v[16:23], 0", ("fp8", "fp8"), 8),
        ("v[8:11], v[16:23], 0 cbsz:4 blgp:1", ("fp4", "bf8"), 8),
        ("v[8:13], v[16:19], 0 cbsz:2 blgp:4", ("fp6", "fp4"), 4),
    ],
)
def test_cbsz_and_blgp_choose_the_types_and_the_time_of_a_narrow_product(operands, types, passes):
    facts = bound(f"v_mfma_f32_16x16x128_f8f6f4 v[0:3], {operands}", "gfx950").variant.facts
    assert ((facts["a_type"], facts["b_type"]), facts["passes"]) == (types, passes)


@pytest.mark.parametrize(
    ("text", "target", "is_doubtful"),
    [
        ("v_mfma_f32_32x32x8_f16 v[0:15], v[16:17], v[18:19], v[0:15]", "gfx942", False),
        ("v_mfma_f32_32x32x8_f16 v[0:15], v[2:3], v[18:19], 0", "gfx942", True),
        ("v_mfma_f32_16x16x16_f16 v[0:3], v[0:1], v[2:3], v[2:5]", "gfx942", False),
        ("v_wmma_f32_16x16x16_f16 v[0:7], v[16:23], v[24:31], v[0:7]", "gfx1100", False),
        ("v_wmma_f32_16x16x16_f16 v[0:7], v[16:23], v[24:31], v[2:9]", "gfx1100", True),
    ],
)
def test_a_wide_result_may_share_registers_only_with_the_whole_of_c(text, target, is_doubtful):
    assert [doubt.code for doubt in bound(text, target).doubts] == ["overlap"] * is_doubtful
