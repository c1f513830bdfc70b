"""Picture files and Pillow images, of any mode and size, decoded into one array."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from dblearn.data.part import Part, some
from dblearn.data.reading import Reading
from dblearn.errors import InputError

DAMAGE = (OSError, ValueError, SyntaxError, Image.DecompressionBombError)


def decode(parts: list[Part], reading: Reading) -> list[Part]:
    """Replaces the pictures of each part by an array, all of one size and mode."""
    pictures = [picture for part in parts for picture in part.pixels]
    sizes: Counter[tuple[int, ...]] = Counter()
    modes = set()
    trained: Counter[tuple[int, ...]] = Counter()  # the sizes of the training part
    for i, picture in enumerate(pictures):  # headers alone, so that limits hold before decoding
        with suppress(*DAMAGE), _opened(picture) as image:
            turned = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation, 1) > 4
            size = image.size if turned else (image.height, image.width)
            sizes[size] += 1
            trained[size] += i < len(parts[0].pixels)
            base = "L" if image.mode in ("1", "L", "LA") else "RGB"
            wide = image.mode[0] in "IF"
            modes.add(image.mode[0] if wide else base + "A" * image.has_transparency_data)
    height, width = reading.size or max(trained, key=trained.__getitem__, default=(1, 1))
    wide = bool(modes & {"I", "F"})
    mode = "F" if wide else "RGB" if modes & {"RGB", "RGBA"} else "L"
    mode += "A" if not wide and modes & {"LA", "RGBA"} else ""
    shape = len(pictures), len(mode), height, width
    reading.check_size(parts[0].where, shape)

    pixels = np.empty(shape, np.float32 if wide else np.uint8)
    broken = []
    for i, picture in enumerate(pictures):
        try:
            with _opened(picture) as image:
                upright = ImageOps.exif_transpose(image) or image
            pixels[i] = np.atleast_3d(_fitted(upright, mode, height, width)).transpose(2, 0, 1)
        except DAMAGE as error:
            broken.append((picture, error))
    if broken:
        more = f". Nor can {some(picture for picture, _ in broken[1:])}" if broken[1:] else ""
        raise InputError("{} cannot be read as an image: {}".format(*broken[0]) + more)

    if scaled := len(pictures) - sizes[height, width]:
        why = "" if reading.size else ", the commonest size (--shape sets another)"
        parts[0].notes.append(
            f"Scaled {scaled:,} of {len(pictures):,} images to {height}x{width}{why}."
        )
    for part, piece in zip(parts, np.split(pixels, [len(parts[0].pixels)]), strict=False):
        part.pixels, part.channels_first = piece, True
        part.white = None if "F" in modes else 65535 if wide else 255
    return parts


def _fitted(image: Image.Image, mode: str, height: int, width: int) -> np.ndarray:
    gain = 257 if mode == "F" and image.mode[0] not in "IF" else 1  # 8 bits among 16-bit images
    if image.mode == "P":
        image = image.convert("RGBA")
    if mode == "F" and image.size != (width, height):  # bilinear never overshoots black or white
        image = image.convert(mode).resize((width, height), Image.Resampling.BILINEAR)
    array = np.asarray(image.convert(mode).resize((width, height)))
    return array if gain == 1 else array * gain


@contextmanager
def _opened(picture: Path | Image.Image) -> Iterator[Image.Image]:
    if isinstance(picture, Path):
        # Given a path, Pillow maps a TIFF into memory, and scrambles one that is stored turned.
        with picture.open("rb") as file:
            yield Image.open(file)
    else:
        yield picture
