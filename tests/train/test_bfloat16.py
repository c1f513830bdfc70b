"""The check that `fused` must pass on a GPU, and that it sees a small wrong term."""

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
from tests.train.bfloat16 import Fault
from tests.train.oracle import Case

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("bfloat16")]

INTERPRETED = Setup("fused", "cpu", "bfloat16")
CASE = Case(folds=((130, 1),), cells=((0.1, 0.874),), batch_size=70)  # two chunks, then one

# The interpreter's updates are out by 0.5 %. A card adds in another order, which now and then
# tips a unit: with every product disturbed by 1e-6, they are out by 1 to 4 %.
TOLERANCE = np.array([0.05] * 8 + [0.001])

FAULTS = {
    "no bias in conv2": Fault(unbiased_layer=2),
    "no hidden bias": Fault(unbiased_layer=3),
    "no class bias": Fault(unbiased_layer=4),
    "conv1's gradient lacks an image": Fault(layer_missing_an_image=1),
    "conv2's gradient lacks an image": Fault(layer_missing_an_image=2),
    "the momentum twice": Fault(momentum_power=2),
    "a step a tenth too long": Fault(step_factor=1.1),
}


def excess(errors):
    """Over 1 fails. A wrong term is wrong in every model, so the median one is judged."""
    return (np.median(errors, axis=0) / TOLERANCE).max()


@pytest.mark.skipif(not suits_fused(), reason="needs a GPU")
@pytest.mark.parametrize(("classes", "dropout"), [(10, 0.25), (37, 0.0)])
def test_each_step_on_cuda_is_that_of_rounded_autograd(classes, dropout):
    case = replace(CASE, folds=CASE.folds * 9, classes=classes, dropout=dropout)
    steps = bfloat16.steps_of(INTERPRETED._replace(device="cuda"), case)
    assert excess(bfloat16.errors(case, steps)) < 1


@pytest.fixture(scope="module")
def interpreted_steps():
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawn) as process:
        with mock.patch.dict(os.environ, TRITON_INTERPRET="1"):
            process.submit(bfloat16.teach_the_interpreter).result()
        return process.submit(bfloat16.steps_of, INTERPRETED, CASE).result()


def test_the_kernels_pass_with_room_to_spare(interpreted_steps):
    assert excess(bfloat16.errors(CASE, interpreted_steps)) < 0.5


@pytest.mark.parametrize("name", FAULTS)
def test_a_wrong_term_fails(interpreted_steps, name):
    assert excess(bfloat16.errors(CASE, interpreted_steps, FAULTS[name])) > 1
