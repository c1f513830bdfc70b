"""What a reader hands over, before anything is assumed about it, and which splits it reads."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dblearn.errors import InputError


class NoData(InputError):
    """Not a damaged data set but none at all, such as a README."""


class Unlabelled(NoData):
    """Images alone, such as the test.csv of a Kaggle competition."""


@dataclass(eq=False)
class Part:
    """The training or the test images of a source, in the source's own layout and scale."""

    where: str  # names it in messages
    pixels: Any  # an array; or files or Pillow images, until they are decoded
    labels: Any  # an array of numbers or text
    notes: list[str] = field(default_factory=list)
    files: Sequence[Path] = ()
    rows: list[int] = field(default_factory=list)  # each image's row in a table
    groups: Any = None  # each image's, if --groups names where they are
    columns: Any = None  # a table's `Choice`
    white: float | None = None  # the value of white, if the format fixes it
    channels_first: bool = False  # known to be so, if the array has four axes
    sideways: bool = False  # as EMNIST is stored

    def place(self, image: int) -> str:
        place = f"row {self.rows[image]}" if self.rows else f"image {image + 1}"
        return f"{self.where}, {place}"


def read_splits(found: Mapping[str, list], read: Callable[[list, Part | None], Part]) -> list[Part]:
    """The training part and a test part: the test split if it has labels, or else validation.

    `found` has each split's files, folders or arrays. `read` gets those and the training part.
    """
    first = next(split for split in ("train", "", "test", "validation") if split in found)
    train = read(found[first], None)
    for split in ("test", "validation"):
        if first == "train" and split in found:
            names = some(item.name for item in found[split])
            try:
                test = read(found[split], train)
            except Unlabelled:
                train.notes.append(f"Left out {names}, which has no labels.")
            else:
                test.notes.append(f"Took {names} as the test split.")
                return [train, test]
    return [train]


def grouped(items: Iterable[Any], key: Callable[[Any], Any]) -> dict[Any, list]:
    groups: dict[Any, list] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def some(names: Iterable[object], most: int = 10) -> str:
    """A few names for a one-line message."""
    quoted = [repr(str(name)) for name in names]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more
