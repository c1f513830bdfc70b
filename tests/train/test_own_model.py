"""Every training starts from the same untouched model, and from the code as it is on disk."""

import copy
import os
import sys
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn

import dblearn
from dblearn.cli import main
from tests.sweeps import assert_same, flags


@pytest.fixture
def short(tiny):
    return tiny | {"folds": 2, "epochs": 2, "progress": False}


def pretrained():
    torch.manual_seed(0)
    return nn.Sequential(nn.Flatten(), nn.Linear(64, 16), nn.BatchNorm1d(16), nn.Linear(16, 9))


def with_head(backbone, shape, classes):
    width = backbone[-1].in_features
    backbone[-1] = nn.Identity()
    return nn.Sequential(backbone, nn.Linear(width, classes))


def by_closure(backbone):
    return lambda shape, classes: with_head(backbone, shape, classes)


def by_global(backbone):
    names = {"backbone": backbone, "with_head": with_head}
    exec("def net(shape, classes): return with_head(backbone, shape, classes)", names)
    return names["net"]


def by_cache(backbone):
    zoo = {"layers": backbone[:-1]}
    return lambda shape, classes: nn.Sequential(zoo["layers"], nn.Linear(16, classes))


@pytest.mark.parametrize("way", [by_closure, by_global, by_cache, lambda b: partial(with_head, b)])
def test_a_backbone_is_fine_tuned_as_if_each_training_had_loaded_it(short, way):
    backbone, untouched = pretrained(), pretrained()
    expected = dblearn.sweep(
        **short, model=lambda *given: with_head(copy.deepcopy(untouched), *given)
    )
    assert_same(dblearn.sweep(**short, model=way(backbone)), expected)
    assert repr(backbone) == repr(untouched)
    torch.testing.assert_close(backbone.state_dict(), untouched.state_dict(), rtol=0, atol=0)


def test_weights_that_share_memory_with_an_array_are_not_trained_in_place(short):
    weights = np.full((3, 64), 0.01, np.float32)

    def net(shape, classes):
        layer = nn.Linear(64, classes)
        layer.weight = nn.Parameter(torch.from_numpy(weights))
        return nn.Sequential(nn.Flatten(), layer)

    assert dblearn.sweep(**short, model=net).test_correct[:, -1].min() > 80
    assert (weights == np.float32(0.01)).all()


class Net(nn.Module):
    """Takes its forward pass as an argument."""

    def __init__(self, compute, shape, classes):
        super().__init__()
        self.compute, self.layer = compute, nn.Linear(64, classes)
        self.plain = [nn.Linear(64, 64), nn.Dropout(0.5)]
        self.register_buffer("mean", torch.zeros(64))

    def forward(self, x):
        return self.compute(self, x.flatten(1))


def drifting():
    mean = torch.zeros(64)
    return lambda net, x: net.layer(x - mean.lerp_(x.mean(0), 0.1 * net.training))


@pytest.mark.parametrize(
    ("compute", "cause"),
    [
        (lambda net, x: net.layer(x).softmax(1), "ends in a softmax"),
        (lambda net, x: net.layer(x).log_softmax(1).exp(), "ends in a softmax"),
        (lambda net, x: net.layer(x).sigmoid(), "ends in a sigmoid"),
        (lambda net, x: net.layer(net.plain[0](x)), "not among its parameters.*ModuleList"),
        (lambda net, x: net.layer(net.plain[1](x)), "leaves dropout on"),
        (lambda net, x: net.layer(nn.functional.dropout(x)), "leaves dropout on"),
        (lambda net, x: net.layer(x - x.mean(0)), "beside other rows"),
        (lambda net, x: net.layer(x - net.mean.add_(x.mean(0))), "learns from test rows"),
        (lambda net, x: net.layer(x.log()), "not finite"),
        (lambda net, x: sys.exit(), "quit"),
        (drifting(), "one training would change the next"),
    ],
)
def test_what_would_spoil_the_scores_is_refused(short, compute, cause):
    with pytest.raises(dblearn.InputError, match=cause):
        dblearn.sweep(**short, model=partial(Net, compute))


OWN_GENERATOR = np.random.default_rng(0)


