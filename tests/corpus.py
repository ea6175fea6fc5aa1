"""Finds the assembly corpus, which lives outside the repository in the folder that ASMGEN_CORPUS names."""

import csv
import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ["ASMGEN_CORPUS"], "corpus").resolve() if os.environ.get("ASMGEN_CORPUS") else None

_ABSENT = pytest.mark.skip(reason="ASMGEN_CORPUS does not name a folder with the assembly corpus")


def ptx_index():
    """The rows of the PTX index, which say whether ptxas accepts each file, and with which flags."""
    if FOLDER is None or not FOLDER.is_dir():
        return []
    with open(FOLDER / "ptx" / "INDEX.tsv", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def cases(rows, name=str):
    """`rows` as the parameters of a test, which is skipped when there is no corpus."""
    return [pytest.param(row, id=name(row)) for row in rows] or [pytest.param(None, marks=_ABSENT)]
