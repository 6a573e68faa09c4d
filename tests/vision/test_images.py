import io
import struct
import zlib

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pytest

from recognition import images, methods
from recognition.images import Frame, UnusableImageError, read_photo, to_jpeg
from tests import faces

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
FORMS = {
    **{kind: saved(RGB, kind) for kind in ("JPEG", "PNG", "WEBP", "HEIF", "BMP", "TIFF")},
    **{f"rotated {kind}": lying_on_its_side(kind) for kind in ("JPEG", "PNG", "WEBP", "HEIF", "TIFF")},
    "progressive": saved(RGB, "JPEG", progressive=True),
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
        (bytes(images.MAX_PHOTO_BYTES + 1), "larger than 64 MB"),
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
