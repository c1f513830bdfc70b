"""What the tests share: a tiny data set, and a sweep on it that takes a moment."""

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def _no_settings_from_outside(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DBLEARN_DATA", str(tmp_path_factory.mktemp("no-data")))
        yield


@pytest.fixture(scope="session")
def bars(tmp_path_factory):
    """A file of 8 x 8 noise in three classes, each with its own bright row."""
    labels = np.arange(390) % 3
    pixels = np.random.default_rng(0).integers(0, 120, (390, 8, 8), np.uint8)
    pixels[np.arange(390), 2 * labels + 1] += 120
    path = tmp_path_factory.mktemp("data") / "bars.npz"
    np.savez(
        path, x_train=pixels[:300], y_train=labels[:300], x_test=pixels[300:], y_test=labels[300:]
    )
    return path


@pytest.fixture
def tiny(bars):
    """The options of a sweep of six trainings."""
    grid = {"lr": [0.016, 0.05], "momentum": 0.874, "folds": 3, "epochs": 3, "batch_size": 16}
    return {"data": bars, "device": "cpu", **grid}
