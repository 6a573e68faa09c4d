"""The one reader of photos, frames and videos."""

import io
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import cv2
import numpy as np
import PIL.Image
import pillow_heif
import simplejpeg
from PIL import ExifTags
from PIL.Image import Transpose

from recognition.arrays import Image
from recognition.picture import Picture

MAX_PHOTO_BYTES = 64 * 2**20
MAX_PHOTO_PIXELS = 120_000_000
MAX_FRAME_BYTES = 2 * 2**20
MAX_FRAME_SIDE = 1920
MIN_SIDE = 16
FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "PPM", "BMP", "TIFF", "GIF")
VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mjpeg", ".mpg", ".mpeg"}
_TRANSPOSES = {
    2: Transpose.FLIP_LEFT_RIGHT,
    3: Transpose.ROTATE_180,
    4: Transpose.FLIP_TOP_BOTTOM,
    5: Transpose.TRANSPOSE,
    6: Transpose.ROTATE_270,
    7: Transpose.TRANSVERSE,
    8: Transpose.ROTATE_90,
}

pillow_heif.register_heif_opener()
PIL.Image.MAX_IMAGE_PIXELS = MAX_PHOTO_PIXELS


class UnusableImageError(ValueError):
    """Its message names the cause, in words for the person who brought the file."""


def check_size(size: int) -> None:
    if size == 0:
        raise UnusableImageError("The file is empty.")
    if size > MAX_PHOTO_BYTES:
        raise UnusableImageError(f"The file is larger than {MAX_PHOTO_BYTES // 2**20} MB. Save a smaller copy.")


def read_photo(source: Path | IO[bytes]) -> Picture:
    """Decode a photo, upright, whatever its name says that it is."""
    too_large = UnusableImageError(f"The picture has more than {MAX_PHOTO_PIXELS // 10**6} megapixels. Scale it down.")
    try:
        check_size(source.stat().st_size if isinstance(source, Path) else source.seek(0, 2))
        with PIL.Image.open(source, formats=FORMATS) as photo:
            if photo.width * photo.height > MAX_PHOTO_PIXELS:
                raise too_large
            if min(photo.size) < MIN_SIDE:
                raise UnusableImageError(f"The picture is only {photo.width} by {photo.height} pixels.")
            if photo.format == "JPEG" and photo.mode in ("RGB", "L"):
                return _JpegPhoto(photo)
            photo.load()  # TIFF turns itself upright as it loads.
            return Picture.of(_pixels(_upright(photo, _orientation(photo))))
    except UnusableImageError:
        raise
    except PIL.Image.DecompressionBombError:
        raise too_large from None
    except PIL.UnidentifiedImageError:
        raise UnusableImageError("This is not a picture, or it is damaged. Use JPEG, PNG, WebP or HEIC.") from None
    except (FileNotFoundError, PermissionError) as error:
        raise UnusableImageError(f"The file cannot be opened: {error.strerror}.") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise UnusableImageError(f"The picture is damaged or cut short ({str(error).strip()}).") from None


def _orientation(photo: PIL.Image.Image) -> Any:
    return photo.getexif().get(ExifTags.Base.Orientation)


def _upright(photo: PIL.Image.Image, orientation: Any) -> PIL.Image.Image:
    """Pillow's `exif_transpose` also writes the EXIF back, and fails on a camera's mistyped tag."""
    return photo.transpose(_TRANSPOSES[orientation]) if orientation in _TRANSPOSES else photo


def _pixels(photo: PIL.Image.Image) -> Image:
    if photo.mode.startswith("I"):  # Pillow's own conversion clips 16 bits instead of scaling them.
        return np.asarray(np.asarray(photo) >> 8, np.uint8)
    if photo.has_transparency_data:
        photo = PIL.Image.alpha_composite(PIL.Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    return cv2.cvtColor(np.asarray(photo if photo.mode == "RGB" else photo.convert("RGB")), cv2.COLOR_RGB2BGR)


class _Jpeg(Picture, ABC):
    """Most work needs only the grey half-size copy of a JPEG, which is far cheaper to decode than the whole."""

    @abstractmethod
    def _decode(self, halvings: int, grey: bool) -> Image: ...

    def _make(self, halvings: int, grey: bool) -> Image:
        if halvings > 1 or any(level <= halvings and is_grey <= grey for level, is_grey in list(self._levels)):
            return super()._make(halvings, grey)
        return self._decode(halvings, grey)


class _JpegPhoto(_Jpeg):
    def __init__(self, photo: Any) -> None:
        self._orientation = _orientation(photo)
        super().__init__(*(photo.size[::-1] if self._orientation in (5, 6, 7, 8) else photo.size))
        photo.fp.seek(0)
        self._jpeg = photo.fp.read()
        self.level(1, grey=True)  # Damage shows now, and not in some later step.

    def _decode(self, halvings: int, grey: bool) -> Image:
        with PIL.Image.open(io.BytesIO(self._jpeg)) as photo:
            photo.draft("L" if grey else "RGB", (photo.width >> halvings, photo.height >> halvings))
            upright = _upright(photo, self._orientation)
            return np.asarray(upright.convert("L")) if grey else _pixels(upright)


class Frame(_Jpeg):
    """A camera's JPEG.

    Damage past the header raises `UnusableImageError` when the pixels are first read.
    """

    def __init__(self, jpeg: bytes) -> None:
        if len(jpeg) > MAX_FRAME_BYTES:
            raise UnusableImageError(f"The frame is larger than {MAX_FRAME_BYTES // 2**20} MB. Lower its quality.")
        try:
            height, width, _, _ = simplejpeg.decode_jpeg_header(jpeg)
        except (ValueError, KeyError):
            raise UnusableImageError("The frame is not a JPEG.") from None
        if max(width, height) > MAX_FRAME_SIDE or min(width, height) < MIN_SIDE:
            raise UnusableImageError(
                f"The frame is {width} by {height} pixels; each side must be from {MIN_SIDE} to {MAX_FRAME_SIDE}."
            )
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
            raise UnusableImageError(f"The frame is damaged or cut short ({error}).") from None
        return image[..., 0] if grey else image


def read_video(path: Path) -> Iterator[Picture]:
    if re.search(r"[\ud800-\udfff]", str(path.resolve())):  # OpenCV would crash.
        raise UnusableImageError("The video's name is not in UTF-8. Rename it.")
    # FFmpeg opens UTF-8 paths on Windows too. Given an open file instead, OpenCV crashes on seeking past 2 GB.
    capture = cv2.VideoCapture(str(path.resolve()))
    try:
        readable, image = capture.read()
        if not readable:
            raise UnusableImageError("The video is missing, damaged or in a format that cannot be read.")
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
