import io
import random
import struct
import zlib

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest

from recognition import image_limits, methods
from recognition.images import Frame, UnusableImageError, read_photo, to_jpeg
from tests import costly_files, faces

RGB = PIL.Image.fromarray(faces.astronaut()[..., ::-1])


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file


def lying_on_its_side(kind):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    return saved(RGB.transpose(PIL.Image.Transpose.ROTATE_90), kind, exif=exif.tobytes())


SIXTEEN_BITS = PIL.Image.fromarray(np.asarray(RGB.convert("L")).astype(np.uint16) * 257)
TILE = zlib.compress(RGB.convert("L").crop((0, 0, 512, 512)).tobytes())
FORMS = {
    **{kind: saved(RGB, kind) for kind in ("JPEG", "PNG", "WEBP", "HEIF", "BMP", "TIFF")},
    **{f"rotated {kind}": lying_on_its_side(kind) for kind in ("JPEG", "PNG", "WEBP", "HEIF", "TIFF")},
    "progressive": saved(RGB, "JPEG", progressive=True),
    "progressive CMYK": saved(RGB.convert("CMYK"), "JPEG", progressive=True),
    "restart markers": saved(RGB, "JPEG", progressive=True, restart_marker_blocks=1),
    "MPO": saved(RGB, "MPO", save_all=True, append_images=[RGB.reduce(4)]),
    "markers in a comment": saved(RGB, "JPEG", comment=b"\xff\xda" * 500),
    "a video after the picture": io.BytesIO(saved(RGB, "JPEG").getvalue() + b"\xff\xda\0\2\xff\xc9" * 500),
    "AVIF": saved(RGB, "AVIF", speed=10),
    "GIF": saved(RGB, "GIF"),
    "LZW TIFF": saved(RGB, "TIFF", compression="tiff_lzw"),
    "JPEG in TIFF": saved(RGB, "TIFF", compression="jpeg"),
    "BigTIFF": saved(RGB, "TIFF", big_tiff=True),
    "tiled TIFF": io.BytesIO(
        costly_files.tiff(0, 8, TILE, {256: [340], 257: [300], 322: [512], 323: [512], 324: [8], 325: [len(TILE)]})
    ),
    "CMYK": saved(RGB.convert("CMYK"), "JPEG"),
    "alpha": saved(RGB.convert("RGBA"), "PNG"),
    "grey with alpha": saved(RGB.convert("LA"), "PNG"),
    "palette": saved(RGB.quantize(), "PNG"),
    "PGM": saved(RGB.convert("L"), "PPM"),
    "16-bit PNG": saved(SIXTEEN_BITS, "PNG"),
    "16-bit PGM": saved(SIXTEEN_BITS, "PPM"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_photo_reads_as_the_same_upright_picture(form):
    grey = read_photo(FORMS[form]).level(grey=True)
    assert grey.shape == (RGB.height, RGB.width)
    assert np.abs(grey - np.asarray(RGB.convert("L"), float)).mean() < 4


def test_a_48_megapixel_photo_with_a_wrong_extension_has_its_face_found(tmp_path):
    path = tmp_path / "写真.PNG"
    path.write_bytes(to_jpeg(cv2.resize(faces.scene(faces.astronaut()), (8000, 6000))))
    [face] = methods.best_finder().find(read_photo(path))
    assert face.box.centre == pytest.approx(3950 + 2950j, abs=200)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("orientation", range(1, 9))
def test_each_orientation_is_honoured_and_damaged_exif_is_no_obstacle(orientation):
    exif = PIL.Image.Exif()
    exif.update({0x0112: orientation, 0x010F: "Maker", 0x011A: 72.0})
    data = saved(RGB.resize((48, 32)), "JPEG", exif=exif.tobytes()).getvalue()
    expected = np.asarray(PIL.ImageOps.exif_transpose(PIL.Image.open(io.BytesIO(data))))
    assert np.array_equal(read_photo(io.BytesIO(data)).level()[..., ::-1], expected)
    for place in range(data.index(b"Exif") + 14, data.index(b"Maker")):
        assert read_photo(io.BytesIO(data[:place] + bytes([orientation + 1]) + data[place + 1 :])).level().size == 4608


def png_claiming(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"Dear all,", "not a picture"),
        (FORMS["JPEG"].getvalue()[:4000], "cut short"),
        (FORMS["PNG"].getvalue()[:4000], "cut short"),
        (FORMS["HEIF"].getvalue()[:4000], "damaged"),
        (png_claiming(12_000, 12_000), "megapixels"),
        (png_claiming(90_000, 90_000), "megapixels"),
        (png_claiming(4, 4), "only 4 by 4"),
        (bytes(image_limits.MAX_PHOTO_BYTES + 1), "larger than 64 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(UnusableImageError, match=cause):
        read_photo(io.BytesIO(content))


@pytest.mark.parametrize("size", [(640, 480), (481, 641), (17, 33), (1920, 1080)])
def test_a_frame_decodes_at_each_size_as_a_photo_does(size):
    jpeg = to_jpeg(cv2.resize(faces.astronaut(), size))
    for scale in (1, 0.5, 0.3, 0.1):
        for grey in (True, False):
            lazy, eager = Frame(jpeg).scaled(scale, grey=grey), read_photo(io.BytesIO(jpeg)).scaled(scale, grey=grey)
            assert np.abs(lazy - eager.astype(float)).mean() < (4 if min(size) > 100 else 25)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_of_several_bands_is_turned_and_laid_on_white_as_a_whole(orientation):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    clear = RGB.resize((1300, 900))
    clear.putalpha(PIL.Image.linear_gradient("L").resize(clear.size))
    file = saved(clear, "PNG", exif=exif, compress_level=0)
    upright = PIL.ImageOps.exif_transpose(PIL.Image.open(file))
    expected = PIL.Image.alpha_composite(PIL.Image.new("RGBA", upright.size, "white"), upright)
    assert np.array_equal(read_photo(file).level(), np.asarray(expected)[..., 2::-1])


def test_a_progressive_frame_is_read():
    assert np.abs(Frame(FORMS["progressive"].getvalue()).level() - faces.astronaut().astype(float)).mean() < 5


PROGRESSIVE = costly_files.progressive(size=(64, 64))
REPEATED = costly_files.with_last_scan_repeated(PROGRESSIVE, 100)


@pytest.mark.parametrize("read", [Frame, lambda jpeg: read_photo(io.BytesIO(jpeg))], ids=["frame", "photo"])
@pytest.mark.parametrize(
    ("jpeg", "cause"),
    [
        (REPEATED, "more than 32 scans"),
        (REPEATED[:2] + b"\xff\xfe\0\4\xff\xd9" + REPEATED[2:], "more than 32 scans"),
        (REPEATED.replace(b"\xff\xda", b"\xff\xff\xff\xda"), "more than 32 scans"),
        (PROGRESSIVE.replace(b"\xff\xc2", b"\xff\xca"), "arithmetic"),
        (PROGRESSIVE[:2] + b"\xff\xfe\0\2" * 5000 + PROGRESSIVE[2:], "too many parts"),
    ],
    ids=["repeated", "false end", "padded", "arithmetic", "segments"],
)
def test_a_jpeg_that_would_be_slow_is_refused_undecoded(read, jpeg, cause):
    with pytest.raises(UnusableImageError, match=cause):
        read(jpeg)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", ["progressive", "MPO", "alpha", "GIF", "BMP", "JPEG in TIFF", "BigTIFF", "tiled TIFF"])
def test_a_damaged_header_gives_a_picture_or_a_refusal(form):
    chance, whole, refusals = random.Random(form), FORMS[form].getvalue(), 0
    for _ in range(100):
        damaged = bytearray(whole)
        for _ in range(3):
            damaged[chance.randrange(-170, 170)] = chance.choice([0, 1, 2, 5, 12, 255])
        try:
            assert read_photo(io.BytesIO(damaged)).level(1).size
        except UnusableImageError:
            refusals += 1
    assert refusals
