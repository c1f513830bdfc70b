"""New models from a user's function, of which none can change another or the user's own layers."""

import copy
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from types import CellType, FunctionType
from typing import Any

import torch
from torch import nn


@dataclass(frozen=True)
class OwnModel:
    function: Callable[..., Any]
    neighbours: AbstractContextManager[Any] = field(default_factory=nullcontext)
    # Whether two calls share something. Only then is a model copied whole, since a copy's
    # lambdas would still call the original's layers.
    shares: bool = False

    def __call__(self, shape: tuple[int, int, int], classes: int) -> Any:
        net = _given_copies(self.function)(shape, classes)
        return _copied([net])[0] if self.shares else net


def _tensors(module: nn.Module) -> list[torch.Tensor]:
    """Parameters, buffers and plain attributes."""
    attributes = [value for layer in module.modules() for value in vars(layer).values()]
    found = [*module.parameters(), *module.buffers(), *attributes]
    return [each for each in found if torch.is_tensor(each) and not nn.parameter.is_lazy(each)]


def _copied(modules: list[nn.Module]) -> list[nn.Module]:
    # deepcopy refuses a tensor that was computed from parameters, such as weight_norm leaves.
    tensors = [tensor for module in modules for tensor in _tensors(module)]
    computed = {id(tensor): tensor.detach().clone() for tensor in tensors if not tensor.is_leaf}
    copies = copy.deepcopy(modules, computed)
    for weight in (weight for module in copies for weight in module.parameters()):
        if not weight.is_leaf:  # the copy of a TorchScript module is still tied to its original
            weight.detach_().requires_grad_()
    return copies


def named_layers(function: Callable[..., Any]) -> list[nn.Module]:
    """The modules that were made outside the function, and that it calls by name."""
    named: list[Any] = []
    if isinstance(function, partial):
        named = [*function.args, *function.keywords.values()]
    elif isinstance(function, FunctionType):
        outside = inspect.getclosurevars(function)
        named = [*outside.globals.values(), *outside.nonlocals.values()]
    return [each for each in named if isinstance(each, nn.Module)]


def _given_copies(function: Any) -> Callable[..., Any]:
    """The function, with copies of the modules that it names, so that it may replace their head."""
    if not (modules := named_layers(function)):
        return function
    copies = dict(zip(map(id, modules), _copied(modules), strict=True))

    def swapped(value: Any) -> Any:
        return copies.get(id(value), value)

    if isinstance(function, partial):
        keywords = {name: swapped(value) for name, value in function.keywords.items()}
        return partial(function.func, *map(swapped, function.args), **keywords)
    names = {name: swapped(value) for name, value in function.__globals__.items()}
    cells = tuple(CellType(swapped(cell.cell_contents)) for cell in function.__closure__ or ())
    twin = FunctionType(function.__code__, names, function.__name__, function.__defaults__, cells)
    twin.__kwdefaults__ = function.__kwdefaults__
    return twin


def share(a: nn.Module, b: nn.Module) -> bool:
    """Whether two models have a layer or memory in common."""

    def places(net: nn.Module) -> set[int]:
        tensors = _tensors(net)
        dense = [tensor for tensor in tensors if tensor.layout == torch.strided and tensor.numel()]
        memory = [tensor.untyped_storage().data_ptr() for tensor in dense]
        return {*map(id, net.modules()), *map(id, tensors), *memory}

    return not places(a).isdisjoint(places(b))
