"""A launch's shape is checked against the kernel and the device."""

import numpy as np
import pytest

from asmgen.core.errors import LaunchError
from asmgen.runtime.backend import Geometry
from tests.runtime.host_backend import kernel_of


def test_what_the_kernel_declares_is_the_default(host):
    kernel_of(host, block=(128, 2, 1), cluster=(2, 1, 1), dynamic_shared=4096).launch(grid=4)
    assert host.backend.launches[0].geometry == Geometry((4, 1, 1), (128, 2, 1), 4096, (2, 1, 1))


def test_sizes_may_be_numbers_tuples_or_lists(host):
    kernel = kernel_of(host, block=None)
    for _ in range(2):
        kernel.launch(
            grid=[2, 3], block=np.int64(32), cluster=(1, 3), shared=8, cooperative=True, overlap=True
        )
    expected = Geometry((2, 3, 1), (32, 1, 1), 8, (1, 3, 1), cooperative=True, overlap=True)
    assert [launch.geometry for launch in host.backend.launches] == [expected] * 2


def test_an_empty_grid_runs_nothing(host):
    kernel_of(host).launch(grid=(4, 0))
    assert not host.backend.launches


@pytest.mark.parametrize(
    ("declared", "given", "complaint"),
    [
        ({}, {"grid": 2.5}, "grid takes one to three whole numbers, not 2.5"),
        ({}, {"grid": (1, 1, 1, 1)}, "one to three"),
        ({}, {"grid": -1}, "grid's x must be from 0"),
        ({}, {"grid": (1, 65536)}, "grid's y must be from 0 to 65535"),
        ({"block": None}, {}, "give block="),
        ({"block": None}, {"block": 0}, "block's x must be from 1"),
        ({"block": None}, {"block": (32, 32)}, "128 registers a thread.* at most 512 threads, not 1024"),
        ({"block": None, "max_threads": 64}, {"block": 128}, "allows a block of 64 threads"),
        ({"block": (64, 1, 1)}, {"block": (32, 2)}, r"written for a block of \(64, 1, 1\)"),
        ({"cluster": (2, 1, 1)}, {"cluster": 4}, "written for a cluster"),
        ({"cluster": (2, 1, 1)}, {"grid": 3}, "multiple of the cluster"),
        ({}, {"grid": 16, "cluster": 16}, "at most 8 blocks"),
        ({}, {"shared": -1}, "number of bytes"),
        ({}, {"shared": 99_000}, "too few for 99000 dynamic and 1024 static"),
        ({"dynamic_shared": 64}, {"shared": 32}, "lays out 64 bytes"),
        ({}, {"grid": 25, "cooperative": True}, "holds 24 of these blocks, not 25"),
        ({}, {"stream": "default"}, "stream= takes"),
    ],
)
def test_a_shape_that_does_not_fit_is_refused(host, declared, given, complaint):
    with pytest.raises(LaunchError, match=complaint):
        kernel_of(host, **declared).launch(**{"grid": 4, **given})
    assert not host.backend.launches


def test_occupancy_counts_blocks_or_clusters(host):
    kernel = kernel_of(host, cluster=(2, 2, 1))
    assert (kernel.resident_blocks(), kernel.resident_clusters()) == (24, 6)
