"""Runs a cell in the page, in Pyodide.

Every run starts from an empty namespace, so its result depends on the page as it stands, and not
on the order in which a reader pressed the buttons.
"""

import ast
import traceback
from collections import namedtuple
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from typing import Any

from . import needs
from .output import Screen, display

NOT_HERE = (
    "The page has only SymPy, mpmath, dblearn.theory and most of Python's standard library. "
    "For more, download this chapter as a notebook."
)


def run(request: dict[str, Any], send: Callable[[str, str], None]) -> None:
    """Run `request["cell"]`, and report with `send(kind, text)`.

    The request also has the `sources` of that cell and of the earlier ones, by key and in order,
    the settings of the `figures`, by name, and a `check` to run afterwards, which may be empty.
    """
    cell, sources, figures = request["cell"], request["sources"], request["figures"]
    namespace: dict[str, Any] = {"__name__": "__main__", "display": display}
    for name, settings in figures.items():
        namespace[name] = namedtuple("Figure", settings)(**settings)
    try:
        own = ast.parse(sources[cell], cell).body
        check = ast.parse(request["check"]).body
        earlier = _earlier(sources, cell, own + check)
        for name in figures.keys() & needs.reads([*earlier, *own]):
            send("follows", name)
        with redirect_stdout(Screen(lambda *_: None)):
            for statement, key in earlier.items():
                _execute([statement], key, namespace)
        screen = Screen(send)
        with redirect_stdout(screen), redirect_stderr(screen):
            _execute(own, cell, namespace)
            _execute(check, "check", namespace)
    except BaseException as error:  # even sys.exit() only ends the cell
        _report(error, sources, cell, send)


def _earlier(sources: dict[str, str], cell: str, own: list[ast.stmt]) -> dict[ast.stmt, str]:
    """The statements that must run first, each with its cell."""
    homes = {
        statement: key
        for key, source in sources.items()
        if key != cell
        for statement in ast.parse(source, key).body
    }
    return {statement: homes[statement] for statement in needs.needed(own, list(homes))}


def _execute(statements: list[ast.stmt], key: str, namespace: dict[str, Any]) -> None:
    """As in a notebook, a closing expression is shown."""
    if statements and isinstance(last := statements[-1], ast.Expr):
        exec(compile(ast.Module(statements[:-1], []), key, "exec"), namespace)
        value = eval(compile(ast.Expression(last.value), key, "eval"), namespace)
        if value is not None:
            display(value)
    else:
        exec(compile(ast.Module(statements, []), key, "exec"), namespace)


def _report(
    error: BaseException, sources: dict[str, str], cell: str, send: Callable[[str, str], None]
) -> None:
    """Tell of the reader's own lines, and of none inside SymPy."""
    summary = traceback.TracebackException.from_exception(error)
    places = [(frame.filename, frame.lineno) for frame in summary.stack]
    message = "".join(summary.format_exception_only())
    if isinstance(error, SyntaxError) and error.filename in sources:
        places.append((error.filename, error.lineno))
        message = f"{type(error).__name__}: {error.msg}"
    if isinstance(error, ModuleNotFoundError):
        message += NOT_HERE
    own = [(key, number) for key, number in dict.fromkeys(places) if key in sources and number]
    lines = []
    for key, number in own:
        where = f"Line {number}" if key == cell else f"Line {number} of an earlier cell"
        text = "".join(sources[key].split("\n")[number - 1 : number])
        lines.append(f"{where}: {text.strip()}")
    send("error", "\n".join([*lines, message[:2000].rstrip()]))
    if own and own[-1][0] != cell:
        send("blames", own[-1][0])
