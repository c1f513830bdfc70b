"""The stored measurements: CSV files whose every row says where it was made."""

import platform
import re
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import cpu_count

from dblearn.results.files import atomically
from dblearn.train.choose import device_name


def machine(device: str) -> dict[str, str]:
    name, about = device_name(device), Path("/proc/cpuinfo")
    if device == "cpu":
        model = about.exists() and re.search(r"model name\s*: (.+)", about.read_text())
        name = f"{model[1] if model else name}, {cpu_count()} core{'s' * (cpu_count() > 1)}"
    versions = [f"Python {platform.python_version()}"]
    for package in "torch", "triton", "jax":
        with suppress(metadata.PackageNotFoundError):
            versions.append(f"{package} {metadata.version(package)}")
    return {"device": name, "kind": device, "versions": ", ".join(versions)}


def store(path: Path, rows: list[dict[str, Any]], key: list[str]) -> None:
    """Write the rows in place of the stored ones that share their `key` columns."""
    table = pd.DataFrame(rows)
    if path.exists():
        old = pd.read_csv(path, dtype=str, keep_default_na=False)
        stale = old.set_index(key).index.isin(table.set_index(key).index)
        table = pd.concat([old[~stale], table.astype(object)])
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomically(path) as file:
        table.to_csv(file, index=False, lineterminator="\n")
