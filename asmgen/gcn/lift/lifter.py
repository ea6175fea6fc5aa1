"""Walks a module's expansion, and writes the Python for each statement."""

from __future__ import annotations

import contextlib
import keyword
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from asmgen import gcn
from asmgen.build.ops import mnemonics
from asmgen.build.page import Page, comment_lines
from asmgen.build.python import WIDTH, Python, constant, import_lines, unless
from asmgen.core.errors import BuildError, UsageError
from asmgen.core.text import BYTE_ORDER_MARK
from asmgen.gcn.binding import Bound, bind_module, split_suffix, wave_sizes
from asmgen.gcn.descriptors import descriptors
from asmgen.gcn.dialect import Gcn
from asmgen.gcn.dsl.stream import identifier
from asmgen.gcn.lift.instructions import SHORT_NAMES, call, public
from asmgen.gcn.meaning import resolve
from asmgen.gcn.operands import Resolved, Setting, Symbol
from asmgen.gcn.syntax.scanner import BLOCKS, comments, first_word, margins
from asmgen.ir import Instruction, Label, Module, Statement, Trivia

_TAKEN = SHORT_NAMES | {"gcn", "builder", "module", "abs"}


def lift(module: Module) -> str:
    """Python source that leaves an equal program in `module`. Macros are lifted as they expand."""
    if module.target is None:
        raise UsageError("this module names no target; give one to parse or read")
    return _Lifter(module.expand()).source()


class _Lifter:
    def __init__(self, module: Module) -> None:
        assert module.target
        assert isinstance(module.dialect, Gcn)
        self._module = module
        self._bindings = bind_module(module, strict=False)
        waves = Counter(wave_sizes(module, module.target).values()).most_common(1)
        target = module.dialect.context.target or module.target
        self._opening = public("Builder")(
            constant(str(target)),
            wave=unless(module.target.lanes, waves[0][0] if waves else module.target.lanes),
            passes=constant(False),
        )
        self._builder: gcn.Builder = self._opening.value
        self._page = Page()
        self._text: list[str] = []
        self._remarks: list[str] = []
        self._labels: dict[str, Python] = {}
        placed = Counter(each.name for each in module.expanded if isinstance(each, Label))
        named = {name for each in module.instructions() for name in _symbols(resolve(each, module))}
        self._variables = _variables([name for name in placed if name in named and placed[name] == 1])

    def source(self) -> str:
        page = self._page
        page.open(self._opening, "builder")
        with self._builder:
            statements = iter(self._module.expanded)
            for statement in statements:
                self._lift(statement, statements)
            self._flush()
        page.close()
        ops = {word for word in page.words if split_suffix(word)[0] in mnemonics("gcn")}
        imports = [
            *import_lines("asmgen.gcn", SHORT_NAMES & page.words),
            *import_lines("asmgen.gcn.ops", ops),
        ]
        return "\n".join(
            ["from asmgen import gcn", *imports, "", *page.lines, "", "module = builder.module()", ""]
        )

    def _lift(self, statement: Statement, rest: Iterator[Statement]) -> None:
        word = first_word(statement)
        if isinstance(statement, Trivia):
            self._remark(statement)
        elif isinstance(statement, Instruction):
            self._instruction(statement)
        elif isinstance(statement, Label):
            self._label(statement)
        elif word in BLOCKS:
            self._flush()
            block = [f"{word}\n", *[each.text for each in _through(rest, BLOCKS[word])]]
            self._page.write_text("gcn.raw", "\n".join("".join(block).splitlines()))
        elif word == ".amdhsa_kernel":
            self._descriptor(statement, list(_through(rest, ".end_amdhsa_kernel")))
        else:
            self._keep(statement)

    def _remark(self, statement: Trivia) -> None:
        remarks = _comments([statement])
        if remarks:
            self._remarks += remarks
        elif statement.text != BYTE_ORDER_MARK and not self._text:
            self._flush()
            self._page.blank()

    def _label(self, statement: Label) -> None:
        self._flush()
        self._declare([statement.name])
        label = self._labels.get(statement.name) or public("label")(constant(statement.name))
        self._page.note(_comments([statement]))
        self._page.write(label.attribute("place")())

    def _instruction(self, instruction: Instruction) -> None:
        resolved = resolve(instruction, self._module)
        calls = None
        if instruction in self._bindings:
            self._flush()
            self._declare(_symbols(resolved))
            with contextlib.suppress(BuildError):
                calls = self._calls(resolved, self._bindings[instruction], instruction.text.lower())
        built = self._builder.body.statements[-1] if calls else None
        if not (calls and isinstance(built, Instruction) and _essence(resolve(built)) == _essence(resolved)):
            self._keep(instruction)
            return
        self._page.note(_comments([instruction]))
        if resolved.second:
            self._page.open(Python("gcn.dual()", None))
        for each in calls:
            self._page.write(each)
        if resolved.second:
            self._page.close()

    def _calls(self, resolved: Resolved, bound: Bound, written: str) -> list[Python]:
        if resolved.second is None or bound.second is None:
            return [call(resolved, bound, self._labels, written)]
        with gcn.dual():
            halves = ((resolved, bound), (resolved.second, bound.second))
            return [call(*half, self._labels, written) for half in halves]

    def _descriptor(self, opening: Statement, rest: Sequence[Statement]) -> None:
        found = next((each for each in descriptors(self._module).values() if each.statement is opening), None)
        written = [each for each in rest[:-1] if not isinstance(each, Trivia)]
        if (
            found is None
            or written != list(found.statements.values())
            or identifier(found.name) != found.name
            or not all(name.isidentifier() and not keyword.iskeyword(name) for name in found.statements)
        ):
            self._keep(opening, *rest)
            return
        self._flush()
        texts = {name: field.operands[0].text for name, field in found.statements.items()}
        fields = {
            name: constant(int(text) if text == str(found.values.get(name)) else text)
            for name, text in texts.items()
        }
        self._page.note(_comments([opening, *rest]))
        self._page.write(public("descriptor")(constant(found.name), **fields))

    def _declare(self, names: Sequence[str]) -> None:
        for name in names:
            if name in self._variables and name not in self._labels:
                made = public("label")(constant(name))
                self._page.write(made.prefixed(f"{self._variables[name]} = "))
                self._labels[name] = Python(self._variables[name], made.value)

    def _keep(self, *statements: Statement) -> None:
        """Add `statements` to the run that stays as text. Comments inside a run stay with it."""
        if not self._text:
            self._flush()
        self._text += [*[f"; {remark}".rstrip() for remark in self._remarks], *map(_tidy, statements)]
        self._remarks.clear()

    def _flush(self) -> None:
        """Write the text that has gathered, and the comments after it."""
        text, self._text = "\n".join(self._text), []
        if text and "\n" not in text and len(text) < WIDTH - 20:
            self._page.write(Python(f"gcn.raw({constant(text).text})", None))
        elif text:
            self._page.write_text("gcn.raw", text)
        self._page.note(self._remarks)
        self._page.flush()
        self._remarks.clear()


