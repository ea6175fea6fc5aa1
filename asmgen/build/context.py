"""The builder in use, and how a wrong call to it is reported."""

from __future__ import annotations

from contextvars import ContextVar
from typing import TYPE_CHECKING

from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import BuildError
from asmgen.core.location import CallSite, Origin

if TYPE_CHECKING:
    from asmgen.build.builder import Builder

ACTIVE: ContextVar[Builder | None] = ContextVar("builder", default=None)


def current() -> Builder:
    """The builder that instructions go to now."""
    builder = ACTIVE.get()
    if builder is None:
        raise mistake(
            "no-builder",
            "there is no kernel being built here",
            "instructions belong in a @kernel function, or under `with Builder(target):`",
        )
    return builder


def here() -> CallSite:
    """The calls that are in progress, back to the one that started the build."""
    builder = ACTIVE.get()
    return CallSite(builder.sites.outermost if builder else None)


def mistake(
    code: str, message: str, *notes: str, at: Origin | None = None, related: Origin | None = None
) -> BuildError:
    """An error that blames `at`, or else the user's line that is running now."""
    others = (related.resolve(),) if related else ()
    return BuildError(Diagnostic("error", code, message, (at or here()).resolve(), others, notes))
