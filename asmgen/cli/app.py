"""The list of commands, and how any of them ends when it fails."""

import contextlib
import os
import warnings
from collections.abc import Iterator
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import asmgen
from asmgen.cli.build import build
from asmgen.cli.catalogue import bench, list_kernels, verify
from asmgen.cli.check import check
from asmgen.cli.demo import demo
from asmgen.cli.doctor import doctor
from asmgen.cli.fix import fix
from asmgen.cli.fmt import fmt
from asmgen.cli.isa import isa
from asmgen.cli.launches import LaunchCommand
from asmgen.cli.lift import lift
from asmgen.cli.outcome import Outcome
from asmgen.cli.output import remark, say
from asmgen.cli.report import report
from asmgen.cli.run import run
from asmgen.cli.status import Status
from asmgen.cli.tune import tune
from asmgen.core.errors import AsmgenError, KernelWarning, UsageError


class _Commands(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _failing_cleanly():  # --help and --version print here.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> None:
        with _failing_cleanly(), warnings.catch_warnings():
            warnings.showwarning = _show_warning
            _require_working_folder()
            super().invoke(ctx)


@contextlib.contextmanager
def _failing_cleanly() -> Iterator[None]:
    """Only a bug in asmgen ends in a traceback."""
    outcome = Outcome()
    try:
        yield
    except AsmgenError as error:
        outcome.fail(error)
    except BrokenPipeError:
        outcome.worsen(Status.BROKEN_PIPE)
    except OSError as error:
        outcome.fail(UsageError(error.strerror or error), error.filename)
    except MemoryError as error:
        outcome.fail(AsmgenError(str(error) or "out of memory"))
    else:
        return
    outcome.exit()


def _require_working_folder() -> None:
    try:
        os.getcwd()
    except FileNotFoundError:
        raise UsageError("the working folder has been deleted; change to one that exists") from None


def _show_warning(
    message: Warning | str,
    category: type[Warning],
    filename: str,
    lineno: int,
    file: object = None,
    line: object = None,
) -> None:
    if isinstance(message, KernelWarning):
        Outcome().report(message.diagnostics)
    else:
        remark(f"{filename}:{lineno}: {category.__name__}: {message}")


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"asmgen {asmgen.__version__}")
        raise typer.Exit


app = typer.Typer(
    cls=_Commands,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)


@app.callback()
def _asmgen(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Build, read, check and launch GPU assembly.

    The exit status is 0 when all is well or there are only warnings, 1 for errors, and 2 for misuse.
    """


app.command()(demo)
app.command()(check)
app.command()(fmt)
app.command()(fix)
app.command()(lift)
app.command()(build)
for launching in (report, run):
    # A negative number looks like an option.
    app.command(cls=LaunchCommand, context_settings={"ignore_unknown_options": True})(launching)
app.command()(isa)
app.command("list")(list_kernels)
app.command()(verify)
app.command()(bench)
app.command()(tune)
app.command()(doctor)
