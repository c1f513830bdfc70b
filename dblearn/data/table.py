"""CSV: a row per image. Which column is what is decided in `columns`."""

import csv
import heapq
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from pathlib import Path
from random import Random
from statistics import mode

import numpy as np

from dblearn.data.binary import digest, unpacked
from dblearn.data.columns import choose_columns
from dblearn.data.labels import NO_VALUE, number
from dblearn.data.matching import follow
from dblearn.data.part import NoData, Part, some
from dblearn.data.reading import MAX_PIXELS, Reading
from dblearn.data.sampling import TRUTH, Column
from dblearn.errors import InputError

SEPARATORS = "\t;|, "  # a comma may be a decimal one, so it is tried late
HEAD = 50  # rows that show where the images start
SAMPLE = 1 << 21  # cells, from rows all over the table, that show which column is what
MAX_OTHERS = 1000  # columns beside those of the largest picture
GROUPED = re.compile(r"[+-]?[1-9]\d?\d?[.,]\d{3}")  # its mark may be separating thousands


def is_narrow(path: Path) -> bool:
    """Whether a text has too few numbers in a line to be images, as a log or a list has."""
    with unpacked(path) as file:
        lines = file.read(1 << 16).splitlines()
    return all(len(re.findall(rb"[\d.]+", line)) < 16 for line in lines)


