"""Reads what ptxas prints: errors, notes about lost speed, and each kernel's resources."""

import re

from asmgen.core.diagnostics import Diagnostic, Severity
from asmgen.ir import Instruction, Resources, Statement
from asmgen.ir.listing import Listing
from asmgen.ptx.nodes import FunctionHeader

_MESSAGE = re.compile(
    r"^ptxas (?:.*?, line (?P<line>\d+); )?(?P<level>info|warning|error|fatal) *: "
    r"(?:\((?P<number>C\d+)\) )?(?:Potential Performance Loss: )?(?P<text>.*?)\r?$",
    re.M,
)
_LINE_IN_TEXT = re.compile(r" (?:in|at)(?: around)? line (\d+)")
_FUNCTION_IN_TEXT = re.compile(r"(?:\bfunction |')([\w$%]+)")

# Notes are told apart by their words, since one number covers several causes. The first match wins.
_EXPLANATIONS = (
    (
        "'setmaxnreg' ignored; unable to determine",
        "setmaxnreg-ignored",
        "ptxas must know how many registers the kernel starts with, so every warp keeps the same number",
        "give the kernel a register limit: .maxnreg, or a block size together with .minnctapersm",
    ),
    (
        "'setmaxnreg' ignored to maintain minimum",
        "setmaxnreg-ignored",
        "the code after a setmaxnreg needs more registers than it leaves, so every warp keeps what it has",
        "raise that count, or hold fewer values there",
    ),
    (
        "'setmaxnreg' ignored",
        "setmaxnreg-ignored",
        "registers can't change hands in debuggable or relocatable code, or around an external call",
        "assemble without -g and -c, and inline the call",
    ),
    (
        "serialized due to insufficient register",
        "wgmma-serialized",
        "each wgmma now waits for the last, as the operands of those in flight don't fit in the registers",
        "use a smaller accumulator, or allow more registers with a smaller block or with setmaxnreg",
    ),
    (
        "serialized due to non wgmma instructions reading",
        "wgmma-serialized",
        "each wgmma now waits for the last, as an accumulator is read while one may be writing it",
        "read accumulators only after the wgmma.wait_group that covers them",
    ),
    (
        "serialized due to non wgmma instructions defining",
        "wgmma-serialized",
        "each wgmma now waits for the last, as a register is written while one may be using it",
        "write it before wgmma.fence or after wgmma.wait_group; scale-d = 0 clears an accumulator for free",
    ),
    (
        "in divergent path",
        "wgmma-serialized",
        "each wgmma now waits for the last, as a fence or wait is missing where threads may have diverged",
        "write wgmma.fence and wgmma.wait_group yourself, on a path that the whole warpgroup takes",
    ),
    (
        "serialized due to ill formed",
        "wgmma-serialized",
        "each wgmma now waits for the last, as ptxas can't tell where a group of them starts and ends",
        "keep the order wgmma.fence, wgmma.mma_async, wgmma.commit_group, wgmma.wait_group on every path",
    ),
    (
        "are serialized",
        "wgmma-serialized",
        "each wgmma now waits for the last, as one can't stay in flight across a call",
        "inline the function, or remove the call (printf and assert are calls)",
    ),
    (
        "arrive is injected",
        "wgmma-fence-injected",
        "a wgmma uses a register that was touched since the last wgmma.fence, so ptxas added one",
        "put wgmma.fence after the last such access and before the first wgmma.mma_async",
    ),
    (
        "is injected",
        "wgmma-wait-injected",
        "a wgmma's result is used while it may be in flight, so ptxas added a wait that ends the overlap",
        "put wgmma.commit_group and wgmma.wait_group before the first use of the accumulator",
    ),
)


def read_diagnostics(log: str, listing: Listing) -> tuple[Diagnostic, ...]:
    """The errors and warnings in `log`. The C75xx notes count as warnings, as each ruins a kernel's speed."""
    return tuple(
        dict.fromkeys(
            _diagnostic(message, listing)
            for message in _MESSAGE.finditer(log)
            if (message["level"] != "info" or (message["number"] or "").startswith("C75"))
            and not message["text"].startswith("Ptx assembly aborted")
        )
    )


def read_resources(log: str) -> dict[str, Resources]:
    """What each kernel uses, by name."""
    resources = {}
    for report in log.split("Compiling entry function '")[1:]:
        # The functions that a kernel calls are reported after it, so the first figure is its own.
        usage = "".join(re.findall(r"^.*(?:bytes stack frame|Used \d+ registers).*$", report, re.M)[:2])
        resources[report.partition("'")[0]] = Resources(
            registers=_figure("registers", usage),
            shared=_figure("bytes smem", usage),
            stack=_figure("bytes cumulative stack size", usage) or _figure("bytes stack frame", usage),
            spill_stores=_figure("bytes spill stores", usage),
            spill_loads=_figure("bytes spill loads", usage),
        )
    return resources


def _figure(unit: str, text: str) -> int:
    found = re.search(rf"(\d+) {unit}", text)
    return int(found[1]) if found else 0


def _diagnostic(message: re.Match[str], listing: Listing) -> Diagnostic:
    severity: Severity = "error" if message["level"] in ("error", "fatal") else "warning"
    # A line of the text that ptxas saw means nothing to someone who built it from Python.
    text = _LINE_IN_TEXT.sub("", message["text"])
    code, *notes = next((rest for words, *rest in _EXPLANATIONS if words in text), ["ptxas"])
    if message["number"]:
        text = f"{text.removesuffix('.')} (ptxas {message['number']})"
    return listing.diagnostic(severity, code, text, _subject(message, listing), *notes)


def _subject(message: re.Match[str], listing: Listing) -> Statement | None:
    """The statement that a message is about: the one on its line, or else the nearest that it names."""
    text = message["text"]
    if message["line"]:
        return listing.statement_at(int(message["line"]))
    for line in _LINE_IN_TEXT.findall(text):
        # A note whose place ptxas has lost says "line 1".
        if isinstance(statement := listing.statement_at(int(line)), Instruction):
            return statement
    if "'setmaxnreg'" in text:
        return next((i for i in listing.module.instructions() if i.opcode.startswith("setmaxnreg")), None)
    names = _FUNCTION_IN_TEXT.findall(text)
    headers = (s for s in listing.module.statements if isinstance(s, FunctionHeader))
    return next((header for header in headers if header.has_body and header.name in names), None)
