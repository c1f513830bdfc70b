"""The check that `fused` must pass on a GPU, and that it fails kernels with a small wrong term."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from unittest import mock

import numpy as np
import pytest

pytest.importorskip("triton", reason="Triton exists only where it can drive a GPU")

from builder.card import suits_fused
from dblearn.train.engine import Setup
from tests.train import bfloat16
from tests.train.oracle import Case

pytestmark = pytest.mark.xdist_group("bfloat16")

INTERPRETED = Setup("fused", "cpu", "bfloat16")
CASE = Case(folds=((130, 1),), cells=((0.1, 0.874),), batch_size=70)  # two chunks, then one

# The interpreter's updates are out by 0.5 %. A card adds in another order, which now and then
# tips a unit: with every product disturbed by 1e-6, they are out by 1 to 4 %.
TOLERANCE = np.array([0.05] * 8 + [0.001])

# In the interpreter, each stays within the bfloat16 tolerance of test_conformance.py.
MUTANTS = {
    "no bias in conv2": ("conv.py", "z + bias[None, :]", "z"),
    "no hidden bias": ("dense.py", "hidden + tl.load(head + unit)[None, :]", "hidden"),
    "no class bias": ("dense.py", " + tl.load(head + HIDDEN * (1 + width) + c)[None, :]", ""),
    "a gradient lacks a tile": ("conv.py", "range(TILES)", "range(TILES - 1)"),
    "a gradient lacks an image": ("conv.py", "range(ROWS)", "range(ROWS - 1)"),
    "the momentum twice": ("ops.py", "v = momentum *", "v = momentum * momentum *"),
    "a step a tenth too long": ("conv.py", "tl.load(lr + m) * v", "1.1 * tl.load(lr + m) * v"),
}


def excess(errors):
    """Over 1 fails. A wrong term is wrong in every model, so the median one is judged."""
    return (np.median(errors, axis=0) / TOLERANCE).max()


@pytest.mark.skipif(not suits_fused(), reason="needs a GPU")
@pytest.mark.parametrize(("classes", "dropout"), [(10, 0.25), (37, 0.0)])
def test_each_step_on_cuda_is_that_of_rounded_autograd(classes, dropout):
    case = replace(CASE, folds=CASE.folds * 9, classes=classes, dropout=dropout)
    assert excess(bfloat16.errors(INTERPRETED._replace(device="cuda"), case)) < 1


@pytest.fixture(scope="module")
def interpreter():
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn) as process:
        with mock.patch.dict(os.environ, TRITON_INTERPRET="1"):
            process.submit(bfloat16.teach_the_interpreter).result()
        yield process


def test_the_kernels_pass_with_room_to_spare(interpreter):
    assert excess(interpreter.submit(bfloat16.errors, INTERPRETED, CASE).result()) < 0.5


@pytest.mark.parametrize("name", MUTANTS)
def test_a_kernel_with_a_wrong_term_fails(interpreter, name):
    job = interpreter.submit(bfloat16.errors_of_mutant, INTERPRETED, CASE, *MUTANTS[name])
    assert excess(job.result()) > 1
