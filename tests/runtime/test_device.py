"""Finding devices, loading on them, dispatching to them and capturing graphs."""

import copy
import gc
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import numpy as np
import pytest

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.dtypes import f32, u32
from asmgen.core.errors import DeviceError, KernelWarning, LaunchError, UsageError
from asmgen.runtime import Device, TensorMap, device_for, survey_devices, view_of
from asmgen.runtime.dispatcher import Dispatcher
from tests.runtime.host_backend import kernel_of, module_of, new_device, pointer, scalar


def test_importing_the_runtime_loads_no_heavy_package():
    program = (
        "import sys; before = {*sys.modules}; import asmgen.runtime;"
        "assert {'numpy', 'cuda.bindings', 'subprocess', 'tempfile'}.isdisjoint({*sys.modules} - before)"
    )
    subprocess.run(
        [sys.executable, "-c", program],
        check=True,
    )


def test_a_name_always_gives_the_same_device(host):
    assert Device(host.name) is host is copy.deepcopy(host)
    assert Device("host") is Device("host:0")


@pytest.mark.parametrize(
    ("name", "complaint"), [("cdua:0", "did you mean cuda"), ("cpu", "no back end for 'cpu'")]
)
def test_an_unknown_back_end_is_refused(name, complaint):
    with pytest.raises(DeviceError, match=complaint):
        Device(name)


def test_a_survey_has_devices_or_says_why_not():
    (cuda,) = [survey for survey in survey_devices() if survey.kind == "cuda"]
    assert bool(cuda.devices) != bool(cuda.problem)


def test_arrays_choose_their_device(host):
    other, on_host = new_device(), host.empty(1, f32)
    assert device_for(2.0, np.zeros(1), TensorMap(on_host, f32, (4,))) is host
    assert device_for(np.zeros(1), device=other.name) is other
    with pytest.raises(LaunchError, match=f"another is on {host.name}"):
        device_for(on_host, other.empty(1, f32))
    with pytest.raises(LaunchError, match=f"asked for is {other.name}"):
        device_for(on_host, device=other)


def test_a_module_for_a_later_gpu_is_refused(host):
    host.load(module_of(target="sm_80"))
    with pytest.raises(DeviceError, match="can't run code for sm_100a"):
        host.load(module_of(target="sm_100a"))


def test_a_misspelt_kernel_is_refused(host):
    loaded = host.load(module_of())
    assert (list(loaded), "kk" in loaded) == (["k"], False)
    with pytest.raises(UsageError, match=r"^the module has no kernel called 'kk'; did you mean k"):
        loaded["kk"]


def test_the_assemblers_warnings_are_raised_at_the_users_line(host):
    host.backend.diagnostics = (Diagnostic("warning", "slow", "it is slow"),)
    with pytest.warns(KernelWarning) as caught:
        Dispatcher(lambda target: module_of(), "k").loaded(host)
    assert (caught[0].filename, caught[0].message.diagnostics[0].code) == (__file__, "slow")


def test_a_dispatcher_runs_where_the_arrays_are(host):
    dispatcher = Dispatcher(
        lambda target: module_of(pointer(f32), scalar(u32), block=(1, 1, 1)), "k", ["-O1"]
    )
    other = new_device()
    arrays = [host.empty(4, f32), other.empty(4, f32)]
    for n in range(6):
        dispatcher.launcher(n + 1, stream=n)(arrays[n % 2], n)
    for array, turns in zip(arrays, [(0, 2, 4), (1, 3, 5)], strict=True):
        launches = [
            (it.geometry.grid[0], it.stream, *it.unpack("QI")) for it in array.device.backend.launches
        ]
        assert launches == [(n + 1, n, array.address, n) for n in turns]
        assert array.device.backend.loads == [["-O1"]]
    with pytest.raises(LaunchError, match=r"argument 1 \(x"):
        dispatcher.launcher(1, device=other)(arrays[0], 0)


def test_only_the_first_launch_with_each_kind_of_arguments_needs_the_full_checks(host, monkeypatch):
    dispatcher = Dispatcher(lambda target: module_of(pointer(), block=(1, 1, 1)), "k")
    kernel, kept, array = dispatcher.loaded(host), dispatcher.launcher(1), host.empty(4, f32)
    monkeypatch.setattr(kernel, "launch_checked", Mock(wraps=kernel.launch_checked))
    for n in range(3):
        for argument in (array, view_of(array), host.empty(4, u32)):
            kept(argument)
            dispatcher.launcher(n + 1)(argument)
    assert (kernel.launch_checked.call_count, len(host.backend.launches)) == (3, 18)


def test_a_dispatcher_builds_once_however_many_threads_ask(host):
    targets = []

    def build(target):
        targets.append(target)
        time.sleep(0.02)
        return module_of()

    with ThreadPoolExecutor(4) as pool:
        kernels = set(pool.map(Dispatcher(build, "k").loaded, [host] * 4))
    assert (len(kernels), targets) == (1, [host.target])


def test_a_graph_runs_only_when_replayed_and_keeps_its_arrays(host):
    kernel = kernel_of(host, pointer())

    def work():
        for _ in range(2):
            kernel.launch(host.empty(4, f32), grid=1)

    graph = host.capture(work)
    gc.collect()
    assert (host.backend.launches, len(host.backend.memory), host.current_stream()) == ([], 2, 0)
    graph.replay(stream=5)
    assert [launch.stream for launch in host.backend.launches] == [5, 5]


def test_a_graph_refuses_what_it_cannot_capture(host):
    kernel = kernel_of(host, pointer())
    for work, complaint in [
        (lambda: kernel.launch(np.zeros(4), grid=1), "x is on the host"),
        (lambda: host.from_numpy(np.zeros(4)), "from the host"),
        (lambda: host.empty(4, f32).to_numpy(), "can't wait"),
        (lambda: host.capture(list), "while another is"),
    ]:
        with pytest.raises(UsageError, match=complaint):
            host.capture(work)
        assert host.current_stream() == 0
