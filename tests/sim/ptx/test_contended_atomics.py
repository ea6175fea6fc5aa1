"""Many threads adding to one float give the same total in any order, when the order can't matter."""

import numpy as np
import pytest

from asmgen import ptx

SOURCE = """
.version 8.0
.target sm_75
.address_size 64
.visible .entry total(.param .u64 terms, .param .u64 sum) {
    .reg .b64 %terms, %sum; .reg .b32 %i, %term;
    ld.param.u64 %terms, [terms]; ld.param.u64 %sum, [sum];
    mov.u32 %i, %tid.x; mad.wide.u32 %terms, %i, 4, %terms;
    ld.global.b32 %term, [%terms];
    red.global.add.f32 [%sum], %term;
}
"""


@pytest.mark.parametrize(
    ("terms", "bits"),
    [
        (np.arange(256), np.float32(255 * 128).view(np.uint32)),
        (np.full(256, 1e-39), 0),
        (np.where(np.arange(256) == 9, np.nan, 1), 0x7FFF_FFFF),
    ],
    ids=["integers", "subnormals are flushed", "NaN is canonical"],
)
def test_a_long_queue_at_one_address(device, terms, bits):
    total = np.zeros(1, np.float32)
    device.load(ptx.parse(SOURCE))["total"].launch(terms.astype(np.float32), total, grid=1, block=256)
    assert total.view(np.uint32)[0] == bits