@pytest.mark.parametrize(
    ("compute", "notes"),
    [
        (lambda net, x: net.layer(x).log_softmax(1), 0),
        (lambda net, x: net.layer(nn.functional.dropout(x, 0.1, net.training)), 0),
        (lambda net, x: net.layer(x + np.random.rand() * net.training), 0),
        (lambda net, x: net.layer(x + torch.randn_like(x) / 10), 1),
        (lambda net, x: net.layer(x + OWN_GENERATOR.random() * net.training), 1),
    ],
)
def test_a_sound_model_trains_resumes_and_has_its_randomness_noted(short, tmp_path, compute, notes):
    options = short | {"model": partial(Net, compute), "out": tmp_path}
    dblearn.sweep(**options | {"lr": 0.016})
    results = dblearn.sweep(**options)
    assert results.test_correct[:, -1].min() > 80
    assert len(results.notes) == notes


def test_a_bare_squeeze_works_unless_batches_are_of_one(short):
    options = short | {"model": partial(Net, lambda net, x: net.layer(x).squeeze())}
    # 150 validation and 90 test images leave a last batch of one.
    assert dblearn.sweep(**options | {"batch_size": 239}).missing == 0
    with pytest.raises(dblearn.InputError, match=r"squeeze\(\) needs an axis"):
        dblearn.sweep(**options | {"batch_size": 1})


def test_codes_from_one_are_embedded_and_a_late_failure_is_one_line():
    class Codes(nn.Embedding):
        def forward(self, x):
            return super().forward(x.flatten(1).long() - 1).sum(1)

    codes = np.random.default_rng(0).integers(1, 10, (300, 4))
    options = {"raw": True, "model": lambda _, classes: Codes(9, classes), "lr": 0.1, "folds": 2}
    labels = (codes == 1).any(1)
    assert not dblearn.sweep((codes, labels), epochs=5, **options).collapsed[:, -1].any()
    codes[-1] = 10
    with pytest.raises(dblearn.InputError, match="failed with IndexError"):
        dblearn.sweep((codes, labels), epochs=5, **options)


HEAD = "from torch import nn\n"
NET = """
def net(shape, classes):
    {}
    return nn.Sequential(nn.Flatten(), nn.Linear(64, WIDTH), nn.Linear(WIDTH, classes))
"""
IMPORT = "from sizes import WIDTH"


@pytest.mark.parametrize("code", [HEAD + IMPORT + NET.format(""), HEAD + NET.format(IMPORT)])
def test_each_file_gets_its_own_neighbours_as_they_are_on_disk(short, tmp_path, monkeypatch, code):
    users_own = type(sys)("sizes")
    users_own.__file__, users_own.WIDTH = str(tmp_path / "sizes.py"), 5
    monkeypatch.setitem(sys.modules, "sizes", users_own)
    path = list(sys.path)

    def trained(project, width):
        (folder := tmp_path / project).mkdir(exist_ok=True)
        (folder / "model.py").write_text(code)
        (folder / "sizes.py").write_text(f"WIDTH = {width}")
        os.utime(folder / "sizes.py", (0, 0))  # as if edited within a second
        return dblearn.sweep(**short, model=f"{folder}/model.py:net")

    narrow, wide = trained("narrow", 2), trained("wide", 8)
    assert (narrow.loss != wide.loss).all()
    assert_same(trained("narrow", 8), wide)
    assert sys.modules["sizes"] is users_own
    assert str(tmp_path / "narrow") not in sys.path and set(path) <= set(sys.path)


@pytest.mark.parametrize(
    "line", ["import sys; sys.exit(0)", "import argparse; argparse.ArgumentParser().parse_args()"]
)
def test_a_file_that_quits_gets_one_line(short, tmp_path, capsys, line):
    (tmp_path / "m.py").write_text(line)
    options = short | {"lr": 0.1, "model": tmp_path / "m.py:net", "out": tmp_path / "out"}
    assert main(["sweep", *flags(options)]) == 2
    (said,) = capsys.readouterr().err.splitlines()
    assert "m.py quit" in said


def test_a_rare_class_that_is_found_is_no_chance():
    labels = (np.arange(1500) % 150 == 0).astype(int)
    x = np.random.default_rng(0).integers(0, 40, (1500, 4, 4)) + 200 * labels[:, None, None]
    results = dblearn.sweep((x, labels), model="mlp", lr=[1e-9, 0.016], folds=2, epochs=10)
    found = results.test_correct[:, -1] == 300
    assert found.tolist() == [False, True] * 2
    assert (results.collapsed[:, -1] == ~found).all()
