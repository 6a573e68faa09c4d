"""The one reader of photos, frames and videos."""

import io
import re
import struct
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, cast

import cv2
import numpy as np
import PIL.Image
import pillow_heif
import simplejpeg
from PIL import ExifTags

from recognition import image_limits as limits
from recognition.arrays import Image
from recognition.causes import Cause
from recognition.image_limits import MAX_FRAME_BYTES as MAX_FRAME_BYTES
from recognition.image_limits import MAX_FRAME_SIDE, MIN_SIDE
from recognition.image_limits import UnusableImageError as UnusableImageError
from recognition.image_limits import check_size as check_size
from recognition.metered_file import MeteredFile, OverreadError
from recognition.picture import Picture

FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "PPM", "BMP", "TIFF", "GIF")
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mjpeg", ".mpg", ".mpeg"}
MAX_READS = 1_000_000  # Pillow reads each chunk of a file by itself, and a file can be millions of empty ones.
MAX_PASSES = 4  # over the file's bytes
BAND_PIXELS = 2**20

# What each EXIF orientation asks for: swap rows with columns, then flip top with bottom, then left with right.
_TURNS = {
    2: (False, False, True),
    3: (False, True, True),
    4: (False, True, False),
    5: (True, False, False),
    6: (True, False, True),
    7: (True, True, True),
    8: (True, True, False),
}
_NO_TURN = (False, False, False)
_DAMAGE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, ArithmeticError, TypeError, struct.error)

pillow_heif.register_heif_opener()
PIL.Image.MAX_IMAGE_PIXELS = limits.MAX_PHOTO_PIXELS
# glibc keeps freed blocks of up to 32 MB for the thread that used them, so each thread would keep a photo's worth.
PIL.Image.core.set_block_size(64 * 2**20)  # type: ignore[attr-defined]


def read_photo(source: Path | IO[bytes], *, colour: bool = False) -> Picture:
    """Decode a photo, upright, whatever its name says that it is. `colour` only says how it will be read, for speed."""
    with _explained():
        data = _contents(source)
        limits.check_structure(data)
        file = MeteredFile(io.BytesIO(data), reads=MAX_READS, size=MAX_PASSES * len(data) + 2**20)
        with PIL.Image.open(cast(IO[bytes], file), formats=FORMATS) as photo:
            limits.check_header(photo, data)
            if photo.format in limits.JPEG_FORMATS and photo.mode in ("RGB", "L"):
                return _JpegPhoto(photo, data, colour)
            with limits.queue_for(photo), closing(photo):  # Closing frees its memory for the next in the queue.
                photo.load()  # TIFF turns itself upright as it loads.
                return Picture.of(_pixels(photo, _turn(photo)))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except UnusableImageError:
        raise
    except OverreadError:
        raise UnusableImageError(Cause.TOO_MANY_PARTS) from None
    except PIL.Image.DecompressionBombError:
        raise limits.too_many_pixels(limits.MAX_PHOTO_PIXELS) from None
    except MemoryError:
        raise UnusableImageError(Cause.OUT_OF_MEMORY) from None
    except PIL.UnidentifiedImageError:
        raise UnusableImageError(Cause.NOT_A_PICTURE) from None
    except (FileNotFoundError, PermissionError) as error:
        raise UnusableImageError(Cause.CANNOT_OPEN, reason=error.strerror) from None
    except _DAMAGE as error:
        raise UnusableImageError(Cause.DAMAGED, reason=str(error).strip()) from None


def _contents(source: Path | IO[bytes]) -> bytes:
    if isinstance(source, Path):
        check_size(source.stat().st_size)
        return source.read_bytes()
    check_size(source.seek(0, io.SEEK_END))
    source.seek(0)
    return source.read()


def _turn(photo: PIL.Image.Image) -> tuple[bool, bool, bool]:
    """Pillow's `exif_transpose` copies the picture, and fails on a camera's mistyped tag."""
    limits.check_exif(photo)
    return _TURNS.get(photo.getexif().get(ExifTags.Base.Orientation, 1), _NO_TURN)


