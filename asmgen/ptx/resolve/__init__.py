"""What the words of a PTX instruction mean: the declaration behind each name, and the variant of the opcode.

`Names.walk` goes through a module and keeps track of what is in scope. At any instruction,
`Names.find` gives the `Symbol` for a name, and a `Binder` gives the instruction's `Variant`.
"""

from asmgen.ptx.resolve.binder import Binder
from asmgen.ptx.resolve.names import Names, Symbol
from asmgen.ptx.resolve.shapes import shape_of

__all__ = ["Binder", "Names", "Symbol", "shape_of"]
