"""The checks of how a function's threads and asynchronous operations wait for each other."""

from __future__ import annotations

from collections.abc import Callable, Collection

from asmgen.ptx.check.barriers import check_barriers, is_barrier
from asmgen.ptx.check.findings import Findings
from asmgen.ptx.check.holds import check_holds
from asmgen.ptx.check.paths import Code
from asmgen.ptx.check.register_pool import changes_registers, check_register_pool
from asmgen.ptx.check.threads import Threads
from asmgen.spec import Variant


def check_synchronization(
    variants: Collection[Variant], describe: Callable[[], Code], findings: Findings
) -> None:
    """Check the function that `describe` gives, which is called only if its `variants` give cause."""
    has_holds = any(variant.subjects("hold") for variant in variants)
    names = {variant.form.name for variant in variants}
    if not (has_holds or any(is_barrier(name) or changes_registers(name) for name in names)):
        return
    code = describe()
    if has_holds:
        check_holds(code, findings)
    threads = Threads(code)
    check_barriers(code, threads, findings)
    check_register_pool(code, threads, findings)
