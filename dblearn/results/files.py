"""Writing a folder's files so that no crash leaves half of one, and noticing damage to them."""

import json
import os
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

from filelock import FileLock, Timeout

from dblearn.errors import InputError

FORMAT = 3
REPLACE_SECONDS = 10
_UNREADABLE = (BadZipFile, zlib.error, EOFError, ValueError, LookupError, TypeError, RuntimeError)


class DamagedError(InputError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is damaged; run the same sweep again to redo what it held")


def _replace(new: Path, old: Path) -> None:
    """Windows refuses while another program, such as a report or a virus scanner, reads `old`."""
    deadline = time.monotonic() + REPLACE_SECONDS
    while True:
        try:
            new.replace(old)
            return
        except PermissionError:
            if sys.platform != "win32" or time.monotonic() > deadline:
                raise
            time.sleep(0.1)


@contextmanager
def atomically(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole and on the disk."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _replace(partial, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def reading(path: Path) -> Iterator[IO[bytes]]:
    with path.open("rb") as file:
        try:
            yield file
        except InputError:
            raise
        except (*_UNREADABLE, OSError) as error:  # a damaged archive can send a seek anywhere
            raise DamagedError(path) from error


def parse_header(text: str | bytes, path: Path) -> dict[str, Any]:
    header = json.loads(text)
    if header["format"] > FORMAT:
        raise InputError(f"{path} is in format {header['format']}: it needs a newer dblearn")
    return header


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other sweeps out. The system frees the lock when its process ends, however it ends."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"out must be a folder, and {folder} is a file")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"another sweep is running in {folder}") from None
    with held:
        yield
