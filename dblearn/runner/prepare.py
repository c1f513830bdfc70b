"""From a protocol and its data to a task that any worker can train, checked before it starts."""

from dataclasses import replace
from typing import Any

import numpy as np

from dblearn.data.images import Images
from dblearn.errors import InputError
from dblearn.protocol import Protocol
from dblearn.train.draws import Split, mislabel, splits
from dblearn.train.engine import Task

MAX_SIDE = 512  # at 512 x 512 the paper's network has 67 million weights
MAX_BATCH_PIXELS = 2**26


def _check_classes(images: Images, labels: np.ndarray, folds: int, where: str) -> None:
    counts = np.bincount(labels, minlength=len(images.classes))
    trained = np.unique(images.labels[: images.train])
    if counts[rarest := trained[counts[trained].argmin()]] < folds:
        raise InputError(
            f"class {images.classes[rarest]!r} has {counts[rarest]} training images in {where}, "
            f"fewer than the {folds} folds; use fewer folds or more images"
        )


def prepare(protocol: Protocol, images: Images, model: Any = None) -> Task:
    p, labels = replace(protocol, data=images.name, model="paper"), images.labels[: images.train]
    _check_classes(images, labels, p.folds, images.name)
    cuts: dict[tuple[float, int], Split] = {}
    classes = len(images.classes)
    for fraction in p.fraction:
        where = f"fraction {fraction} of {images.name}"
        size = round(fraction * len(labels))
        if fraction < 1 and not classes * p.folds <= size <= len(labels) - classes:
            raise InputError(
                f"{where} is {size} of {len(labels)} images, which cannot be stratified "
                f"over {classes} classes and {p.folds} folds"
            )
        if p.repeats:
            folds = [splits(labels, fraction, p.folds, p.seed, r)[0] for r in range(p.repeats)]
        else:
            folds = splits(labels, fraction, p.folds, p.seed)
        _check_classes(images, labels[np.r_[folds[0].train, folds[0].val]], p.folds, where)
        trained = p.splits if p.confirm else p.first_folds
        cuts |= {(fraction, number): split for number, split in enumerate(folds[:trained])}
    _, height, width = images.shape
    if min(p.batch_size, images.train) * height * width > MAX_BATCH_PIXELS:
        raise InputError(f"a batch may hold {MAX_BATCH_PIXELS:,} pixels; use a smaller batch_size")
    task = Task(p, images, mislabel(labels, classes, p.label_noise, p.seed), cuts)
    if (model := protocol.model if model is None else model) != "paper":
        from dblearn.train.own_model import with_model  # here, since it loads torch

        return with_model(task, model)
    if images.pixels.dtype != np.uint8:
        raise InputError(
            "the paper's network takes pictures, so raw values need a model of your own"
        )
    if min(height, width) < 4 or max(height, width) > MAX_SIDE:
        raise InputError(
            f"the paper's network takes sides of 4 to {MAX_SIDE} pixels, and these images are "
            f"{height} x {width}; give a model of your own"
        )
    return task
