"""What runs a cell in the page, here under the ordinary Python."""

import ast
import subprocess
import sys

import pytest

from builder import live
from builder.live import claims, kernel
from builder.live.kernel import needs, output
from dblearn.book import ledger
from dblearn.theory.ledger import RECORDS


def run(*sources, figures=None, check=""):
    """What the last of the cells sends, with its printed pieces joined."""
    cells, sent = {f"cell {i}": source for i, source in enumerate(sources)}, {}

    def send(kind, text):
        sent[kind] = sent.get(kind, "") + text

    request = {"cell": list(cells)[-1], "sources": cells, "figures": figures or {}, "check": check}
    kernel.run(request, send)
    return sent


@pytest.mark.parametrize(
    ("earlier", "cell", "lines"),
    [
        ("x = 1\nz = 2\ny = [x]", "y", [1, 3]),
        ("rows = []\nfor i in range(3): rows.append(i)\nprint(rows)", "rows", [1, 2]),
        ("d = {}\nd['k'] = 1\nn = 0\nn += 1", "d, n", [1, 2, 3, 4]),
        ("def f(): return late\nlate = 1", "f()", [1, 2]),
        ("import sympy as sp\nsp.solve(1)\nwhile True: pass", "sp", [1]),
        ("from math import *\nx = 1", "pi", [1]),
        ("x = 1", "x = 2\nx", []),
        ("x = 1", "x = x + 1", [1]),
        ("ys = [x for x in range(3)]", "x", []),
    ],
)
def test_a_cell_needs_only_what_it_reads(earlier, cell, lines):
    found = needs.needed(ast.parse(cell).body, ast.parse(earlier).body)
    assert [statement.lineno for statement in found] == lines


def test_only_the_cells_own_output_is_shown_and_formulas_go_as_tex():
    sent = run("import sympy as sp\nx = sp.Symbol('x'); z = print('earlier')", "print(z)\n[x / 2]")
    assert sent == {"printed": "None\n", "markdown": r"$\displaystyle \left[ \frac{x}{2}\right]$"}


def test_a_cell_reads_a_figure_even_through_an_earlier_one():
    figures = {"circle": {"angle": 45}, "other": {"p": 1}}
    sent = run("twice = 2 * circle.angle", "twice", figures=figures)
    assert sent == {"follows": "circle", "value": "90"}


@pytest.mark.parametrize(
    ("cell", "line", "cause"),
    [
        ("import sympy\n\nsympy.Matrix([[0]]).inv()", "Line 3: sympy.Matrix", "not invertible"),
        ("x = 1\ny = (", "Line 2: y = (", "SyntaxError"),
        ("import no_such_thing", "Line 1: import", "notebook"),
        ("raise SystemExit(3)", "Line 1: raise", "SystemExit"),
        ("def f(): f()\nf()", "Line 2: f()\nLine 1: def", "RecursionError"),
    ],
)
def test_an_error_shows_the_readers_line_and_no_librarys(cell, line, cause):
    error = run(cell)["error"]
    assert error.startswith(line) and cause in error and ".py" not in error and len(error) < 300


def test_an_error_in_an_earlier_cell_is_laid_at_its_door():
    assert run("x = 1 / 0", "y = 1", "y") == {"value": "1"}
    assert run("x = 1 / 0", "y = 1", "x")["blames"] == "cell 0"


def test_a_flood_of_output_is_cut_short():
    sent = run("for i in range(10**5): print(i)")
    assert 1000 < len(sent["printed"]) <= output.LIMIT and sent["markdown"]


def test_the_part_of_the_package_that_the_page_gets_needs_no_other(tmp_path):
    (tmp_path / "book.zip").write_bytes(live._own_code())
    program = """
import sys
sys.path.insert(0, "book.zip")
sys.modules.update(dict.fromkeys(["numpy", "pandas", "scipy", "IPython"]))  # which bars them
import kernel
sys.modules["IPython.display"] = kernel.output
import dblearn.book.exercises, dblearn.book.ledger, dblearn.paper
from dblearn.theory import bayes, chains, logs, rescaling
assert logs.fixed_points(0.25) and "book.zip" in dblearn.__file__
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.key)
def test_a_records_cell_states_its_claim(record, monkeypatch):
    asked = {}
    monkeypatch.setattr(ledger, "recheck", lambda key, **given: asked.update(given, key=key))
    assert run(claims.cell(record)) == {}
    assert (asked["key"], asked["status"]) == (record.key, record.status.name.lower())
    for written, side in zip(("left", "right"), record.claim.relation.args, strict=True):
        assert (asked[written] - side).doit().simplify() == 0
