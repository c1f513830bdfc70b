"""Which engine trains a task on this machine, and how fast it goes."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from time import perf_counter
from typing import Any

import numpy as np

from dblearn.errors import InputError
from dblearn.protocol import Run
from dblearn.train.engine import Engine, Setup, Task

# Fastest first.
_ORDER = {
    "cuda": ("fused", "batched", "reference"),
    "mps": ("batched", "reference"),
    "cpu": ("native", "reference"),
}


@dataclass(frozen=True)
class Plan:
    setup: Setup
    group: int  # models trained side by side
    mixes_splits: bool
    passed_over: tuple[str, ...]  # why each faster engine is not used
    train_seconds: float  # per model and image
    predict_seconds: float


def engine_class(name: str) -> type[Engine]:
    return getattr(import_module(f"dblearn.train.{name}"), name.capitalize())


def out_of_memory(error: Exception) -> bool:
    phrases = "out of memory", "can't allocate memory"  # PyTorch's, on a GPU and on a CPU
    return isinstance(error, MemoryError) or any(p in str(error).lower() for p in phrases)


def device_name(device: str) -> str:
    if device == "cuda":
        import torch

        return torch.cuda.get_device_name()
    return "Apple GPU" if device == "mps" else f"{platform.machine()} CPU"


def _device(asked: str, engine: str) -> str:
    if asked == "cpu" or (asked, engine) == ("auto", "native"):
        return "cpu"
    import torch

    found = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if asked == "auto":
        return next((name for name, there in found.items() if there), "cpu")
    if not found[asked]:
        raise InputError(f"device is {asked}, but PyTorch finds no such GPU here")
    return asked


def _precision(asked: str, engine: str, device: str) -> str:
    if asked != "auto":
        return asked
    if device != "cuda" or engine == "reference":
        return "float32"
    import torch

    return "bfloat16" if torch.cuda.get_device_capability() >= (8, 0) else "float32"


def _time(engine: Engine) -> tuple[float, float]:
    """Seconds per model and image, to train and to predict, from a short trial after a warm-up."""
    size = engine.task.protocol.batch_size
    for batches in 1, 2, 8, 32:
        images = [np.resize(split.train, batches * size) for split in engine.splits]
        start = perf_counter()
        engine.train(images)
        middle = perf_counter()
        engine.predict(images)
        end = perf_counter()
        if batches > 1 and end - start > 0.05:
            break
    count = len(engine.runs) * batches * size
    return (middle - start) / count, (end - middle) / count


def _try(task: Task, runs: Sequence[Run], setup: Setup, reasons: list[str]) -> Plan | str:
    """A plan from a trial on real batches, or why there is none."""
    kind = engine_class(setup.engine)
    if refusal := kind.refusal(task, setup):
        return refusal
    mixes_splits = kind.mixes_splits and not task.protocol.labels_vary
    trial = [run for run in runs if run.fraction == runs[0].fraction]
    if not mixes_splits:
        trial = [run for run in trial if run.fold == runs[0].fold]
    group = kind.capacity(task, setup)
    while True:
        try:
            seconds = _time(kind(task, trial[:group], setup))
            return Plan(setup, group, mixes_splits, tuple(reasons), *seconds)
        except Exception as error:
            if not out_of_memory(error) or len(trial[:group]) == 1:
                raise
            group = len(trial[:group]) // 2


def choose(task: Task, runs: Sequence[Run], options: Mapping[str, Any]) -> Plan:
    """The engine asked for or, if that cannot do the task, the fastest that can."""
    asked = options.get("engine", "auto")
    device = _device(options.get("device", "auto"), asked)
    order = _ORDER[device]
    if asked != "auto":
        order = order[order.index(asked) :] if asked in order else (asked, *order)
    reasons: list[str] = []
    for name in order:
        setup = Setup(name, device, _precision(options.get("precision", "auto"), name, device))
        try:
            outcome = _try(task, runs, setup, reasons)
        except Exception as error:  # no Triton, no compiler for it, too little memory
            cause = str(error).strip().partition("\n")[0]
            outcome = f"it failed with {type(error).__name__}: {cause}"
        if isinstance(outcome, Plan):
            return outcome
        reasons.append(f"{name}: {outcome}")
    raise InputError(f"no engine can train this ({'; '.join(reasons)})")
