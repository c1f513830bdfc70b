"""`verify` passes what training gives, and fails what it does not."""

import json
import os
import shutil
from pathlib import Path

import numpy as np
import papermill
import pytest

import dblearn
from dblearn.cli import main
from tests.book.test_stored import STORED
from tests.runner.test_sweep import MODEL

ROOT = Path(__file__).parents[1]
OUTSIDE_DATA = os.environ.get("DBLEARN_DATA")  # read before the tests hide it


@pytest.fixture
def run(tiny, tmp_path):
    dblearn.sweep(**tiny, out=tmp_path / "run")
    return tmp_path / "run"


def alter(folder, change):
    for path in folder.glob("*.npz"):
        with np.load(path) as file:
            arrays = dict(file)
        change(arrays)
        np.savez(path, **arrays)


def add(name, epoch, amount):
    def change(arrays):
        arrays[name][0, epoch] += amount

    return change


def swap_cells(arrays):
    header = json.loads(arrays["header"].tobytes())
    header["models"].reverse()
    arrays["header"] = np.frombuffer(json.dumps(header).encode(), np.uint8)


def test_a_run_is_identical_and_left_untouched(run, capsys):
    before = {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in run.iterdir()}
    assert main(["verify", str(run), "--sample", "4"]) == 0
    said = capsys.readouterr().out
    assert said.startswith("Result: identical") and "4 identical" in said
    assert "The other 2 trainings" in said and "1 later epoch" in said
    assert before == {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in run.iterdir()}


@pytest.mark.parametrize(
    "options",
    [
        {"schedule": "cosine", "optimizer": "adamw"},
        {"repeats": 2, "label_noise": 0.2, "fraction": 0.5},
        {"lr": 1e30},
        {"model": "model.py:net"},
        {"confirm": "0.002:0", "first_folds": 1},
    ],
    ids=str,
)
def test_the_first_epochs_of_any_sweep_repeat(tiny, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    Path("model.py").write_text(MODEL)
    results = dblearn.sweep(**tiny | options, out="run")
    assert len(dblearn.verify("run").identical) == len(results.runs)


@pytest.mark.parametrize("engine", ["reference", "batched"])
def test_another_engine_is_within_rounding(run, engine):
    checked = dblearn.verify(run, engine=engine, device="cpu", full=True)
    assert (checked.outcome, checked.epochs) == ("within rounding", 3)


@pytest.mark.parametrize("engine", ["native", "reference"])
@pytest.mark.parametrize(
    "change",
    [
        add("loss", 1, 0.02),
        add("val_correct", 0, -9),
        add("test_correct", 0, -9),
        add("test_correct", -1, -1),  # not retrained, but backed by predictions
        swap_cells,
        add("diverged", -1, True),
        add("collapsed", -1, True),
    ],
)
def test_an_altered_copy_differs(run, engine, change, capsys):
    alter(run, change)
    assert main(["verify", str(run), "--engine", engine]) == 1
    assert capsys.readouterr().out.startswith("Result: differs")


def test_cells_that_the_sample_missed_are_counted(run):
    assert "1 of the 2 cells" in str(dblearn.verify(run, sample=1))


def test_a_later_epoch_is_checked_only_in_full(run):
    alter(run, add("loss", 2, 0.02))
    assert dblearn.verify(run).outcome == "identical"
    assert dblearn.verify(run, full=True).outcome == "differs"


@pytest.mark.slow
def test_a_slight_alteration_shows_beside_an_epoch_that_repeats_exactly(tmp_path):
    dblearn.sweep(cells="0.1:0.874", first_folds=1, epochs=2, out=tmp_path)
    alter(tmp_path, add("loss", 1, 1e-4))
    assert dblearn.verify(tmp_path).outcome == "differs"


def test_two_folders_are_compared_on_what_both_hold(run, tiny, tmp_path):
    dblearn.sweep(**tiny | {"lr": [0.05, 0.1], "epochs": 2}, out=tmp_path / "short")
    checked = dblearn.verify(run, tmp_path / "short")
    assert (checked.outcome, len(checked.identical), checked.epochs) == ("identical", 3, 2)
    dblearn.sweep(**tiny, engine="reference", out=tmp_path / "other")
    assert dblearn.verify(run, tmp_path / "other").outcome == "within rounding"
    alter(tmp_path / "other", swap_cells)
    assert dblearn.verify(run, tmp_path / "other").outcome == "differs"
    dblearn.sweep(**tiny, seed=1, out=tmp_path / "seed")
    with pytest.raises(dblearn.InputError, match="their seed is 0 and 1"):
        dblearn.verify(run, tmp_path / "seed")


def test_data_that_has_moved_can_be_named_and_other_data_is_refused(tiny, tmp_path):
    data = tuple(np.load(tiny["data"]).values())
    dblearn.sweep(**tiny | {"data": data}, out=tmp_path)
    with pytest.raises(dblearn.InputError, match="give data again"):
        dblearn.verify(tmp_path)
    assert dblearn.verify(tmp_path, data=data).outcome == "identical"
    with pytest.raises(dblearn.InputError, match="other data"):
        dblearn.verify(tmp_path, data="mnist-mini")


@pytest.mark.parametrize("version", ["1", "2", "3"])
def test_a_run_of_every_released_format_repeats(version):
    assert dblearn.verify(ROOT / "tests" / "formats" / version).outcome != "differs"


@pytest.mark.parametrize("name", STORED)
def test_a_stored_run_is_found_by_name_and_its_records_agree(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert dblearn.verify(name, name).outcome == "identical"


@pytest.mark.slow
@pytest.mark.parametrize("name", STORED)
def test_a_stored_run_repeats(name, monkeypatch):
    data = dblearn.load(ROOT / "results" / name).protocol.data
    if data != "mnist-1d" and not (OUTSIDE_DATA and Path(OUTSIDE_DATA, data).is_dir()):
        pytest.skip(f"DBLEARN_DATA does not hold {data}")
    monkeypatch.setenv("DBLEARN_DATA", OUTSIDE_DATA or "")
    checked = dblearn.verify(name, sample=1)
    assert checked.identical or checked.within_rounding, checked


@pytest.mark.slow
def test_the_notebook_fails_on_a_run_that_differs(run, tmp_path):
    notebook = shutil.copy(ROOT / "chapters" / "verify.ipynb", tmp_path)
    cells = papermill.execute_notebook(notebook, None, {"run": str(run)}).cells
    assert "6 identical" in str(cells)
    alter(run, swap_cells)
    with pytest.raises(papermill.PapermillExecutionError, match="differs"):
        papermill.execute_notebook(notebook, None, {"run": str(run)})
