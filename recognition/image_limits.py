"""What a picture may cost. Everything here is checked before any pixel is decoded."""

import re
import struct
import threading
from contextlib import AbstractContextManager
from typing import Any

import PIL.Image
from PIL import TiffImagePlugin as Tiff
from PIL import TiffTags

from recognition.causes import Cause, ExplainedError

MAX_PHOTO_BYTES = 64 * 2**20
MAX_PHOTO_PIXELS = 120_000_000  # for JPEG and HEIC as cameras save them
MAX_COSTLY_PIXELS = 55_000_000  # for other forms, which take up to three times the memory
MAX_SLOW_PIXELS = 4_000_000  # for rare forms that Pillow decodes in Python, such as run-length BMP
MAX_FRAME_BYTES = 2 * 2**20
MAX_FRAME_SIDE = 1920
MIN_SIDE = 16
MAX_SCANS = 32  # A progressive JPEG has about 10, or 18 in CMYK. Each is a pass over the whole picture.
MAX_SEGMENTS = 2000  # of a JPEG; each holds up to 64 KB
MAX_EXIF_BYTES = 2**20
MAX_TIFF_NUMBERS = 200_000  # in all tags; mostly two for each strip or tile
LARGE_PIXELS = 16_000_000

JPEG_FORMATS = ("JPEG", "MPO")  # Phones add a second picture, such as a gain map, which makes an MPO.

# Markers that have a length after them, and the end of the image (ITU-T T.81, table B.1).
_MARKER = re.compile(rb"\xff([\xc0-\xcf\xd9-\xfe])")
_END_OF_IMAGE, _START_OF_SCAN = 0xD9, 0xDA
_UNUSUAL_CODINGS = {0xC3, 0xC5, 0xC6, 0xC7, 0xC9, 0xCA, 0xCB, 0xCD, 0xCE, 0xCF}  # lossless, hierarchical, arithmetic

_large_queue, _small_queue = threading.Semaphore(1), threading.Semaphore(2)


class UnusableImageError(ExplainedError, ValueError):
    """Its message names the cause, in words for the person who brought the file."""


def queue_for(photo: PIL.Image.Image) -> AbstractContextManager[object]:
    """A process decodes one large photo at a time. Small ones have their own queue, and frames have none."""
    # An AVIF may hold a larger picture than its header states, and only decoding it shows that.
    return _large_queue if photo.width * photo.height > LARGE_PIXELS or photo.format == "AVIF" else _small_queue


