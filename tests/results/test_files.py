"""Replacing a file on Windows, which refuses while it is being read."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from dblearn.results import files


@pytest.fixture
def refusing(monkeypatch, tmp_path):
    """A file whose replacement is refused so many times."""

    def file(times):
        replace, refusals = Path.replace, iter(range(times))

        def reluctantly(new, old):
            if next(refusals, None) is not None:
                raise PermissionError(13, "Access is denied")
            return replace(new, old)

        monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
        monkeypatch.setattr(Path, "replace", reluctantly)
        (tmp_path / "file").write_bytes(b"old")
        return tmp_path / "file"

    return file


def test_a_write_waits_for_the_reader(refusing):
    with files.atomically(path := refusing(2)) as file:
        file.write(b"new")
    assert path.read_bytes() == b"new"


def test_a_reader_that_stays_costs_the_write_and_not_the_old_file(refusing, monkeypatch):
    monkeypatch.setattr(files, "REPLACE_SECONDS", 0)
    with pytest.raises(PermissionError), files.atomically(path := refusing(100)) as file:
        file.write(b"new")
    assert path.read_bytes() == b"old"
