"""What the words of a PTX instruction mean: the declaration behind each name, and the variant of the opcode.

names, binder = Names(isa), Binder(isa, module.target)
for statement in names.walk(module.statements):
    if isinstance(statement, Instruction):
        symbol = names.find("%r1")
        variant = binder.variant(statement, names)
"""

from asmgen.ptx.resolve.accesses import Accesses, accesses, register_usage
from asmgen.ptx.resolve.binder import Binder, Binding
from asmgen.ptx.resolve.names import Names, Symbol
from asmgen.ptx.resolve.shapes import shape_of

__all__ = ["Accesses", "Binder", "Binding", "Names", "Symbol", "accesses", "register_usage", "shape_of"]
