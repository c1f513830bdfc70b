"""Each record of the ledger as a cell in which a reader can alter it."""

import sympy as sp
from sympy.printing.str import StrPrinter

from dblearn.theory import symbols
from dblearn.theory.ledger import Record

CELL = """from sympy import *
from dblearn.book.ledger import recheck
from dblearn.theory.symbols import *

recheck(
    "{key}",
    left={left},
    right={right},
    status="{status}",
)"""
_NAMES = {value: name for name, value in vars(symbols).items() if isinstance(value, sp.Symbol)}


class _Python(StrPrinter):
    """Prints a symbol by its name in Python: `lam`, and not `lambda`."""

    def _print_Symbol(self, symbol: sp.Symbol) -> str:
        return _NAMES[symbol]


def cell(record: Record) -> str:
    left, right = map(_Python().doprint, record.claim.relation.args)
    return CELL.format(key=record.key, left=left, right=right, status=record.status.name.lower())
