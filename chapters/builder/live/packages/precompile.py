"""Pack the standard library and SymPy, so that they are small and start quickly.

Bytecode loads several times as fast as source, and is about three times its size. So the modules
that a first answer needs go as bytecode, and the rest as source. Neither has docstrings. Each
archive is compressed as a whole, which does better than zip does on each file.
"""

import ast
import marshal
import sys
import zipfile
from collections.abc import Iterable
from importlib import import_module
from importlib.util import MAGIC_NUMBER
from pathlib import Path, PurePosixPath

WORK = Path("/work")
WHEELS = WORK / "wheels"
HEADER = MAGIC_NUMBER + bytes(12)  # of a .pyc file that has no source to be compared with
NO_DOCSTRINGS = 2  # as with `python -OO`
# Folders that are of no use in a page.
LEFT_OUT = {"tests", "benchmarks", "_antlr", "autolev", "_pyrepl", "pydoc_data"}
TYPICAL = """
import compression.zstd, dataclasses, difflib, json, statistics, traceback
from sympy import *

x, y = symbols("x y", positive=True)
latex(simplify(solve(log(x, y) - x, y)[0] * sin(x)))
"""


def without_docstrings(source: bytes) -> str:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        documentable = isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef)
        if documentable and ast.get_docstring(node):  # type: ignore[arg-type]
            node.body[0] = ast.Pass()  # type: ignore[attr-defined]
    if tree.body and isinstance(tree.body[0], ast.Pass):  # `from __future__` must come first
        del tree.body[0]
    return ast.unparse(tree)


def pack(target: str, sources: Iterable[tuple[str, bytes]], early: set[str]) -> None:
    with zipfile.ZipFile(WORK / target, "w") as archive:
        for name, source in sorted(sources):
            if not name.endswith(".py") or LEFT_OUT & set(PurePosixPath(name).parts):
                continue
            module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            if module in early:
                code = compile(source, name, "exec", dont_inherit=True, optimize=NO_DOCSTRINGS)
                archive.writestr(zipfile.ZipInfo(f"{name}c"), HEADER + marshal.dumps(code))
            else:
                archive.writestr(zipfile.ZipInfo(name), without_docstrings(source))


sys.setrecursionlimit(5000)  # SymPy has some very long polynomials
sys.path.append(str(WHEELS))
exec(TYPICAL, {})
imported = set(sys.modules)

with zipfile.ZipFile(WORK / "node_modules/pyodide/python_stdlib.zip") as library:
    pack("python_stdlib.zip", ((name, library.read(name)) for name in library.namelist()), imported)

files = [file for package in ("sympy", "mpmath") for file in (WHEELS / package).rglob("*.py")]
pack("sympy.zip", ((str(file.relative_to(WHEELS)), file.read_bytes()) for file in files), imported)

# A browser can undo only gzip. SymPy is unpacked once Python runs, which can undo a better one.
zstd = import_module("compression.zstd")  # new in Python 3.14
(WORK / "sympy.zip.zst").write_bytes(zstd.compress((WORK / "sympy.zip").read_bytes(), level=17))
