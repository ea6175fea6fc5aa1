"""Turns a module into kernels that can be run."""

from __future__ import annotations

from asmgen import ir
from asmgen.ptx.nodes import Declaration, FunctionHeader, Variable
from asmgen.ptx.resolve import Binder, Names, Symbol
from asmgen.sim.findings import Unsupported
from asmgen.sim.grid import Threads
from asmgen.sim.heap import Heap
from asmgen.sim.ptx import semantics
from asmgen.sim.ptx.kernel import Kernel
from asmgen.sim.ptx.operands import Operands
from asmgen.sim.ptx.program import Home, Line, Program, Routine, Slot, Step
from asmgen.sim.ptx.semantics.accumulators import watch_registers
from asmgen.sim.ptx.site import Site
from asmgen.sim.ptx.strand import Strand
from asmgen.sim.ptx.variables import Variables
from asmgen.spec import instruction_set

_FIRST_FUNCTION_ADDRESS = 0x1000


def load(module: ir.Module, heap: Heap) -> dict[str, Kernel]:
    """The kernels of `module`, which has no errors. Its global variables go in `heap`."""
    program = _Linker(module, heap).link()
    return {
        name: Kernel(program, program.routines[name], module.signatures[name]) for name in module.signatures
    }


class _Linker:
    def __init__(self, module: ir.Module, heap: Heap) -> None:
        isa = instruction_set("ptx")
        self._module = module
        self._program = Program()
        self._names = Names(isa)
        self._binder = Binder(isa, module.target)
        self._variables = Variables(self._program, heap, self._names)
        self._routine: Routine | None = None

    def link(self) -> Program:
        program, names = self._program, self._names
        for statement in names.walk(self._module.statements):
            match statement:
                case ir.Instruction():
                    self._compile(statement)
                case ir.Label() if symbol := names.find(statement.name):
                    program.labels[symbol] = len(program.lines)
                    program.joins.add(len(program.lines))
                case ir.Directive(name=".alias", operands=(alias, original)):
                    program.routines[alias.text].alias_of = program.routines[original.text]
                case Declaration():
                    self._variables.reserve(statement, statement.variables)
                    for symbol in self._symbols(statement.variables):
                        if symbol.sort == "variable":
                            self._variables.declare(symbol, self._routine)
                case FunctionHeader() if statement.kind != "callprototype":
                    address = _FIRST_FUNCTION_ADDRESS + 16 * len(program.routines)
                    program.routines.setdefault(statement.name, Routine(statement, address))
                case ir.ScopeOpen() if self._routine is None and names.function is not None:
                    self._begin(names.function)
                case ir.ScopeClose() if self._routine is not None and not names.depth:
                    self._compile(ir.Instruction(("", ";"), statement.origin, "ret"))
                    self._routine = None
        self._variables.finish()
        watch_registers(program)
        return program

    def _begin(self, header: FunctionHeader) -> None:
        routine = self._routine = self._program.routines[header.name]
        routine.header, routine.entry = header, len(self._program.lines)
        self._variables.reserve(header, header.parameters + header.results)
        routine.parameters = [self._storage(symbol, routine) for symbol in self._symbols(header.parameters)]
        routine.results = [self._storage(symbol, routine) for symbol in self._symbols(header.results)]

    def _storage(self, symbol: Symbol, routine: Routine) -> Home | list[Slot]:
        if symbol.sort == "register":
            return Operands(self._program, routine, self._names).slots(ir.Name(symbol.name), symbol)
        self._variables.declare(symbol, routine)
        return self._program.homes.get(symbol, [])

    def _symbols(self, variables: tuple[Variable, ...]) -> list[Symbol]:
        """What `variables` declare. The members of a run of registers are left to be met one by one."""
        spellings = [
            f"{variable.name}{'' if variable.count is None else index}"
            for variable in variables
            for index in range(1 if variable.count is None or variable.space == "reg" else variable.count)
        ]
        return [symbol for spelling in spellings if (symbol := self._names.find(spelling))]

    def _compile(self, instruction: ir.Instruction) -> None:
        if self._routine is None:
            return
        operands = Operands(self._program, self._routine, self._names)
        variant = self._binder.variant(instruction, self._names)
        try:
            step = semantics.compile_instruction(
                Site(instruction, variant, self._program, self._routine, operands)
            )
        except Unsupported as lack:
            step = _refusal(str(lack))
        only_computes = all(effect.verb == "unit" for effect in variant.effects)
        inputs = list(operands.read) if only_computes else []
        guard = operands.source(instruction.guard) if instruction.guard else None
        controls = operands.read[len(inputs) :]
        self._program.lines.append(Line(instruction, guard, step, operands.written, inputs, controls))


def _refusal(what: str) -> Step:
    """A kernel may hold what the simulator lacks, so long as no thread comes to it."""

    def refuse(strand: Strand) -> Threads:
        raise strand.refusal(what)

    return refuse
