"""Which column of a test table is which column of the training table."""

from collections import Counter

from dblearn.data.columns import Choice, choose_columns, is_index, named_label, titles, without
from dblearn.data.labels import class_name
from dblearn.data.part import Part, Unlabelled, some
from dblearn.data.pixels import pixel_columns
from dblearn.data.reading import Reading
from dblearn.data.sampling import Column
from dblearn.errors import InputError


def follow(table: list[Column], rows: int, train: Part, part: Part, reading: Reading) -> Choice:
    """A test table is read as the training table: by name, or without a header by position."""
    known: Choice = train.columns
    headers = [any(column.name for column in each) for each in (table, known.table)]
    by_name = _by_names(table)
    twins = {column: by_name.get(key) for key, column in _by_names(known.table).items()}
    if all(headers) and any(twins[column] for column in known.features):
        return _matched(table, twins, rows, train, part)
    if not all(headers) and len(table) == len(known.table):
        if not (headers[0] or reading.label_column):
            _check_label_stays(table, train, part)
        return _matched(table, dict(zip(known.table, table, strict=True)), rows, train, part)
    if not all(headers) and len(table) == len(known.table) - 1 and reading.raw:
        raise Unlabelled(f"{part.where} has no labels")
    if not pixel_columns(known.table, reading):  # a picture's pixels have an order of their own
        raise InputError(f"{part.where} has other columns than {train.where}; lay them out alike")
    return choose_columns(table, rows, part, reading)


def _by_names(table: list[Column]) -> dict[tuple[str, int], Column]:
    """Each column under its name, and how many of that name come before it."""
    seen: Counter[str] = Counter()
    keyed = {}
    for column in table:
        keyed[column.name.casefold(), seen[column.name.casefold()]] = column
        seen[column.name.casefold()] += 1
    return keyed


def _matched(table: list[Column], twins: dict, rows: int, train: Part, part: Part) -> Choice:
    """`twins` has the test table's column, or None, for each of the training table's."""
    known: Choice = train.columns
    if missing := [column.name for column in known.features if not twins[column]]:
        raise InputError(f"{part.where} lacks the columns {some(missing)} of {train.where}")
    extra = without(table, list(twins.values()))
    free = [column for column in extra if not (column.is_useless(rows) or is_index(column, table))]
    if not (twins[known.label] or free):
        raise Unlabelled(f"{part.where} has no labels")
    label = twins[known.label] or named_label(free, True, part)
    if not label:
        raise InputError(f"{part.where} lacks the labels, {known.label.name!r} in {train.where}")
    if left := without(extra, [label]):
        part.notes.append(f"Left out the test table's {titles(left)}.")
    features = [twins[column] for column in known.features]
    return Choice(table, label, features, twins.get(known.group))


def _check_label_stays(table: list[Column], train: Part, part: Part) -> None:
    classes, label = set(map(class_name, train.labels)), train.columns.label
    for end in table[0], table[-1]:
        here, there = ({*map(class_name, column.counts)} for column in (table[label.at], end))
        if there <= classes and len(there) > len(here & classes):
            raise InputError(
                f"{part.where} seems to have its labels in {end.title}, but {train.where} in "
                f"{label.title}; lay the two out alike, or give --label-column if they are"
            )
