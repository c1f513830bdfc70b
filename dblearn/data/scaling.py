"""From values on any scale to bytes, or under --raw to float32. Test rows never set the scale."""

import numpy as np

from dblearn.data.part import Part
from dblearn.data.reading import Reading
from dblearn.errors import InputError

BLOCK = 1 << 22  # values converted at a time
DIM = 1 / 8  # of white. Data that stays below this is unlikely to be meant on that scale
FLAT = 8  # a standard deviation, in bytes, below which rounding has taken most of the contrast
RAW = "--raw hands your own model the values as given"
Range = tuple[float, float]  # black and white


def scaled(
    parts: list[Part], training: np.ndarray, reading: Reading, notes: list[str]
) -> list[np.ndarray]:
    """The pixels of each part, once laid out. `training` marks rows, all in the first part."""
    arrays, span, dark = [], None, None
    training = training[: len(parts[0].pixels)]
    for part in parts:
        most = np.finfo(np.float32).max.item()
        if not (-most <= float(part.pixels.min()) and float(part.pixels.max()) <= most):
            bad = ~(np.abs(part.pixels) <= np.float64(most))
            raise _refusal(part, bad, "is not a finite number in single precision")
        if reading.raw:
            array = part.pixels
        elif span is None:
            span = _training_range(part, training, reading, notes)
            array = _bytes(part, span, notes)
            _check_rounding(part, array, span, reading)
        else:
            array = _bytes(part, _test_range(part, span, reading), notes)
        # As given, only a picture file is known to have transparency, and not one more channel.
        if array.shape[1] in (2, 4) and (part.white == 255 or not reading.raw):
            dark = _is_ink_dark(array) if dark is None else dark
            array = _on_background(array, bool(dark), notes)
        arrays.append(array.astype(np.float32, copy=False) if reading.raw else array)
    return arrays


def _refusal(part: Part, bad: np.ndarray, why: str) -> InputError:
    at = np.unravel_index(bad.argmax(), bad.shape)
    return InputError(f"{part.place(int(at[0]))}: the pixel value {part.pixels[at]:g} {why}")


def _blocks(array: np.ndarray) -> list[np.ndarray]:
    return np.array_split(array, min(len(array), array.size // BLOCK + 1))


def _is_whole(array: np.ndarray) -> bool:
    return array.dtype.kind != "f" or not any((block % 1).any() for block in _blocks(array))


def _is_signed(low: float, high: float) -> bool:
    """Whether the values run from -1 to 1."""
    return -1 <= low <= -0.5 and high <= 1


def _training_range(part: Part, rows: np.ndarray, reading: Reading, notes: list[str]) -> Range:
    low = float(part.pixels.min(axis=(1, 2, 3))[rows].min())
    high = float(part.pixels.max(axis=(1, 2, 3))[rows].max())
    white = reading.pixel_max or part.white
    if low < 0 and not white:
        if _is_signed(low, high):
            low, high = -1, 1
        elif low == high or _is_whole(part.pixels):
            raise _refusal(part, part.pixels < 0, f"is negative; {RAW}")
        elif 1 in part.pixels.shape[2:]:
            raise InputError(
                f"{part.where}: standardised values from {low:.3g} to {high:.3g} are no "
                f"pixels; {RAW}"
            )
        notes.append(f"Took pixel values of {low:.4g} as black and {high:.4g} as white.")
        return low, high
    if not white:
        white = 1 if high < 1.001 else 255
        if white == 1 or part.pixels.dtype != np.uint8:
            notes.append(f"Took pixel values as running from 0 to {white}.")
    if 0 < high < DIM * white and not reading.pixel_max:
        why = f"is the largest, so white is unclear; give --pixel-max, or {RAW}"
        raise _refusal(part, part.pixels == high, why)
    return 0, white


def _test_range(part: Part, training: Range, reading: Reading) -> Range:
    """The training part's range, unless the test part is plainly on another of the usual ones."""
    low, high = float(part.pixels.min()), float(part.pixels.max())
    if reading.pixel_max or part.white or (low < 0 and training[0] < 0):
        return training
    if low < 0:
        return (-1, 1) if _is_signed(low, high) else training
    if high < 1.001:
        return 0, 1
    return (0, 255) if high >= DIM * 255 and _is_whole(part.pixels) else training


def _bytes(part: Part, span: Range, notes: list[str]) -> np.ndarray:
    given, (black, white) = part.pixels, span
    if given.dtype == np.uint8 and span == (0, 255):
        return given
    if black == 0 and given.min() < 0:
        raise _refusal(part, given < 0, f"is negative; {RAW}")
    if black == 0 and float(given.max()) > white * 1.001:
        why = f"is above {white:g}; if it is meant, give white's value with --pixel-max, or {RAW}"
        raise _refusal(part, given > white * 1.001, why)
    array, clipped = np.empty(given.shape, np.uint8), 0
    for target, block in zip(_blocks(array), _blocks(given), strict=True):
        rounded = np.rint((block.astype(float) - black) * (255 / (white - black)))
        target[:] = rounded.clip(0, 255)
        clipped += int(np.count_nonzero(target != rounded))
    outside = f"{clipped:,} of the test values lie outside the training values' range"
    if clipped > given.size / 100:
        raise InputError(f"{part.where}: {outside}; scale both alike, or {RAW}")
    if clipped:
        notes.append(f"{outside}, and are taken as black or white.")
    return array


def _check_rounding(part: Part, array: np.ndarray, span: Range, reading: Reading) -> None:
    """Refuse values of which bytes keep too little."""
    given = part.pixels
    if span[1] <= 255 and _is_whole(given):
        return
    varied = given.max(0) > given.min(0)
    lost = np.count_nonzero(varied & (array.max(0) == array.min(0)))
    # Faint values near a picture's edge may go, but each column of a table counts.
    if lost > varied.size * (0.01 if 1 in array.shape[2:] else 0.25):
        raise InputError(
            f"{part.where}: as bytes, {lost:,} of the {varied.size:,} values in each image round "
            f"to a constant; {RAW}"
        )
    spread = array[:: array.size // BLOCK + 1].std()
    if spread < FLAT and varied.any() and not reading.pixel_max:
        raise InputError(
            f"{part.where}: most values fill little of the range {span[0]:.3g} to {span[1]:.3g}, "
            f"so bytes would lose them; give --pixel-max if none is negative, or {RAW}"
        )


def _transparent(array: np.ndarray) -> np.ndarray:
    return np.flatnonzero(array[:, -1].min(axis=(1, 2)) < 255)


def _is_ink_dark(array: np.ndarray) -> bool | None:
    """Of the images that are partly transparent; None if there are none."""
    clear = _transparent(array)
    light = sum((array[i, :-1] * (array[i, -1] / 255)).mean() for i in clear)
    covered = sum(array[i, -1].mean() / 255 for i in clear)
    return light < 85 * covered if len(clear) else None


def _on_background(array: np.ndarray, dark: bool, notes: list[str]) -> np.ndarray:
    """Lay transparent images on white if their ink is `dark`, and else on black."""
    ink, cover = array[:, :-1].copy(), array[:, -1:]
    if len(clear := _transparent(array)):
        notes.append(f"Laid transparent images on {'white' if dark else 'black'}, to show the ink.")
    for i in clear:
        ink[i] = np.rint(ink[i] * (cover[i] / 255) + (255 - cover[i]) * dark)
    return ink
