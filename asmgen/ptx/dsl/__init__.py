"""How PTX is built from Python. `asmgen.ptx` exports the public names."""
