"""What made a result: the code, the device and the libraries."""

import json
import platform
import subprocess
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from importlib import metadata
from pathlib import Path
from time import monotonic
from typing import Any
from uuid import uuid4

_CHECKOUT = Path(__file__).resolve().parents[2]


def _commit() -> str | None:
    """Of the checkout or git URL that this package came from; a plain wheel does not know."""
    with suppress(OSError, subprocess.CalledProcessError, KeyError, metadata.PackageNotFoundError):
        if (_CHECKOUT / ".git").exists():
            command = ["git", "describe", "--always", "--abbrev=40", "--dirty", "--exclude=*"]
            return subprocess.check_output(command, cwd=_CHECKOUT, text=True).strip()
        source = metadata.distribution("dblearn").read_text("direct_url.json") or "{}"
        return json.loads(source)["vcs_info"]["commit_id"]
    return None


@cache
def machine(engine: str, precision: str, device: str) -> dict[str, Any]:
    versions = {"python": platform.python_version()}
    for name in "dblearn", "numpy", "scikit-learn", "torch", "triton":
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return {
        "commit": _commit(),
        "engine": engine,
        "precision": precision,
        "device": device,
        "versions": versions,
    }


class Records:
    """The provenance of one call: a record for each kind of machine, sharing out its time."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self.records: dict[str, dict[str, Any]] = {}
        self.started = datetime.now(UTC).isoformat(timespec="seconds")
        self.clock = monotonic()

    def of(self, machine: dict[str, Any]) -> dict[str, Any]:
        """The machine's record, credited with the time since any was last asked for."""
        new = {"id": uuid4().hex[:12], "started": self.started, "seconds": 0.0}
        record = self.records.setdefault(repr(machine), new | {"workers": self.workers} | machine)
        now = monotonic()
        record["seconds"] = round(record["seconds"] + now - self.clock, 3)
        self.clock = now
        return record
