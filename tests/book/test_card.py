"""`./run gpu` on a make-believe card: what stops it, and what does not."""

import importlib
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import torch

import dblearn

CHAPTERS = Path(__file__).parents[2] / "chapters"


@pytest.fixture
def card(monkeypatch):
    monkeypatch.syspath_prepend(CHAPTERS)
    monkeypatch.setattr(torch.version, "hip", None)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (8, 9))
    return importlib.import_module("builder.card")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two trainings that the fused engine could have made, and did not."""
    pytest.importorskip("triton", reason="Triton exists only where it can drive a GPU")
    path = tmp_path_factory.mktemp("runs") / "sweep"
    grid = {"lr": 0.016, "momentum": 0.874, "folds": 2, "epochs": 1, "fraction": 0.1}
    dblearn.sweep("mnist-mini", **grid, engine="batched", device="cpu", out=path)
    return path


def by(results, *engines):
    records = [{"engine": engine} for engine in engines]
    return replace(results, provenance=records, runs=results.runs.assign(provenance=[0, 1]))


def test_one_training_by_a_slower_engine_fails(card, folder):
    card.check_provenance(by(dblearn.load(folder), "fused", "fused"), folder)
    with pytest.raises(SystemExit, match=r"1 of the 2 trainings in .*sweep are by batched"):
        card.check_provenance(by(dblearn.load(folder), "fused", "batched"), folder)


def test_other_studies_and_older_cards_go_to_other_engines(card, folder, monkeypatch):
    results = dblearn.load(folder)
    others = {"optimizer": "adam", "model": "mine@01", "schedule": "cosine", "weight_decay": 0.01}
    for change in ({name: value} for name, value in others.items()):
        card.check_provenance(
            replace(results, protocol=replace(results.protocol, **change)), folder
        )
    card.check_provenance(replace(results, data=results.data | {"shape": [3, 32, 32]}), folder)
    with pytest.raises(SystemExit, match="2 of the 2"):
        card.check_provenance(results, folder)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: (7, 5))
    card.check_provenance(results, folder)


@pytest.mark.parametrize(
    ("status", "trained", "message"), [(1, 0, "nothing was trained"), (0, 1, "are by batched")]
)
def test_the_job_tests_before_it_trains_and_checks_after(
    card, folder, monkeypatch, tmp_path, status, trained, message
):
    rerun, notebooks = importlib.import_module("rerun"), []

    def execute(notebook, output, parameters, **_):
        notebooks.append(output)
        Path(parameters["out"]).symlink_to(folder)

    monkeypatch.setattr(card, "TESTS", [sys.executable, "-c", f"raise SystemExit({status})"])
    monkeypatch.setattr(rerun.papermill, "execute_notebook", execute)
    monkeypatch.setattr(sys, "argv", ["rerun", "--require-gpu", "--no-book", f"--out={tmp_path}"])
    with pytest.raises(SystemExit, match=message):
        rerun.main()
    assert len(notebooks) == trained


@pytest.mark.slow
def test_the_tests_that_it_runs_are_the_gpus(card):
    pytest.importorskip("triton", reason="Triton exists only where it can drive a GPU")
    command = [*card.TESTS, "--collect-only"]
    listed = subprocess.check_output(command, cwd=card.ROOT, text=True).splitlines()
    conformance = " ".join(line for line in listed if "test_conformance.py" in line)
    assert all(f"{engine}-cuda" in conformance for engine in ("fused", "batched", "reference"))
    assert any("test_a_sweep_on_this_cuda_card_takes_the_fused_engine" in line for line in listed)
