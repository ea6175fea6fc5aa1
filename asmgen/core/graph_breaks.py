"""Keeps `torch.compile` out of asmgen, whose builders and back ends it would take for part of the model."""

import sys
from collections.abc import Callable
from typing import Any


def is_traced() -> bool:
    """Whether `torch.compile` is reading the caller. This is on the path of every launch."""
    return "torch._dynamo" in sys.modules and sys.modules["torch"].compiler.is_dynamo_compiling()


def between_graphs(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    """End the graph that is being traced, and call `function` as plain Python."""
    return sys.modules["torch"].compiler.disable(function)(*arguments, **keywords)
