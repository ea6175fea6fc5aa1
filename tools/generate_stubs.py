"""Writes the stubs that tell editors and type checkers what the spec has: `make stubs`.

Instructions are made on demand, so only a stub can list them. It has a class for each mnemonic, whose
modifiers lead back to the same class. Where those would be too many to choose from, the next word of a
form's name leads to a class of its own (`cp.async`, `cp.async.bulk`). So the stub grows with the
number of words, and not of their combinations, which are left for the builder to judge.

GCN has keywords where PTX has modifiers. Its stub has a class for each set of them.
"""

import itertools
import textwrap
from collections.abc import Iterable, Sequence, Set
from pathlib import Path

from asmgen.build.ops import python_name
from asmgen.gcn.binding.options import keywords
from asmgen.spec import Form, InstructionSet, alternatives, instruction_set

ROOT = Path(__file__).resolve().parent.parent

Name = tuple[str, ...]
Classes = dict[str, str]
"""The name of each class by its body, so that instructions with the same words share one."""

_WIDTH = 110
_FEW_WORDS = 32
_MOST_DESCRIPTIONS = 6
_HEADER = "# Generated from isa/{dialect} by tools/generate_stubs.py. Run `make stubs` instead of editing it."

# Each class repeats lines that a base could hold. But mypy would then take that base for the type of
# a list of instructions, and refuse every modifier of its members; as it is, it takes `Op`.
_PREAMBLE = """#
# Each class withdraws Op's `__getattr__`, with which any attribute would pass.
# mypy: disable-error-code="assignment, misc"

from typing import Self, TypeAlias

from asmgen.build import Op
from asmgen.core.dtypes import DType

_Computed: TypeAlias = str | DType | None
"""
_KEYWORD_PREAMBLE = """#
# Each class narrows the keywords that Op takes.
# mypy: disable-error-code="override"

from collections.abc import Sequence
from typing import Any, TypeAlias

from asmgen.gcn.dsl.calls import Op

_Option: TypeAlias = int | str | Sequence[int | str] | None
"""
_CLOSED = "    __getattr__: None"
_INDEXED = "    def __getitem__(self, modifiers: _Computed) -> Self: ..."


def stubs() -> dict[Path, str]:
    """The text that each stub should have."""
    package, ptx = ROOT / "asmgen" / "ptx", instruction_set("ptx")
    return {
        package / "ops.pyi": ops_stub("ptx", ptx),
        package / "special.pyi": special_stub("ptx", ptx),
        ROOT / "asmgen" / "gcn" / "ops.pyi": keyword_stub("gcn", instruction_set("gcn")),
    }


def ops_stub(dialect: str, known: InstructionSet) -> str:
    """The stub of a dialect's `ops`."""
    classes: Classes = {}
    names = [line for word in known.mnemonics for line in _attribute((word,), known.forms(word), classes, "")]
    definitions = [f"class {name}(Op):\n{body}\n" for body, name in classes.items()]
    return "\n".join([_HEADER.format(dialect=dialect), _PREAMBLE, *definitions, *names, ""])


def keyword_stub(dialect: str, known: InstructionSet) -> str:
    """The stub of an `ops` whose instructions take keywords. Those of the vector ALU may have a suffix."""
    classes: dict[tuple[str, ...], str] = {}
    names = []
    for mnemonic in known.mnemonics:
        offers: dict[str, set[str]] = {mnemonic: set()}
        for variant in known.variants(mnemonic, wave=32):
            suffixes = alternatives(variant.facts.get("suffix", "e32")) if mnemonic[:2] == "v_" else ()
            for name in (mnemonic, *[f"{mnemonic}_{suffix}" for suffix in suffixes]):
                offers.setdefault(name, set()).update(*map(keywords, variant.options))
        for name, words in offers.items():
            names.append(f"{name}: {classes.setdefault(tuple(sorted(words)), f'_Op{len(classes)}')}")
            if name == mnemonic:
                names += _docstring(list(dict.fromkeys(form.description for form in known.forms(name))), "")
    definitions = [f"class {name}(Op):\n{_call(words)}\n" for words, name in classes.items()]
    return "\n".join([_HEADER.format(dialect=dialect), _KEYWORD_PREAMBLE, *definitions, *names, ""])


