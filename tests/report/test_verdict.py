"""A verdict that one can act on: every command that it prints is run here."""

import shlex
import shutil
from pathlib import Path

import pytest

import dblearn
from dblearn.cli import main
from dblearn.paper import EVERYDAY, PAIR
from dblearn.report import report, verdict
from dblearn.report.commands import with_repeats
from tests.made_up import made_up, noisy
from tests.runner.test_sweep import MODEL
from tests.sweeps import assert_same

DATA = ["--data", "my $bars; 'x'.npz", "--folds", "3", "--batch-size", "16", "--device", "cpu"]


@pytest.fixture
def run(bars, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(bars, DATA[1])

    def run(line, *more, status=0):
        assert main([*shlex.split(line.removeprefix("dblearn")), *more]) == status
        said = capsys.readouterr()
        return said.err if status else said.out

    return run


def command(text, why):
    return text.split(why)[1].splitlines()[1].strip()


def test_sweep_and_report_say_the_same(run):
    said = run("sweep --lr 0.016,0.05 --optimizer adam --epochs 2 --out a", *DATA)
    assert "do not test the paper's pair" in said
    assert said.split("\nThe results are in")[0] == run("report a").split("\nWrote")[0]


@pytest.mark.parametrize(
    "options",
    [
        "--lr 0.01 --optimizer adamw --weight-decay 0 --schedule cosine --gain he --first-folds 2",
        "--lr 0.01,0.03 --first-folds 1 --confirm 0.016:0.874 --fraction 0.5 --pixel-max 250",
        "--model m.py:net --seed 4 --label-noise 0.1",
    ],
)
def test_the_command_that_repeats_a_run_repeats_it(run, options):
    Path("m.py").write_text(MODEL)
    run(command(run(f"sweep {options} --epochs 2 --out 'a b'", *DATA), "To repeat"))
    assert_same(dblearn.load("a b-again"), dblearn.load("a b"))


def test_the_commands_that_repeat_an_extended_run_train_no_more_than_it_did(run):
    run("sweep --lr 0.01,0.02 --repeats 1 --epochs 1 --out a", *DATA)
    for line in commands(run("sweep --out a --lr 0.02 --repeats 3"), "To repeat"):
        run(line)
    assert_same(dblearn.load("a-again"), dblearn.load("a"))


def test_a_tuned_folder_with_two_fractions_still_has_a_verdict(run):
    run("sweep --lr 0.01,0.03 --first-folds 1 --confirm 0.016:0.874 --epochs 1 --out a", *DATA)
    for line in "sweep --out a --fraction 0.5", "sweep --out a", "report a":
        assert "50 % of the training data" in run(line)
    assert "identical" in run("verify a --sample 1")


def test_more_repeats_in_a_tuned_folder_go_to_the_two_cells_alone(run):
    run("sweep --lr 0.005,0.05 --confirm 0.016:0.874 --repeats 2 --epochs 1 --out a", *DATA)
    before = dblearn.load("a")
    run(with_repeats(before, (PAIR, before.requests[0].winner), 5))
    assert len(dblearn.load("a").runs) == len(before.runs) + 2 * 3


def test_only_raising_the_compared_cells_costs_a_look(run):
    run("sweep --cells 0.016:0.874,0.02:0.874 --repeats 4 --epochs 2 --out a", *DATA)
    assert "4 repeats; 97.5 %" in run("sweep --out a --cells 1e-6:0 --repeats 2")
    assert "6 repeats; 98.75 %" in run("sweep --out a --cells 0.016:0.874,0.02:0.874 --repeats 6")


def test_advice_never_names_a_folder_that_exists(run):
    Path("a-again").mkdir()
    assert command(run("sweep --lr 0.016 --epochs 1 --out a", *DATA), "To repeat").endswith(
        "again-2"
    )


def test_a_short_run_and_a_winner_on_the_edge_get_their_next_commands(run):
    said = run("sweep --lr 0.002,0.006 --epochs 2 --first-folds 2 --out a", *DATA)
    assert "The winner, (0.006, 0.874), is on the grid's edge" in said
    assert "Too short to judge" in said
    run(command(said, "Train longer"))
    run(command(said, "grid's edge"))
    assert dblearn.load("a-8-epochs").loss.shape == (4, 8)
    assert dblearn.load("a").runs.lr.value_counts().to_dict() == {0.002: 2, 0.006: 2, 0.018: 2}


def test_a_settled_run_with_an_inner_winner_needs_nothing_more():
    flat = {(lr, 0.874): [[score] * 8] * 10 for lr, score in ((0.004, 98), (0.016, 99), (0.06, 97))}
    assert [step.why for step in verdict.of(made_up(flat)).steps] == ["To repeat this run:"]


def test_the_digits_are_too_short_at_5_epochs_and_not_at_30():
    from sklearn.datasets import load_digits

    digits = load_digits()
    options = {"pixel_max": 16, "model": "mlp", "cells": [PAIR], "folds": 5}
    for epochs in 5, 30:
        said = str(
            verdict.of(dblearn.sweep((digits.images, digits.target), epochs=epochs, **options))
        )
        assert ("Too short to judge" in said) == (epochs == 5)


def commands(text, why):
    return [line.strip() for line in text.split(why)[1].split("\n\n")[0].splitlines()[1:]]


@pytest.mark.parametrize("start", ["--first-folds 2", "--repeats 2"])
@pytest.mark.parametrize("recipes", [["0.016:0.874,0.02:0.8"], ["0.016:0.874", "0.02:0.8"]])
@pytest.mark.slow
def test_the_printed_commands_settle_an_undecided_comparison(run, start, recipes):
    folders = [f"run{i}" for i in range(len(recipes))]
    for cells, folder in zip(recipes, folders, strict=True):
        run(f"sweep --cells {cells} {start} --epochs 2 --out {folder}", *DATA)
    said = run(f"{'compare' if folders[1:] else 'report'} --rule late --rope 12", *folders)
    assert "): undecided." in said
    for line in commands(said, "would probably settle it"):
        said = run(line)
    assert "): undecided." not in said and "within ±12 points" in said
    assert f"repeats; {'98.75' if 'repeats' in start else '97.5'} % interval" in said


def test_a_small_test_set_is_named_as_the_limit_and_no_repeats_are_advised(run):
    run("sweep --cells 0.016:0.874,0.02:0.874 --repeats 5 --epochs 8 --out a", *DATA)
    said = run("report a")
    assert "It is the test set that limits" in said and "No number of repeats" in said


def test_a_run_without_its_answers_on_each_image_says_so():
    said = str(verdict.of(made_up({PAIR: noisy(99), EVERYDAY: noisy(99, seed=1)}), "late"))
    assert "luck of the test images is not allowed for" in said


def test_confirmed_cells_are_no_edge_of_the_grid(run):
    grid = "--lr 0.01,0.03 --momentum 0.9 --first-folds 2 --confirm 0.016:0.874"
    assert "edge" not in run(f"sweep {grid} --epochs 3 --out a", *DATA)


def test_a_folder_named_like_a_data_set_is_repeated_as_a_path(run):
    Path("mnist-mini").mkdir()
    shutil.copy(DATA[1], "mnist-mini/bars.npz")
    said = run("sweep --data ./mnist-mini --lr 0.016 --folds 2 --epochs 1")
    assert "--data ./mnist-mini " in command(said, "To repeat")


def test_commands_on_windows_have_quotes_that_cmd_understands(run, monkeypatch):
    monkeypatch.setattr("dblearn.report.commands.WINDOWS", True)
    said = run("sweep --lr 0.016 --epochs 1 --out 'a&b'", *DATA)
    assert f'--data "{DATA[1]}"' in said and '--out "a&b-again"' in said


def test_a_comparison_keeps_the_notes_and_the_caveat_on_engines(run):
    for engine in "native", "reference":
        run(f"sweep --lr 0.016 --epochs 1 --engine {engine} --out {engine}", *DATA)
    said = run("compare native reference")
    assert "by native in float32 and reference in float32" in said
    notes = dblearn.load("native").data["notes"]
    assert notes and all(note in said for note in notes)


def test_a_cell_that_diverged_is_not_the_winner(run):
    said = run("sweep --lr 1e-9,1e30 --epochs 1 --out a", *DATA)
    assert "no cell is best" in said and "winner" not in said and "ranks" not in said


def test_the_pair_against_another_recipe(run):
    run("sweep --cells 0.016:0.874 --epochs 3 --out pair", *DATA)
    run("sweep --lr 1e-5,0.003 --momentum 0.9 --optimizer adamw --epochs 2 --out mine", *DATA)
    said = run("compare pair mine")
    assert "mine (AdamW with weight decay 0.01, epochs 2): (0.003, 0.9) scores" in said
    assert "The paper’s pair (0.016, 0.874) in pair scores" in said
    assert "validation’s choice (0.003, 0.9) in mine (3 folds; 97.5 % interval" in said
    assert run("report pair mine").startswith(said.strip())
    page = Path("pair/comparison.html").read_text("utf-8")
    assert page.count("To repeat this run") == 2
    assert report(["pair", dblearn.load("mine")], "both.html").startswith(said.strip())
    assert Path("both.html").read_text("utf-8") == page

    run("sweep --cells 0.016:0.874 --epochs 1 --pixel-max 250 --out other", *DATA)
    assert "pair and other have different data" in run("compare pair other", status=2)
    assert "two different runs" in run("compare pair pair", status=2)
