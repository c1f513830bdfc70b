"""Prose with computed numbers, for notebook cells marked `#| echo: false`."""

import re
from collections.abc import Iterable, Sequence
from inspect import cleandoc

from IPython.display import Markdown, display

_NUMBER = re.compile(r"\W*\d([\W\d]|to|of)*")  # a column with one of these is set to the right


def say(text: str) -> None:
    """Show `text`, usually an indented f-string, as the book's own Markdown."""
    display(Markdown(cleandoc(text)))


def note(title: str, text: str, anchor: str = "", kind: str = "note") -> str:
    """A block quote that the book draws as a box, of `kind` note, warning or important."""
    mark = f'<a id="{anchor}" class="{kind}"></a>' if anchor or kind != "note" else ""
    lines = [f"{mark}**{title}**", "", *cleandoc(text).splitlines()]
    return "\n".join(f"> {line}".rstrip() for line in lines)


def show(*steps: object, between: str = "=") -> None:
    """Show SymPy expressions, and strings of TeX, as one displayed formula."""
    from dblearn.theory.symbols import tex  # here, since SymPy is slow to import

    parts = (step if isinstance(step, str) else tex(step).strip("$") for step in steps)
    display(Markdown("$$" + f" {between} ".join(parts) + "$$"))


def tabulate(header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 3) -> str:
    """A Markdown table. Floats get `digits` decimals; write a bar in maths as `\\mid`."""
    body = [[number(x, digits) if isinstance(x, float) else str(x) for x in row] for row in rows]
    numeric = [any(_NUMBER.fullmatch(row[i]) for row in body) for i in range(1, len(header))]
    lines = [header, [":--", *("--:" if each else ":--" for each in numeric)], *body]
    return "\n".join("| " + " | ".join(x.replace("|", r"\|") for x in row) + " |" for row in lines)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 3) -> None:
    display(Markdown(tabulate(header, rows, digits)))


def number(x: float, digits: int = 3) -> str:
    """`x` to `digits` decimals, with a true minus sign and never "-0"."""
    return f"{x:z.{digits}f}".replace("-", "−")