def _call(words: Sequence[str]) -> str:
    parameters = ["self", "*operands: Any", "out: Any = ...", *[f"{word}: _Option = ..." for word in words]]
    return "\n".join(["    def __call__(", *[f"        {each}," for each in parameters], "    ) -> Any: ..."])


def special_stub(dialect: str, known: InstructionSet) -> str:
    """The stub of a dialect's `special`."""
    lines = [_HEADER.format(dialect=dialect), "", f"from asmgen.{dialect}.dsl.values import Special", ""]
    for name, register in known.registers.items():
        lines += [f"{name}: Special", *_docstring([f"{register.description} ({register.type})"], "")]
    return "\n".join([*lines, ""])


def _attribute(
    name: Name, forms: Sequence[Form], classes: Classes, indent: str, inherited: Set[str] = frozenset()
) -> list[str]:
    """The lines that declare the last word of `name`, which all of `forms` start with."""
    declaration = f"{indent}{python_name(name[-1])}: {_class_of(name, forms, classes, inherited)}"
    return [declaration, *_docstring(_descriptions(name, forms), indent)]


def _class_of(name: Name, forms: Sequence[Form], classes: Classes, inherited: Set[str]) -> str:
    longer: dict[str, list[Form]] = {}
    for form in forms:
        if rest := _rest(form, name):
            longer.setdefault(rest[0], []).append(form)
    words = _words(forms, name) | inherited
    if len(words) <= _FEW_WORDS or not longer:
        body = []
        for word in _spellable(words):
            body.append(f"    {python_name(word)}: Self")
            if word in longer:
                body += _docstring(_descriptions((*name, word), longer[word]), "    ")
        body += [_CLOSED, _INDEXED]
    else:
        modifiers = _words([form for form in forms if not _rest(form, name)], name) | inherited
        body = [f"    {python_name(word)}: Self" for word in _spellable(modifiers - longer.keys())]
        for word in _spellable(longer):
            # A word may go on with one form's name and be another's modifier. Then either may follow it.
            also = modifiers if word in modifiers else set()
            body += _attribute((*name, word), longer[word], classes, "    ", also)
        # A computed word might go on with the name in any of these ways, so it gives a plain `Op`.
        body.append(_CLOSED)
    own = "_Op_" + "_".join(python_name(word).replace("_", "__") for word in name)
    return classes.setdefault("\n".join(body), own)


def _rest(form: Form, name: Name) -> list[str]:
    return form.name.split(".")[len(name) :]


def _words(forms: Sequence[Form], name: Name) -> set[str]:
    """All that can come after `name` in an opcode of `forms`."""
    return {
        word
        for form in forms
        for word in itertools.chain(_rest(form, name), *(s.choices for s in form.slots))
    }


def _spellable(words: Iterable[str]) -> list[str]:
    """Those of `words` that can be attributes. The rest are written in brackets."""
    return sorted(word for word in words if python_name(word).isidentifier())


def _descriptions(name: Name, forms: Sequence[Form]) -> list[str]:
    owners: dict[str, str] = {}
    for form in sorted(forms, key=lambda form: form.name != ".".join(name)):
        owners.setdefault(form.description, form.name)
    several = len(set(owners.values())) > 1
    paragraphs = [f"{owner}: {text}" if several else text for text, owner in owners.items()]
    if len(paragraphs) > _MOST_DESCRIPTIONS:
        paragraphs[_MOST_DESCRIPTIONS - 1 :] = [f"`asmgen isa {'.'.join(name)}` has the rest."]
    return paragraphs


def _docstring(paragraphs: Sequence[str], indent: str) -> list[str]:
    escaped = [paragraph.replace("\\", "\\\\").replace('"', '\\"') for paragraph in paragraphs]
    lines: list[str] = []
    for paragraph in [f'"""{escaped[0]}', *escaped[1:]]:
        lines += ["", *textwrap.wrap(paragraph, _WIDTH - 3, initial_indent=indent, subsequent_indent=indent)]
    return [f'{lines[1]}"""'] if len(lines) == 2 else [*lines[1:], f'{indent}"""']


def main() -> None:
    for path, text in stubs().items():
        path.write_text(text, encoding="utf-8")
        print(f"wrote {path.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
