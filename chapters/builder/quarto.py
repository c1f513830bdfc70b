"""Running Quarto, and reading its log."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from builder import BuildError
from dblearn import InputError

# Quarto only warns of these, and would publish a damaged page.
DAMAGE = re.compile(
    r"Could not convert TeX math|Unable to resolve|citation \S+ not found|Duplicate identifier"
    r"|The following string was found in the document|Unable to parse table"
)


def require() -> None:
    """Fail now, and not after the chapters have run, if Quarto cannot start."""
    if not shutil.which("quarto"):
        raise InputError("the book needs Quarto on the PATH: see https://quarto.org")
    answer = _run("--version")
    if not re.search(r"(?m)^\d+\.\d+", answer):  # an old wrapper of Quarto drops its exit status
        raise BuildError(f"Quarto cannot start:\n{answer}")


def render(folder: Path, preview: bool) -> None:
    """Render the project in `folder`. A preview may refer to chapters that it lacks."""
    log = _run("render", folder)
    if DAMAGE.search(log):
        complaints = "\n".join(line for line in log.splitlines() if "WARN" in line.upper())
        if not preview:
            raise BuildError(f"Quarto could not typeset everything:\n{complaints}")
        print(f"{complaints}\n(References to chapters left out are bound to be unresolved.)")


def _run(*arguments: str | Path) -> str:
    done = subprocess.run(
        [shutil.which("quarto") or "quarto", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env={**os.environ, "NO_COLOR": "1"},
    )
    if done.returncode:
        log = re.sub(r"data:text/javascript\S*", "(a figure's script)", done.stdout)
        raise BuildError(f"quarto {arguments[0]} failed:\n{log[-4000:]}")
    return done.stdout
