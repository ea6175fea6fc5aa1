"""Lists the names that a kernel exported to CUDA C++ can't have, in asmgen/ptx/export/reserved.txt.

    python -m tools.cuda_names

Each word of the headers is tried as the name of a kernel, and nvcc says which are taken. So are the
symbols of the C library, since the host's stub for a kernel would take the place of one at link time.
"""

import re
import subprocess
import tempfile
import textwrap
from pathlib import Path

from asmgen.ptx.export import names
from asmgen.ptx.toolkit import find_program

KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t
    class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend
    goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private
    protected public register reinterpret_cast requires restrict return short signed sizeof static
    static_assert static_cast struct switch template this thread_local throw true try typedef typeid
    typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq
"""
HEADERS = "".join(f"#include <{name}.h>\n" for name in ("assert", "cuda", "errno", "stdint", "stdio"))
WORD = r"\b[A-Za-z]\w*"


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    return done.stdout + done.stderr


def main() -> None:
    nvcc = find_program("nvcc")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "names.cu")
        source.write_text(HEADERS)
        macros = re.findall(rf"^#define ({WORD})", output_of(nvcc, "-E", "-Xcompiler=-dM", source), re.M)
        words = {*KEYWORDS.split(), *macros}
        tried = sorted(set(re.findall(WORD, output_of(nvcc, "-E", source))) - words)
        # A use finds the overloads too, which a definition may join without complaint.
        uses = "".join(f"namespace n{at} {{ using ::{word}; }}\n" for at, word in enumerate(tried))
        source.write_text(HEADERS + uses)
        log = output_of(
            nvcc, "-ptx", "-Xcudafe=--error_limit=100000", source, "-o", Path(folder, "names.ptx")
        )
    declared = {"main", "std", *tried} - set(re.findall(r'global scope has no "(\w+)"', log))
    for library in ("libc.so.6", "libm.so.6"):
        symbols = output_of(
            "nm", "-D", "--defined-only", output_of("gcc", f"-print-file-name={library}").strip()
        )
        declared |= set(re.findall(rf"^\w+ [^A] ({WORD})@", symbols, re.M))
    sections = ["Made by tools/cuda_names.py: keywords and macros, and then the names that are declared."]
    for section in (words, declared - words):
        kept = sorted(word for word in section if not names.CUDA_FAMILIES.match(word))
        sections.append(textwrap.fill(" ".join(kept), 110))
    Path(names.__file__).with_name("reserved.txt").write_text("\n\n".join(sections) + "\n")


if __name__ == "__main__":
    main()
