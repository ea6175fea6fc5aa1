"""LLVM's kernels, with their registers made virtual again."""

import pytest

import asmgen
from asmgen import gcn
from asmgen.gcn.passes import allocate_statements, schedule_and_allocate
from tests import corpus
from tools.allocation_quality import virtualised

FILES = sorted((corpus.FOLDER / "amdgcn").glob("*.s")) if corpus.FOLDER else []


@pytest.mark.parametrize("path", corpus.cases(FILES, lambda path: path.name))
def test_a_kernel_takes_at_most_5_percent_more_vgprs_than_llvm_gave_it_and_assembles(path):
    module = asmgen.read(path)
    for kernel in (each for each in module.functions.values() if each.is_kernel):
        text, wave, llvm, callee = virtualised(kernel)
        arguments = (
            gcn.parse(text, module.target).statements,
            module.target,
            gcn.Limits(callee=callee),
            wave,
        )
        assert allocate_statements(*arguments).usage.vector <= 1.05 * llvm.vector
        if not callee:
            result = "".join(each.text for each in schedule_and_allocate(*arguments).statements)
            assert gcn.repair(gcn.parse(result, module.target)).assemble().image
