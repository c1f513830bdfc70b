"""A fold's model as a torch module: the paper's network or the user's own."""

import random
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import RLock

import numpy as np
import torch
from torch import nn

from dblearn.train.cudnn import repeatable
from dblearn.train.draws import Split, kept
from dblearn.train.engine import Task
from dblearn.train.network import PaperNet
from dblearn.train.untouched import OwnModel

_RANDOMNESS = RLock()  # the generators belong to the whole process


@contextmanager
def seeded(seed: int, task: Task | None = None) -> Iterator[None]:
    """Run a user's code: with torch, NumPy and `random` seeded, and its neighbours importable.

    The caller's generators are left as they were.
    """
    gpus = range(torch.cuda.device_count()) if torch.cuda.is_initialized() else ()
    own = task.model if task and isinstance(task.model, OwnModel) else None
    with _RANDOMNESS, torch.random.fork_rng(gpus), repeatable(), ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        if own:
            stack.enter_context(own.neighbours)
        torch.manual_seed(seed)
        random.seed(seed)
        np.random.seed(seed)
        yield


class FoldDropout(nn.Module):
    """Dropout with the masks that every cell of a fold shares, in every engine."""

    def __init__(self, rate: float, key: int) -> None:
        super().__init__()
        self.rate, self.key, self.step = rate, key, 0

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        if not self.training:
            return x
        position = torch.arange(x.numel(), device=x.device).view(x.shape)
        mask = kept(self.key, self.step, position, self.rate)
        self.step += 1
        return x * mask / (1 - self.rate)


def build(task: Task, split: Split) -> nn.Module:
    """The model with its fold's initial weights."""
    shape, classes, p = task.images.shape, len(task.images.classes), task.protocol
    with seeded(split.key, task):
        if task.model is not None:
            return task.model(shape, classes)
        net = PaperNet(shape, classes)
    net.dropout = FoldDropout(p.dropout, split.key)
    initial = map(torch.from_numpy, split.weights(shape, classes, p.gain))
    net.load_state_dict(dict(zip(net.state_dict(), initial, strict=True)))
    return net