def read(copies: list[Path], train: Part | None, reading: Reading) -> Part:
    if len(copies) > 1 and len(set(map(digest, copies))) > 1:
        raise InputError(f"{some(copies)} are named as the same split, but differ; give one")
    path, labels, groups, pixels = copies[0], [], [], []
    count = 0  # of rows
    part = Part(str(path), None, None, files=copies)
    separator, skip, names, filled = _head(path, part, reading)

    def rows() -> Iterator[tuple[int, list[str]]]:
        nonlocal count
        for row, cells in islice(enumerate(map(_trimmed, _rows(path, separator)), 1), skip, None):
            if filled <= len(cells) <= len(names):
                reading.check_size(part.where, (row - skip, len(names) - 1))
                count += 1
                yield row, cells + [""] * (len(names) - len(cells))
            elif cells:
                problem = f"it ends at column {len(cells)}, where the table has {len(names)}"
                raise InputError(f"{path}, row {row}: {problem}")

    draw, size = Random(0).random, max(SAMPLE // len(names), 8)
    try:
        sample = [cells for _, cells in sorted(heapq.nsmallest(size, rows(), lambda _: draw()))]
    except csv.Error as error:
        raise InputError(f"{path} may have an unclosed quotation mark: {error}") from None
    columns = enumerate(zip(*sample, strict=True))
    table = [Column(at, names[at], cells) for at, cells in columns]
    if train:
        part.columns = follow(table, count, train, part, reading)
    else:
        part.columns = choose_columns(table, count, part, reading)
    _, label, chosen, group = part.columns
    truths = [column.at for column in chosen if column.is_boolean]
    marked = (cell for column in chosen for cell in column.counts if "," in cell)
    commas = any(number(cell) is not None and not GROUPED.fullmatch(cell) for cell in marked)
    for row, cells in rows():
        part.rows.append(row)
        labels.append(cells[label.at])
        if group:
            groups.append(cells[group.at])
        for at in truths:
            cells[at] = TRUTH.get(cells[at].strip().lower(), cells[at])
        pixels.append(_numbers([cells[c.at] for c in chosen], chosen, commas, f"{path}, row {row}"))
    part.pixels, part.labels = np.stack(pixels), np.array(labels, object)
    part.groups = groups or None
    return part


def _rows(path: Path, separator: str) -> Iterator[list[str]]:
    try:
        with unpacked(path) as file, io.TextIOWrapper(file, "utf-8-sig") as text:
            yield from csv.reader(text, delimiter=separator, skipinitialspace=True)
    except UnicodeDecodeError:
        raise InputError(f'{path} is not UTF-8 text; save it as "CSV UTF-8"') from None


def _head(path: Path, part: Part, reading: Reading) -> tuple[str, int, list[str], int]:
    """The separator, the rows above the images, the columns' names, and how far a row is filled."""
    for least, separator in product((4, 2) if reading.raw else (4,), SEPARATORS):
        with suppress(csv.Error):  # the wrong separator makes a wide row one overlong cell
            rows = list(islice(_rows(path, separator), HEAD))
            if images := [i for i, row in enumerate(rows) if _is_image(row[:1000], least)]:
                break
    else:
        raise NoData(
            f"{path} has no row of a label and {least} or more numbers near its top, or as "
            "many words as numbers; words must be coded as numbers, as by pandas.get_dummies"
        )
    if (widest := max(len(_trimmed(rows[i])) for i in images)) > _most_columns(reading):
        raise InputError(
            f"{path}: {widest:,} columns are over the limit of {MAX_PIXELS:,} pixels in an image"
        )
    rows = [_trimmed([cell.strip() for cell in row]) for row in rows]
    width = mode(len(rows[i]) for i in images[::-1])
    # A full row with half as many numbers as any is a damaged image, and no header or title.
    numbers = [sum(number(cell) is not None for cell in row[:1000]) for row in rows]
    full = [i for i, row in enumerate(rows) if len(row) == width and 2 * numbers[i] >= max(numbers)]
    skip = min(images + full)
    headers = [row for row in rows[:skip] if 2 * len(set(row)) > width and len(row) >= width - 1]
    if not headers and _counts_columns(rows[skip]):
        headers, skip = [rows[skip]], skip + 1
    if not (firsts := [row[0] for row in rows[skip:] if row]):
        raise NoData(f"{path} has a header and no images")
    names = headers[-1] if headers else [""] * width
    if titles := [" ".join(row)[:40] for row in rows[:skip] if row and row != names]:
        part.notes.append(f"Left out {some(titles)}, above the images.")
    if headers:
        part.notes.append(f"Took row {rows.index(names) + 1} as the header.")
    if len(names) < width:  # R leaves out the name of its column of row names
        names = ["", *names] if len(set(firsts)) == len(firsts) else [*names, ""]
    return separator, skip, names, width


def _most_columns(reading: Reading) -> int:
    return MAX_PIXELS * (reading.channels or 1) + MAX_OTHERS


def _is_value(cell: str) -> bool:
    return number(cell) is not None or cell.lower() in TRUTH or bool(NO_VALUE.fullmatch(cell))


def _is_image(row: list[str], least: int) -> bool:
    """Mostly numbers, or the marks and the gaps that missing numbers leave."""
    filled = [cell for cell in map(str.strip, row) if cell]
    values = sum(map(_is_value, filled))
    return 2 * values > len(filled) and (len(row) if values == len(filled) else values) >= least


def _trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _counts_columns(row: list[str]) -> bool:
    """Whether this is the header that pandas gives unnamed columns: 0, 1, 2 and so on."""
    found = [cell for cell in row if number(cell) is not None]
    return 2 * len(found) > max(len(row), 2) and any(
        cells == [str(i) for i in range(start, start + len(cells))]
        for cells in (found, found[found[0] == "0" :], found[: len(found) - (found[-1] == "0")])
        for start in (0, 1)
    )


def _numbers(cells: list[str], columns: list[Column], commas: bool, where: str) -> np.ndarray:
    """As bytes where that loses nothing, so that a table of 0 to 255 takes little memory."""
    other = "." if commas else ","  # than the table's decimal mark
    with suppress(ValueError), np.errstate(over="ignore"):
        values = np.array([c.replace(",", ".") for c in cells] if commas else cells, np.float32)
        if np.isfinite(values).all() and not (commas and other in "".join(cells)):
            small = values.clip(0, 255).astype(np.uint8)
            return small if (small == values).all() else values
    for column, cell in zip(columns, cells := [cell.strip() for cell in cells], strict=True):
        if other in cell and GROUPED.fullmatch(cell):
            raise InputError(f"{where}, {column.title}: {cell!r} could be decimals or thousands")
        if number(cell) is None:
            problem = f"{cell[:40]!r} is not a plain number" if cell else "a value is missing"
            raise InputError(f"{where}, {column.title}: {problem}")
    return np.array([number(cell) for cell in cells])