def check_size(size: int) -> None:
    if size == 0:
        raise UnusableImageError(Cause.EMPTY)
    if size > MAX_PHOTO_BYTES:
        raise UnusableImageError(Cause.FILE_TOO_LARGE, megabytes=MAX_PHOTO_BYTES // 2**20)


def check_structure(data: bytes) -> None:
    """The checks that come before Pillow reads the header."""
    if data.startswith(b"\xff\xd8"):
        check_jpeg(data)
    elif data.startswith(tuple(Tiff.PREFIXES)):
        _check_tiff_tags(data)


def check_header(photo: PIL.Image.Image, data: bytes) -> None:
    _check_pixels(photo.width * photo.height, MAX_PHOTO_PIXELS)
    _check_pixels(photo.width * photo.height, _max_pixels(photo))
    if min(photo.size) < MIN_SIDE:
        raise UnusableImageError(Cause.TOO_FEW_PIXELS, width=photo.width, height=photo.height)
    if isinstance(photo, Tiff.TiffImageFile):
        _check_tiff_pieces(photo.tag_v2, data)


def check_exif(photo: PIL.Image.Image) -> None:
    if any(len(photo.info.get(key) or "") > MAX_EXIF_BYTES for key in ("exif", "Raw profile type exif")):
        raise UnusableImageError(Cause.TOO_MANY_PARTS)


def check_jpeg(data: bytes) -> None:
    """Walk the segments as libjpeg does, so that thumbnails and a video after the picture do not count."""
    position = scans = exif_bytes = 0
    for _ in range(MAX_SEGMENTS):
        found = _MARKER.search(data, position)
        if found is None or (marker := found[1][0]) == _END_OF_IMAGE:
            return
        if marker in _UNUSUAL_CODINGS:
            raise UnusableImageError(Cause.UNUSUAL_JPEG)
        start = found.end()
        length = int.from_bytes(data[start : start + 2])
        if marker == _START_OF_SCAN:
            scans += 1
        if scans > MAX_SCANS:
            raise UnusableImageError(Cause.TOO_MANY_SCANS, limit=MAX_SCANS)
        if data.startswith(b"Exif\0", start + 2):
            exif_bytes += length
        if exif_bytes > MAX_EXIF_BYTES:
            break
        position = start + length
    raise UnusableImageError(Cause.TOO_MANY_PARTS)


def too_many_pixels(limit: int) -> UnusableImageError:
    cause = Cause.TOO_MANY_PIXELS if limit == MAX_PHOTO_PIXELS else Cause.TOO_MANY_PIXELS_FOR_FORMAT
    return UnusableImageError(cause, limit=limit // 10**6)


def _check_pixels(pixels: int, limit: int) -> None:
    if pixels > limit:
        raise too_many_pixels(limit)


def _max_pixels(photo: Any) -> int:
    if any(tile.codec_name in PIL.Image.DECODERS for tile in photo.tile):
        return MAX_SLOW_PIXELS
    is_jpeg = photo.format in JPEG_FORMATS
    is_plain_heic = photo.format == "HEIF" and photo.info["bit_depth"] == 8 and photo.info.get("chroma", 420) == 420
    return MAX_PHOTO_PIXELS if (is_jpeg or is_plain_heic) and photo.mode in ("RGB", "L") else MAX_COSTLY_PIXELS


def _check_tiff_tags(data: bytes) -> None:
    """Pillow makes an object of each number in the first directory as it opens the file."""
    order = "<" if data.startswith(b"II") else ">"
    is_big_tiff = data[2] == 43
    pointer, count, entry = ("8xQ", "Q", "HHQ8x") if is_big_tiff else ("4xI", "H", "HHI4x")
    [start] = struct.unpack_from(order + pointer, data)
    [entries] = struct.unpack_from(order + count, data, start)
    start += struct.calcsize(order + count)
    numbers = 0
    for index in range(entries):
        tag, kind, length = struct.unpack_from(order + entry, data, start + index * struct.calcsize(order + entry))
        is_blob = kind in (TiffTags.BYTE, TiffTags.ASCII, TiffTags.UNDEFINED)
        numbers += 1 if is_blob and tag not in (Tiff.STRIPOFFSETS, Tiff.TILEOFFSETS) else max(length, 1)
        if numbers > MAX_TIFF_NUMBERS:
            raise UnusableImageError(Cause.TOO_MANY_PARTS)


def _check_tiff_pieces(tags: Any, data: bytes) -> None:
    """A tile may be larger than its picture, strips may share their bytes, and each may be a JPEG."""
    starts = [*tags.get(Tiff.STRIPOFFSETS, ()), *tags.get(Tiff.TILEOFFSETS, ())]
    lengths = [*tags.get(Tiff.STRIPBYTECOUNTS, ()), *tags.get(Tiff.TILEBYTECOUNTS, ())]
    if Tiff.TILEWIDTH in tags:
        width, height = int(tags[Tiff.TILEWIDTH]), int(tags.get(Tiff.TILELENGTH, tags[Tiff.IMAGELENGTH]))
        across, down = -(-tags[Tiff.IMAGEWIDTH] // width), -(-tags[Tiff.IMAGELENGTH] // height)
        _check_pixels(across * width * down * height, MAX_COSTLY_PIXELS)
    compression = Tiff.COMPRESSION_INFO[tags.get(Tiff.COMPRESSION, 1)]
    if compression == "raw":
        return
    # libtiff takes a piece without a length to run to the end of the file.
    lengths = [length or len(data) for length in lengths] + [len(data)] * (len(starts) - len(lengths))
    if sum(lengths) > 2 * len(data):
        raise UnusableImageError(Cause.TOO_MANY_PARTS)
    if compression == "jpeg":
        for start, length in zip(starts, lengths, strict=False):
            check_jpeg(data[start : start + length])