def _through(statements: Iterator[Statement], closing: str) -> Iterator[Statement]:
    for statement in statements:
        yield statement
        if first_word(statement) == closing:
            return


def _tidy(statement: Statement) -> str:
    """`statement` on one line, with single spaces around its first word and its comment."""
    before, after = margins(statement)
    code = statement.text[len(before) : len(statement.text) - len(after)]
    remarks = " ".join(line for gap in (before, after) for line in _lines(gap))
    return (re.sub(r"^([\w.]+)[ \t]+", r"\1 ", code) + f"  ; {remarks}" * bool(remarks)).strip()


def _comments(statements: Sequence[Statement]) -> list[str]:
    return [line for statement in statements for gap in statement.gaps for line in _lines(gap)]


def _lines(gap: str) -> Iterator[str]:
    for comment in comments(gap):
        yield from comment_lines(
            comment[2:-2] if comment.startswith("/*") else re.sub(r"^(//|;|#)", "", comment)
        )


def _symbols(resolved: Resolved) -> list[str]:
    return [str(value) for value in resolved.operands if isinstance(value, Symbol)]


def _variables(labels: Sequence[str]) -> dict[str, str]:
    """A Python name for each label, which hides nothing that the source needs."""
    names: dict[str, str] = {}
    taken = set(_TAKEN)
    for label in labels:
        name = identifier(label).strip("_") or "label"
        name = f"label_{name}" if name[0].isdigit() else name
        while name in taken or keyword.iskeyword(name) or split_suffix(name)[0] in mnemonics("gcn"):
            name += "_"
        taken.add(name)
        names[label] = name
    return names


def _essence(resolved: Resolved | None) -> object:
    """All that decides an encoding, which the order of the settings does not, but even `noclamp` can."""
    if resolved is None:
        return None
    kept = sorted(str(item) for item in resolved.items if isinstance(item, Setting))
    return resolved.opcode, resolved.operands, kept, _essence(resolved.second)
