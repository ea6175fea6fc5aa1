"""Supplies the sizes that end a `lang` kernel's parameters, so that its module launches as its function does.

They are known by their names, such as `x_shape0`, which last through a file of assembly.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from asmgen.core.errors import LaunchError
from asmgen.ir import Signature
from asmgen.runtime.libraries import is_array, view_of

_SIZE = re.compile(r"(\w+)_shape(\d+)")


def omitted_sizes(signature: Signature, given: int) -> list[tuple[int, int]]:
    """The array's position and the axis for each parameter after the `given`, if all of those are sizes."""
    positions = {each.name: at for at, each in enumerate(signature.parameters[:given])}
    found = []
    for parameter in signature.parameters[given:]:
        if not (match := _SIZE.fullmatch(parameter.name)) or match[1] not in positions:
            return []
        found.append((positions[match[1]], int(match[2])))
    return found


def with_sizes(signature: Signature, arguments: Sequence[object]) -> Sequence[object]:
    """`arguments`, and then the sizes that they omit. To a kernel that has one axis, any array is flat."""
    omitted, completed = omitted_sizes(signature, len(arguments)), list(arguments)
    if not all(is_array(arguments[at]) for at, _ in omitted):
        return arguments
    for at, axis in omitted:
        view, axes = view_of(arguments[at]), 1 + max(each for owner, each in omitted if owner == at)
        shape = (view.size,) if axes == 1 else view.shape
        # Indices have the type of the sizes, and the sum of two must fit.
        is_small = view.size <= 1 << 8 * signature.parameters[len(completed)].size - 2
        if len(shape) != axes or not is_small:
            needs = f"has {axes} axes" if is_small else "is small"
            raise LaunchError(
                f"{signature.name}: in this module {signature.parameters[at].name} {needs}, unlike "
                f"{view.shape}; kernel.for_arguments(...) builds one for other arrays"
            )
        completed.append(shape[axis])
    return completed
