"""A companion to Stefan Jaeger's "Double-Bayesian Learning" (arXiv 2410.12984)."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from dblearn.errors import InputError
from dblearn.theory.constants import LEARNING_RATE, MOMENTUM

if TYPE_CHECKING:
    from dblearn.results import Results, load
    from dblearn.runner import sweep
    from dblearn.train.network import PaperNet
    from dblearn.verification import verify

__all__ = [
    "LEARNING_RATE",
    "MOMENTUM",
    "InputError",
    "PaperNet",
    "Results",
    "load",
    "sweep",
    "verify",
]

# Imported on first use, so that the constants and `dblearn --help` cost next to nothing.
_HOMES = {
    "PaperNet": "train.network",
    "Results": "results",
    "load": "results",
    "sweep": "runner",
    "verify": "verification",
}
_MODULES = ("compare", "report", "theory", "widgets")


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"dblearn.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'dblearn' has no attribute {name!r}")
    return getattr(import_module(f"dblearn.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
