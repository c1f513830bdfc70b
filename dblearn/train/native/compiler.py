"""Compiling the kernel: with the compiler that `CC` names, else the system's, else Zig's."""

import os
import platform
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

SOURCE = Path(__file__).with_name("epoch.c")
ZIG = [sys.executable, "-m", "ziglang", "cc"]
# Arm needs no such flag, and Apple's older compilers reject it.
TUNING = ["-march=native"] if platform.machine().lower() in ("x86_64", "amd64") else []
_FLAGS = ["-O3", "-ffp-contract=fast", "-fno-math-errno", "-fno-strict-aliasing"]


class CompileError(Exception):
    """Says why the kernel was not built, as a clause."""


def compilers() -> list[list[str]]:
    """The commands that may compile for this machine, in the order to try them."""
    windows = sys.platform == "win32"
    if named := os.environ.get("CC"):
        if shutil.which(named):  # one path, which may have spaces in it
            return [[named]]
        return [shlex.split(named.replace("\\", "/") if windows else named)]
    found = []
    # MinGW's gcc can misalign vectors on the stack, so Windows does not look for it.
    if shutil.which("cc") and not windows:
        found.append(["cc"])
    if find_spec("ziglang"):
        # Naming the target makes Zig use its own headers, and not look for the system's.
        found.append([*ZIG, "-target", "native-linux-gnu"] if sys.platform == "linux" else ZIG)
    return found


def run(
    command: Sequence[str],
    shape: Sequence[int],
    classes: int,
    built: Path,
    source: Path = SOURCE,
) -> None:
    """Compile for images of one shape. `command` is a compiler and its flags for the target."""
    sizes = [f"-D{name}={size}" for name, size in zip("CHWK", (*shape, classes), strict=True)]
    name = "Zig" if "ziglang" in command else command[0]
    try:
        done = subprocess.run(
            [*command, *_FLAGS, *sizes, str(source), "-o", str(built), "-lm"],
            capture_output=True,
            text=True,
            errors="replace",
        )
    except OSError as error:
        raise CompileError(f"{name} could not be started ({error})") from None
    if done.returncode:
        said = done.stderr.strip().splitlines() or ["no message"]
        cause = next((line for line in said if "error" in line), said[-1])
        raise CompileError(f"{name} could not build it ({cause})")


def build_library(shape: Sequence[int], classes: int, folder: Path) -> Path:
    """A shared library for this processor, from the first compiler that works."""
    built = folder / ("epoch.dll" if sys.platform == "win32" else "epoch.so")
    failures = []
    for compiler in compilers():
        tuning = [] if any(word.startswith("-march=") for word in compiler) else TUNING
        try:
            run([*compiler, *tuning, "-shared", "-fPIC"], shape, classes, built)
            return built
        except CompileError as error:  # a Mac without Xcode's tools has a cc that only says so
            failures.append(str(error))
    if not os.environ.get("CC") and not find_spec("ziglang"):
        failures.append("it needs a C compiler, such as `pip install ziglang` brings")
    raise CompileError("; ".join(failures))
