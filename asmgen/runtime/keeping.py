"""Keeps the memory that a graph will use again at each replay."""

from __future__ import annotations

from contextvars import ContextVar
from typing import TypeVar

Resource = TypeVar("Resource")

kept: ContextVar[list[object] | None] = ContextVar("kept", default=None)
"""What lives as long as the `Graph` that is being captured, if one is."""


def keep_for_graph(resource: Resource) -> Resource:
    """`resource`, which now lives as long as the `Graph` that is being captured, if one is."""
    if (others := kept.get()) is not None:
        others.append(resource)
    return resource
