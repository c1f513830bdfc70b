"""Time the engines and their peers on one device, and store the rows that the book shows.

steps (default)  microseconds per model-step at batch 64, for every trainer and setting
builds           microseconds per step of `native` for each instruction set, and in Chromium
trainings        seconds and score of one whole training by `native`, and in Chromium
protocol         seconds and peak memory of a whole sweep
precision        bfloat16 against float32, on some cells
repeat           whether a sweep gives the same numbers twice
"""

import argparse
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import ladder
import torch
from checks import CHECKS
from job import Job, Trial, pooled
from joblib import cpu_count
from rows import machine, store

from dblearn import InputError
from dblearn.train.plan import out_of_memory

SECONDS = 0.5  # of a round
# Times through the whole ladder. A processor's speed drifts with whatever else it is doing.
PASSES = {"cpu": 3, "cuda": 1}


def steps(device: str, only: list[str] | None, out: Path) -> bool:
    """Each job gets a process to itself, so none inherits threads, memory or a broken context."""
    context = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
    context.set_forkserver_preload(["torch", "sklearn.model_selection", "torch.fx", "sympy"])
    where, sound = machine(device), True
    jobs = [job for job in ladder.jobs(device, cpu_count()) if not only or job.trainer in only]
    if not jobs:
        raise InputError(f"{' and '.join(only or [])} cannot run on {where['device']}")
    print(f"{where['device']} ({where['versions']}), microseconds per model-step:")
    trials: dict[Job, list[Trial]] = {}
    for job in jobs * PASSES[device]:
        label = f"{job.trainer:11}{job.setting:23}{job.precision:9}{job.models:5} models"
        try:
            with ProcessPoolExecutor(1, context) as process:
                trial = process.submit(ladder.run, job, SECONDS).result()
        except Exception as error:  # one trainer's failure should not cost the others' rows
            sound &= out_of_memory(error)
            cause = str(error).strip().partition("\n")[0]
            print(label, f"failed with {type(error).__name__}: {cause}", flush=True)
            continue
        trials.setdefault(job, []).append(trial)
        spread = "{us:10.1f} ({us_low:.1f} to {us_high:.1f}), start {startup_seconds} s"
        print(label, spread.format(**pooled([trial])), flush=True)
    names = "trainer", "setting", "precision", "models"
    rows = [
        {name: getattr(job, name) for name in names} | pooled(found) | where
        for job, found in trials.items()
    ]
    if rows:
        store(out / "steps.csv", rows, ["device", "trainer"] if only else ["device"])
    return sound


def check(name: str, device: str, preset: str, epochs: int | None, out: Path) -> None:
    rows = []
    for results, quantity, value in CHECKS[name](preset=preset, epochs=epochs, device=device):
        print(f"{quantity}: {value:.4g}")
        maker = {key: results.provenance[0][key] for key in ("engine", "precision")}
        size = {"preset": preset, "models": len(results.runs), "epochs": results.protocol.epochs}
        found = {"check": name, "quantity": quantity, "value": round(value, 3)}
        rows.append(found | size | maker | machine(device))
    store(out / "checks.csv", rows, ["device", "check"])


def time_kernel(name: str, out: Path) -> None:
    import kernel  # here, since only this needs a browser's driver

    rows = []
    for row in kernel.MEASURES[name]():
        print(", ".join(f"{key}: {value}" for key, value in row.items() if value), flush=True)
        rows.append(row | machine("cpu"))
    store(out / f"{name}.csv", rows, ["device"])


def main() -> None:
    parser = argparse.ArgumentParser(
        "./run bench", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    choices = ["steps", "builds", "trainings", *CHECKS]
    parser.add_argument("what", nargs="?", default="steps", choices=choices)
    parser.add_argument("--device", choices=["cpu", "cuda"], help="default: a GPU if there is one")
    parser.add_argument("--only", nargs="+", choices=ladder.TRAINERS, help="steps: these trainers")
    parser.add_argument("--preset", default="paper", help="the others: the sweep (default: paper)")
    parser.add_argument("--epochs", type=int, help="the others: in place of the preset's")
    parser.add_argument("--out", type=Path, default=Path(__file__).parent, help="the rows' folder")
    args = parser.parse_args()
    device = args.device or ("cuda" if torch.cuda.is_available() else "cpu")
    if device == "cuda" and not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU here")
    with TemporaryDirectory() as empty:  # so that compilation is timed, and not a cache's hit
        os.environ |= {"TORCHINDUCTOR_CACHE_DIR": empty, "TRITON_CACHE_DIR": empty}
        try:
            if args.what in ("builds", "trainings"):
                time_kernel(args.what, args.out)
            elif args.what != "steps":
                check(args.what, device, args.preset, args.epochs, args.out)
            elif not steps(device, args.only, args.out):
                sys.exit("Some trainers failed; the others' rows are stored.")
        except InputError as error:
            parser.error(str(error))


if __name__ == "__main__":
    main()
