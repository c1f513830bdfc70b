"""A user's model on real rows, before any training: what would spoil its scores is refused."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.overrides import TorchFunctionMode

from dblearn.errors import InputError
from dblearn.train.engine import Task
from dblearn.train.models import build, seeded
from dblearn.train.reference import inputs

ROWS = 8
STEP = 0.01  # the length of the trial's one update, after which no layer is still all zeros
SQUASHES = {"SoftmaxBackward0": "softmax", "SigmoidBackward0": "sigmoid"}


def try_out(task: Task, model: str) -> list[str]:
    """Returns what is worth knowing about the model. `model` names it in messages."""
    split = next(iter(task.splits.values()))
    size = min(ROWS, task.protocol.batch_size)
    rows = np.resize(split.order(0), 2 * size)
    x, others = inputs(torch.tensor(task.images.pixels[rows])).split(size)
    net = build(task, split).cpu()
    with seeded(0, task):
        logits = net.train()(x.clone())
        _check_logits(logits, (size, len(task.images.classes)), model)
        _check_parameters(net, logits, model)
        nn.functional.cross_entropy(logits, torch.tensor(task.targets[rows[:size]])).backward()
        nn.utils.clip_grad_norm_(net.parameters(), STEP)
        torch.optim.SGD(net.parameters(), lr=1).step()

    @torch.no_grad()
    def score(batch: torch.Tensor, seed: int = 0) -> torch.Tensor:
        with seeded(seed, task):
            return net.eval()(batch.clone())

    notes = _check_scoring(net, score, x, others, model)
    if frozen := sum(weight.numel() for weight in net.parameters() if not weight.requires_grad):
        total = sum(weight.numel() for weight in net.parameters())
        notes.append(f"Of the model's {total:,} parameters, {frozen:,} are frozen.")
    return notes


def _check_logits(logits: Any, shape: tuple[int, int], model: str) -> None:
    found = tuple(logits.shape) if torch.is_tensor(logits) else f"a {type(logits).__name__}"
    if found != shape:
        hint = "; squeeze() needs an axis, or it drops a batch of one" * (found == shape[1:])
        raise InputError(
            f"{model} turns a batch of {shape[0]} into {found}, not logits of shape {shape}{hint}"
        )
    if not logits.isfinite().all():
        raise InputError(f"{model} gives logits that are not finite, before any training")
    squash = SQUASHES.get(type(logits.grad_fn).__name__)
    if not squash and logits.min() >= 0 and torch.allclose(logits.sum(1).float(), torch.ones(1)):
        squash = "softmax"
    if squash:
        raise InputError(
            f"{model} ends in a {squash}, but the loss takes logits and applies a softmax itself; "
            f"remove the {squash}"
        )


def _check_parameters(net: nn.Module, logits: torch.Tensor, model: str) -> None:
    """Every weight behind the logits must be one that the optimiser is given."""
    known = set(map(id, net.parameters()))
    waiting, seen = [logits.grad_fn], set()
    while waiting:
        node: Any = waiting.pop()
        if node is None or node in seen:
            continue
        seen.add(node)
        waiting += [before for before, _ in node.next_functions]
        if hasattr(node, "variable") and id(node.variable) not in known:
            raise InputError(
                f"{model} uses weights of shape {tuple(node.variable.shape)} that are not among "
                "its parameters, and would never be trained; hold each layer in an attribute or an "
                "nn.ModuleList, not in a plain list or a global, or freeze it"
            )
    if not logits.requires_grad:
        raise InputError(f"{model} has no parameters to train")


class _DropoutWatch(TorchFunctionMode):
    dropped = False

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **kwargs or {})
        if "dropout" in getattr(func, "__name__", "") and (kwargs or {}).get("training"):
            self.dropped |= kwargs["p"] > 0
        return result


def _check_scoring(
    net: nn.Module,
    score: Callable[..., torch.Tensor],
    x: torch.Tensor,
    others: torch.Tensor,
    model: str,
) -> list[str]:
    """In evaluation mode, a row's logits should depend on that row alone."""
    with _DropoutWatch() as watch:
        score(others)
    if watch.dropped:
        raise InputError(
            f"{model} leaves dropout on while it is scored; use an nn.Dropout that is an "
            "attribute, or give F.dropout training=self.training"
        )
    buffers = [buffer.clone() for buffer in net.buffers()]
    logits = score(x)

    def differ(a: torch.Tensor, b: torch.Tensor) -> bool:
        return bool((a - b).abs().max() > 1e-3 * logits.abs().max())

    if not all(map(torch.equal, buffers, net.buffers())):
        raise InputError(
            f"{model} changes its buffers while it is scored, and so learns from test rows; "
            "change them only if self.training"
        )
    random = ["The model draws random numbers even while it is scored, which adds to the noise."]
    if differ(logits, score(x)):
        return random  # and not from torch's generator, so rows cannot be compared
    middle = len(x) // 2
    others[middle] = x[middle]
    if differ(logits[middle], score(others)[middle]):
        raise InputError(
            f"{model} scores a row differently beside other rows, as batch norm without running "
            "statistics does, or a recurrent layer without batch_first=True; test rows would leak"
        )
    return random if differ(logits, score(x, seed=1)) else []