def _pixels(photo: PIL.Image.Image, turn: tuple[bool, bool, bool], *, grey: bool = False) -> Image:
    """The upright array. It is filled a band at a time, because each step on the way makes a copy."""
    if turn == _NO_TURN and photo.width * photo.height <= BAND_PIXELS and not grey:
        return _bgr(photo)
    swap, flip_rows, flip_columns = turn
    shape = photo.size if swap else photo.size[::-1]
    upright = np.empty(shape if grey else (*shape, 3), np.uint8)
    rows = max(BAND_PIXELS // photo.width, 1)
    as_stored = upright[:: -1 if flip_rows else 1, :: -1 if flip_columns else 1]
    if swap:
        as_stored = as_stored.swapaxes(0, 1)
    for top in range(0, photo.height, rows):
        band = photo.crop((0, top, photo.width, min(top + rows, photo.height)))
        as_stored[top : top + rows] = np.asarray(band.convert("L")) if grey else _bgr(band)
    return upright


def _bgr(band: PIL.Image.Image) -> Image:
    if band.mode.startswith("I"):  # Pillow's own conversion clips 16 bits instead of scaling them.
        return cv2.cvtColor(np.asarray(np.asarray(band) >> 8, np.uint8), cv2.COLOR_GRAY2BGR)
    if band.has_transparency_data:
        band = PIL.Image.alpha_composite(PIL.Image.new("RGBA", band.size, "white"), band.convert("RGBA"))
    return cv2.cvtColor(np.asarray(band if band.mode == "RGB" else band.convert("RGB")), cv2.COLOR_RGB2BGR)


class _Jpeg(Picture, ABC):
    """Most work needs only the grey half-size copy of a JPEG, which is far cheaper to decode than the whole."""

    @abstractmethod
    def _decode(self, halvings: int, grey: bool) -> Image: ...

    def _make(self, halvings: int, grey: bool) -> Image:
        if halvings > 1 or any(level <= halvings and is_grey <= grey for level, is_grey in list(self._levels)):
            return super()._make(halvings, grey)
        return self._decode(halvings, grey)


class _JpegPhoto(_Jpeg):
    def __init__(self, photo: PIL.Image.Image, jpeg: bytes, colour: bool) -> None:
        self._jpeg, self._turn, self._queue = jpeg, _turn(photo), limits.queue_for(photo)
        swap, _, _ = self._turn
        super().__init__(*(photo.size[::-1] if swap else photo.size))
        # Damage shows now, and not in some later step. A small photo is cheaper decoded whole than in several sizes.
        if colour and self.width * self.height <= BAND_PIXELS:
            self.level()
        else:
            self.level(1, grey=True)

    def _decode(self, halvings: int, grey: bool) -> Image:
        with _explained(), self._queue, closing(PIL.Image.open(io.BytesIO(self._jpeg))) as photo:
            photo.draft("L" if grey else "RGB", (photo.width >> halvings, photo.height >> halvings))
            photo.load()
            return _pixels(photo, self._turn, grey=grey)


class Frame(_Jpeg):
    """A camera's JPEG.

    Damage past the header raises `UnusableImageError` when the pixels are first read.
    """

    def __init__(self, jpeg: bytes) -> None:
        if len(jpeg) > MAX_FRAME_BYTES:
            raise UnusableImageError(Cause.FRAME_TOO_LARGE, megabytes=MAX_FRAME_BYTES // 2**20)
        try:
            height, width, _, _ = simplejpeg.decode_jpeg_header(jpeg)
        except (ValueError, KeyError):
            raise UnusableImageError(Cause.FRAME_NOT_JPEG) from None
        if max(width, height) > MAX_FRAME_SIDE or min(width, height) < MIN_SIDE:
            raise UnusableImageError(Cause.FRAME_SIDES, width=width, height=height, min=MIN_SIDE, max=MAX_FRAME_SIDE)
        limits.check_jpeg(jpeg)
        super().__init__(width, height)
        self.jpeg = jpeg

    def _decode(self, halvings: int, grey: bool) -> Image:
        try:
            image: Image = simplejpeg.decode_jpeg(
                self.jpeg,
                "GRAY" if grey else "BGR",
                fastdct=True,
                fastupsample=True,
                min_width=-(-self.width >> halvings),
                min_height=-(-self.height >> halvings),
            )
        except ValueError as error:
            raise UnusableImageError(Cause.FRAME_DAMAGED, reason=str(error)) from None
        return image[..., 0] if grey else image


def read_video(path: Path) -> Iterator[Picture]:
    if re.search(r"[\ud800-\udfff]", str(path.resolve())):  # OpenCV would crash.
        raise UnusableImageError(Cause.VIDEO_NAME)
    # FFmpeg opens UTF-8 paths on Windows too. Given an open file instead, OpenCV crashes on seeking past 2 GB.
    capture = cv2.VideoCapture(str(path.resolve()))
    try:
        readable, image = capture.read()
        if not readable:
            raise UnusableImageError(Cause.VIDEO_UNREADABLE)
        while readable:
            yield Picture.of(image)
            readable, image = capture.read()
    finally:
        capture.release()


def to_jpeg(image: Image, quality: int = 90) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def is_clutter(path: str) -> bool:
    """Whether a relative path is something that Windows or macOS leaves in a folder of photos."""
    parts = path.replace("\\", "/").lower().split("/")
    return any(part.startswith(".") or part in ("__macosx", "thumbs.db", "desktop.ini") for part in parts)


def files_in(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.rglob("*") if path.is_file() and not is_clutter(str(path.relative_to(folder)))
    )


def people_in(folder: Path) -> dict[str, list[Path]]:
    """The files in each subfolder, under the subfolder's name."""
    return {
        path.name: files_in(path) for path in sorted(folder.iterdir()) if path.is_dir() and not is_clutter(path.name)
    }
