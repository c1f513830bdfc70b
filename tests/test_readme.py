"""The figures in the README are those of the stored runs."""

import math
from pathlib import Path

from dblearn import compare, paper
from dblearn.book import speed, stored
from dblearn.book.experiment import FIGURE_3, on_plateau
from dblearn.compare.scoring import places
from dblearn.presets import PILOT
from dblearn.theory.ledger import RECORDS, Status
from dblearn.words import duration

ROOT = Path(__file__).parents[1]
README = " ".join((ROOT / "README.md").read_text("utf-8").split())


def test_the_readmes_finding_is_the_stored_runs():
    results = stored.study("paper")
    scores, half = (compare.scores(results, fraction=fraction) for fraction in (1, 0.5))
    ours = compare.cells(scores).score
    gap = on_plateau(ours - FIGURE_3).mean()
    failing = [r.key for r in RECORDS if r.status in (Status.POSTULATE, Status.DOES_NOT_FOLLOW)]
    for words in (
        f"{34 - sum(key.isdigit() for key in failing)} hold",
        f"{-gap:.2f} points below the paper's on average",
        f"the same {(ours < 12).sum()} fail",
        f"at {ours[paper.PAIR]:.2f} %",
        f"in place {places(compare.cells(half).score)[paper.PAIR]:.0f}, within luck",
        f"all {len(results.runs):,} of the paper's trainings",
        f"took {duration(results.seconds)}",
        f"commit `{results.provenance[0]['commit'][:7]}`",
    ):
        assert words in README
    for seed in scores, compare.scores(stored.study("second-seed")):
        assert compare.difference(seed, paper.PAIR, paper.EVERYDAY).verdict == "equivalent"
    assert compare.against(half).high.min() > 0
    assert compare.against(compare.scores(stored.study("ridge-fine"))).low.max() < 0


def test_the_readmes_gains_from_tuning_are_the_stored_runs():
    home, tuned, gains = compare.scores(stored.study("tuned-sgd")), {}, {}
    for name in (name.removeprefix("tuned-") for name in PILOT if name.startswith("tuned-")):
        scores = compare.scores(stored.study(f"tuned-{name}"))
        has_pair = paper.PAIR in compare.cells(scores).index
        tuned[name], gain = compare.regret(scores, other=None if has_pair else home)
        gains[name] = gain.mean
    stopped = compare.scores(stored.study("tuned-noisy"), "test_at_best_val")
    early = compare.difference(stopped, tuned["noisy"], paper.PAIR)
    assert f"beats the pair by {gains.pop('noisy'):.1f} points at the last epoch" in README
    assert f"its lead is {early.mean:.2f} points, within luck" in README and early.low < 0
    assert tuned["mlp"] == tuned["mlp-rescaled"]
    assert min(gains["cosine"], gains["adamw"]) > 0
    assert f"gains less than {math.ceil(10 * max(gains.values())) / 10} points" in README


def test_the_readmes_speed_is_the_benchmarks():
    us = speed.best(speed.read("steps").query("kind == 'cpu'")).us
    assert f"is {us[us.index.isin(speed.PEERS)].min() / us['native']:.0f} times as fast" in README
