"""In a table of pictures: which columns are pixels, and which of the others is the label."""

from collections import Counter

from dblearn.data.layout import fits
from dblearn.data.reading import Reading
from dblearn.data.sampling import Column

SMALLEST_PICTURE = 16  # pixels


def pixel_columns(candidates: list[Column], reading: Reading) -> list[Column]:
    """The columns of a picture, named alike as pixel0 and pixel1 are. A plain table has none."""
    if (reading.raw and not reading.shape) or 1 in reading.size:
        return []
    patterns = Counter(column.pattern for column in candidates)
    pixels = [column for column in candidates if patterns[column.pattern] > 2 and not column.text]
    return pixels if len(pixels) >= max(SMALLEST_PICTURE, len(candidates) / 2) else []


def starts_with_index(pixels: list[Column], label_is_apart: bool, reading: Reading) -> bool:
    """Whether the first column differs in every row, and is one too many for a picture."""
    count = len(pixels) if label_is_apart else len(pixels) - 1
    one_too_many = fits(count - 1, reading) and not fits(count, reading)
    return pixels[0].at == 0 and pixels[0].distinct and one_too_many


def possible_labels(columns: list[Column]) -> list[Column]:
    """Of the first and the last column, those of whole numbers that are not clearly pixels."""
    first, *inner, last = columns
    ends = [column for column in (first, last) if column.whole]
    if len(ends) == 2:
        brightest = max(column.values.max(initial=0) for column in inner or ends)
        for label, pixel in (first, last), (last, first):
            if label.is_numbered() and _is_pixel(pixel, label, brightest):
                return [label]
    return ends


def _is_pixel(column: Column, label: Column, brightest: float) -> bool:
    peak = column.values.max()
    if column.is_numbered() or peak >= 2 * brightest:
        return False
    varied_or_bright = len(column.values) > len(label.values) or peak > brightest / 2
    return column.nearly_constant or (peak > label.values.max() and varied_or_bright)
