"""One walk through a module, which writes the Python for each statement."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack

from asmgen import ptx
from asmgen.build.ops import python_name
from asmgen.build.python import Python, Unliftable, constant, list_of, unless
from asmgen.core.diagnostics import Diagnostic
from asmgen.core.errors import AsmgenError, SourceError
from asmgen.ir import Directive, Instruction, Label, Module, ScopeClose, ScopeOpen, Statement, Trivia
from asmgen.ptx import structure
from asmgen.ptx.lift.bindings import Bindings
from asmgen.ptx.lift.declarations import Declarations
from asmgen.ptx.lift.instructions import Instructions, Rehearsal
from asmgen.ptx.lift.library import UNQUALIFIED, Library
from asmgen.ptx.lift.operands import Operands
from asmgen.ptx.lift.page import Page, comments_in, without_comments
from asmgen.ptx.lift.survey import LISTS, listed, survey
from asmgen.ptx.nodes import Declaration, FunctionHeader, Setting
from asmgen.ptx.resolve import Names
from asmgen.ptx.syntax.directives import OPENING
from asmgen.spec import Mismatch, instruction_set

_FAILURES = (Unliftable, Mismatch, AsmgenError)
# Python allows 20 `with` blocks within one another. Deeper braces are opened and closed by calls.
_DEEPEST_BLOCK = 10


def lift(module: Module) -> str:
    """Python source that builds `module` again, and leaves it in a variable of that name."""
    return _Lifter(module).source()


class _Lifter:
    def __init__(self, module: Module) -> None:
        isa = instruction_set("ptx")
        self._module = module
        self._survey = survey(module.statements, isa)
        self._names = Names(isa)
        self._statements = self._names.walk(module.statements)
        self._page = Page()
        self._library = Library()
        types = [name for name in ptx.__all__ if re.fullmatch(r"pred|[a-z]+\d\w*", name)]
        mnemonics = map(python_name, self._survey.mnemonics)
        self._bindings = Bindings([*UNQUALIFIED, *types, *mnemonics, *isa.registers])
        self._operands = Operands(self._names, self._bindings, self._library)
        self._declarations = Declarations(self._operands, self._bindings, self._library)
        self._head = _head_of(module)
        self._start = _builder_for(module, self._head)
        self._builder: Rehearsal = self._start.value
        self._instructions = Instructions(self._names, self._operands, self._library, self._builder)

    def source(self) -> str:
        page = self._page
        page.open(self._start, "builder")
        with self._builder:
            for statement in self._statements:
                self._at_module_level(statement)
        if not self._builder.contents.items:
            # Given nothing at all, a builder would make an empty kernel.
            page.write(Python('ptx.raw("", module_level=True)', None))
        page.close()
        imports = self._library.imports(page.words)
        opening = '"""PTX, lifted to Python. Running this leaves the program in `module`."""'
        return "\n".join([opening, "", *imports, "", *page.lines, "", "module = builder.module()", ""])

    def _at_module_level(self, statement: Statement) -> None:
        if isinstance(statement, Trivia):
            self._page.remark(statement.text)
        elif statement in self._head.values():
            self._page.note(comments_in(statement.text))
            self._page.flush()
        elif isinstance(statement, FunctionHeader) and statement.kind != "callprototype":
            self._function(statement)
        elif isinstance(statement, Directive) and statement.name == ".section":
            self._raw([statement, *self._through_braces()])
        elif isinstance(statement, ScopeOpen):
            self._raw([statement, *self._through_braces()], "it stands outside any function")
        elif isinstance(statement, Declaration):
            self._declaration(statement)
        elif isinstance(statement, Directive):
            self._directive(statement, None)
        else:
            self._raw([statement], "it stands outside any function")

    def _function(self, header: FunctionHeader) -> None:
        page = self._page
        page.blank()
        mark = page.mark()
        page.note(comments_in(header.text))
        with ExitStack() as blocks:
            try:
                call, settings = self._declarations.opening(header)
                callee = blocks.enter_context(call.value)
                target = None
                if header.name in self._survey.mentioned:
                    target = self._bindings.name_for(header.name)
                    self._bindings.bind(header.name, target, callee)
                page.open(call, target)
                self._bindings.open()
                blocks.callback(self._bindings.close)
                self._signature(header, settings)
            except _FAILURES as failure:
                blocks.close()
                self._bindings.unbind(header.name)
                page.rewind(mark)
                self._raw([header, *(self._through_braces() if header.has_body else ())], failure)
                return
            if header.has_body:
                self._body()
            # A label that the text never places is its own mistake, and no reason to stop here.
            self._builder.body.labels.clear()
        page.close()
        page.blank()

    def _signature(self, header: FunctionHeader, settings: Sequence[Setting]) -> None:
        for variables, is_result in ((header.results, True), (header.parameters, False)):
            for variable in variables:
                self._page.write(self._declarations.formal(variable, header, is_result))
        for setting in settings:
            self._page.write(self._library["directive"](*map(constant, (setting.name, *setting.values))))

    def _body(self) -> None:
        page = self._page
        closers: list[Callable[[], None]] = []
        list_name = None
        for statement in self._statements:
            if isinstance(statement, Trivia):
                self._page.remark(statement.text)
                continue
            if isinstance(statement, ScopeOpen) and self._names.depth == 1:
                page.note(comments_in(statement.text))
                page.blank()
                continue
            for name in self._survey.labels_before.get(statement, ()):
                self._label(name, place=False)
            if isinstance(statement, Instruction):
                self._instruction(statement)
            elif isinstance(statement, Declaration):
                self._declaration(statement)
            elif isinstance(statement, Label):
                page.note(comments_in(statement.text))
                symbol = self._names.find(statement.name)
                if symbol and symbol.sort in ("prototype", "branch targets", "call targets"):
                    if list_name is not None:
                        self._label(list_name, place=True)
                    list_name = statement.name
                    continue
                self._label(statement.name, place=True)
            elif isinstance(statement, ScopeOpen):
                page.note(comments_in(statement.text))
                closers.append(self._open_scope())
            elif isinstance(statement, ScopeClose):
                page.note(comments_in(statement.text))
                if not closers:
                    return
                closers.pop()()
            elif isinstance(statement, FunctionHeader) and statement.kind != "callprototype":
                self._function(statement)
            else:
                self._directive(statement, list_name)
            list_name = None
        raise _refusal("the module ends inside a function", self._module.statements[-1])

    def _open_scope(self) -> Callable[[], None]:
        """Open a pair of braces, and return what closes them."""
        page, bindings = self._page, self._bindings
        scope = self._library["scope"]()
        scope.value.open()
        bindings.open()
        name = None
        if page.depth < _DEEPEST_BLOCK:
            page.open(scope)
        else:
            name = bindings.name_for(f"scope_{self._names.depth}")
            bindings.bind("{", name, scope.value)
            page.write(Python(f"{name} = {scope.text}.open()", None))

        def close() -> None:
            scope.value.close()
            bindings.close()
            if name is None:
                page.close()
            else:
                page.write(Python(f"{name}.close()", None))

        return close

    def _instruction(self, instruction: Instruction) -> None:
        try:
            call = self._instructions.call(instruction)
        except _FAILURES as failure:
            self._raw([instruction], failure)
        else:
            self._page.note(comments_in(instruction.text))
            self._page.write(call)

    def _declaration(self, statement: Declaration) -> None:
        at_module_level = not self._names.depth
        try:
            calls = [
                self._declarations.variable(each, statement, at_module_level) for each in statement.variables
            ]
        except _FAILURES as failure:
            for variable in statement.variables:
                self._bindings.unbind(variable.name, is_run=variable.count is not None)
            self._raw([statement], failure)
            return
        self._page.note(comments_in(statement.text))
        for call in calls:
            self._page.write(call)

    def _label(self, name: str, place: bool) -> None:
        """Make the label `name` unless that is done, and perhaps place it."""
        bindings, symbol = self._bindings, self._names.find(name)
        is_label = symbol is not None and symbol.sort == "label"
        if is_label and symbol and place and bindings.has(name):
            label = bindings.find(symbol)
            if isinstance(label.value, ptx.Label) and label.value.placed is None:
                self._page.write(label.attribute("place")())
                return
        if not (is_label and self._builder.body.can_declare(name)):
            if place:
                self._raw_text(f"{name}:", f"{name} is declared twice")
            return
        made = self._library["label"](constant(name))
        call = made.attribute("place")() if place else made
        if name in self._survey.mentioned:
            target = bindings.name_for(name)
            bindings.bind(name, target, made.value)
            call = call.prefixed(f"{target} = ")
        self._page.write(call)

    def _directive(self, statement: Statement, name: str | None) -> None:
        """A directive or a prototype, which a label may have given a `name`."""
        mark = self._page.mark()
        if isinstance(statement, Directive) and statement.name not in (*LISTS, ".pragma"):
            self._raw([statement])
            return
        self._page.note(comments_in(statement.text))
        try:
            if isinstance(statement, Directive):
                self._listing(statement, name)
            elif isinstance(statement, FunctionHeader) and statement.name == "_" and name is not None:
                self._prototype(statement, name)
            else:
                raise Unliftable("a prototype has a label, and _ for its name")
        except _FAILURES as failure:
            self._page.rewind(mark)
            self._raw_text(f"{name}: {statement}" if name else str(statement), failure)

    def _listing(self, directive: Directive, name: str | None) -> None:
        library, at_module_level = self._library, not self._names.depth
        if directive.name == ".pragma":
            texts = [constant(operand.text[1:-1]) for operand in directive.operands]
            self._page.write(library["pragma"](*texts, module_level=unless(False, at_module_level)))
            return
        members = [self._operands.named(member) for member in listed(directive)]
        if directive.name == ".alias" and len(members) == 2 and at_module_level:
            self._page.write(library["alias"](*members))
        elif directive.name != ".alias" and name is not None:
            maker = "branch_targets" if directive.name == ".branchtargets" else "call_targets"
            call = library[maker](list_of(members), constant(name))
            target = self._bindings.name_for(name)
            self._bindings.bind(name, target, call.value)
            self._page.write(call.prefixed(f"{target} = "))
        else:
            raise Unliftable(f"{directive.name} is out of place")

    def _prototype(self, header: FunctionHeader, name: str) -> None:
        call, target = self._library["prototype"](constant(name)), self._bindings.name_for(name)
        self._page.open(call, target)
        with call.value as prototype:
            self._signature(header, header.settings)
        self._page.close()
        self._bindings.bind(name, target, prototype)

    def _through_braces(self) -> Iterator[Statement]:
        """The statements from here to the brace that closes the next block, or the one that is open."""
        for statement in self._statements:
            yield statement
            if isinstance(statement, ScopeClose) and not self._names.depth:
                return

    def _raw(self, statements: Sequence[Statement], reason: object = None) -> None:
        first = statements[0]
        if len(statements) == 1 and not any("\n" in part for part in first.parts()):
            self._page.note(comments_in(first.text))
            text = re.sub(
                r'("[^"]*")|[\s\0\x1a]+', lambda found: found[1] or " ", without_comments(first.text)
            )
        else:
            text = "".join(statement.text for statement in statements)
        self._raw_text(text, reason)

    def _raw_text(self, text: str, reason: object) -> None:
        page, at_module_level = self._page, not self._names.depth
        if reason is not None:
            message = reason.diagnostics[0].message if isinstance(reason, SourceError) else str(reason)
            page.note(comments_in(f"// Raw: {' '.join(message.split())}"))
        text = text.replace("\r\n", "\n").strip("\n\0").rstrip()
        if at_module_level:
            self._builder.contents.items.append(())
        if "\n" in text:
            page.write_text("ptx.raw", text, "module_level=True," * at_module_level)
        else:
            unchecked = Python("ptx.raw", lambda *_, **__: None)
            page.write(unchecked(constant(text.strip()), module_level=unless(False, at_module_level)))


def _head_of(module: Module) -> dict[str, Directive]:
    """The directives that open the module, by name."""
    head: dict[str, Directive] = {}
    statements = (statement for statement in module.statements if not isinstance(statement, Trivia))
    for statement in itertools.takewhile(lambda each: isinstance(each, Directive), statements):
        if isinstance(statement, Directive) and statement.name in OPENING:
            head.setdefault(statement.name, statement)
    return head


def _builder_for(module: Module, head: dict[str, Directive]) -> Python:
    for name in OPENING[:2]:
        if name not in head:
            cure = "a module starts with lines such as `.version 8.0` and `.target sm_90`"
            raise _refusal(
                f"the module has no {name} at its start", next(iter(module.statements), None), cure
            )
    target = module.target
    if target is None:
        raise _refusal(f"{head['.target']} names no target that is known", head[".target"])
    words = [operand.text.replace("compute_", "sm_") for operand in head[".target"].operands]
    options = [word for word in words if word != target.name]
    size = head.get(".address_size")
    try:
        return Python("ptx.Builder", Rehearsal)(
            constant(target.name),
            version=constant(str(structure.version(module))),
            target_options=list_of([*map(constant, options)]) if options else None,
            address_size=unless(64, size and getattr(size.operands[0], "value", None)),
        )
    except AsmgenError as error:
        raise _refusal(str(error), head[".target"]) from None


def _refusal(message: str, statement: Statement | None, *notes: str) -> SourceError:
    location = statement.location if statement else None
    return SourceError(Diagnostic("error", "lift", f"this can't be lifted: {message}", location, notes=notes))
