"""Input past a limit is refused by a process that has too little memory and time to take it in."""

import bz2
import json
import struct
import subprocess
import sys
import zipfile
import zlib

import PIL.Image
import pytest

from tests import costly_files as costly
from tests import faces
from tests.served import Site

pytestmark = pytest.mark.slow

CAPPED = """
import resource
resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from faceweb.cli import main
main()
"""
UNPACK = """
from faceweb.enrolment import archive
archive.unpack(Gallery.objects.get(), open("{}", "rb"), None)
"""


def bomb(path, name, megabytes):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive, archive.open(name, "w") as entry:
        for _ in range(megabytes):
            entry.write(bytes(2**20))
    return path


def test_oversized_photos_rosters_and_zips(tmp_path, template):
    (tmp_path / "roster.csv").write_text("id,name\n1,Ada\n")
    (tmp_path / "rows.csv").write_text("id,name\n" + "1,a\n" * 2_500_000)
    PIL.Image.new("1", (14_000, 14_000)).save(tmp_path / "pixels.png")
    with (tmp_path / "huge").open("wb") as sparse:
        sparse.truncate(8 * 2**30)
    data = template.data_folder(tmp_path / "data")
    site = Site(data, [sys.executable, "-c", CAPPED], DATABASE_URL="", FACEWEB_MAX_UPLOAD_MB="100")
    gallery = ("--gallery", "Physics")
    site.run("import_people", tmp_path / "roster.csv", *gallery)
    zipped = bomb(tmp_path / "sheet.xlsx", "xl/sharedStrings.xml", 500)
    for words, cause in (
        (["identify", *gallery, tmp_path / "pixels.png"], "more than 120 megapixels"),
        (["identify", *gallery, tmp_path / "huge"], "larger than 64 MB"),
        (["import_people", tmp_path / "huge", *gallery], "larger than 10 MB"),
        (["import_people", tmp_path / "rows.csv", *gallery], "more than 20,000 rows"),
        (["import_people", zipped, *gallery], "unpacks to more than 100 MB"),
        (["shell", "-c", UNPACK.format(zipped)], "unpacks to more than 400 MB"),
    ):
        done = site.attempt(*words)
        assert (done.returncode, cause in done.stdout + done.stderr) == (1, True), done.stderr


def capped(megabytes, script, folder, files):
    """Run a script on the files, and return what it prints of each."""
    for name, content in files.items():
        (folder / name).write_bytes(content)
    limits = CAPPED.replace("400", str(megabytes)).partition("from faceweb")[0]
    program = f"{limits}import io, json, sys\nfrom pathlib import Path\npaths = list(map(Path, sys.argv[1:]))\n{script}"
    done = subprocess.run(
        [sys.executable, "-c", program, *files], cwd=folder, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return dict(zip(files, map(json.loads, done.stdout.splitlines()), strict=True))


def assert_outcomes(script, folder, cases):
    printed = capped(400, script, folder, {name: content for name, (content, _) in cases.items()})
    assert {name: printed[name] for name, (_, words) in cases.items() if words not in printed[name]} == {}


READ_PHOTOS = """
from recognition.images import UnusableImageError, read_photo
for path in paths:
    try:
        print(json.dumps(f"read {read_photo(path).level().shape}"))
    except UnusableImageError as error:
        print(json.dumps(str(error)))
"""


def claiming(kind, mode, side):
    """A small picture whose header states another size."""
    data = costly.saved(PIL.Image.new(mode, (64, 64)), kind, lossless=kind == "WEBP")
    if kind == "WEBP":
        return data[:21] + struct.pack("<I", (side - 1) * (2**14 + 1)) + data[25:]
    layout = {"JPEG": ">HH", "GIF": "<HH", "HEIF": ">II", "AVIF": ">II"}[kind]
    return data.replace(struct.pack(layout, 64, 64), struct.pack(layout, side, side))


def test_small_photos_that_would_cost_much(tmp_path):
    def repeated(jpeg):
        return costly.with_last_scan_repeated(jpeg, 3000)

    blank = PIL.Image.new("RGB", (1920, 1920))
    mpo = costly.saved(blank, "MPO", progressive=True, save_all=True, append_images=[blank])
    grey, packed = repeated(costly.progressive("L")), zlib.compress(bytes(2**20))
    run_length = b"BM" + struct.pack("<IIIIiiHHI", 0, 0, 62, 40, 7000, 7000, 1, 8, 1) + struct.pack("<12xII", 2, 0)
    exif = b"II*\0\x08\0\0\0\x01\0" + struct.pack("<HHII", 0x0112, 5, 3_000_000, 26) + bytes(24_000_004)
    cases = {
        "scans": (repeated(costly.progressive()), "32 scans"),
        "scans in CMYK": (repeated(costly.progressive("CMYK")), "32 scans"),
        "scans in MPO": (repeated(mpo), "32 scans"),
        "scans in TIFF": (costly.tiff(1920, 7, grey, {273: [8], 279: [len(grey)]}), "32 scans"),
        "clear PNG": (costly.clear_png(10_900, 10_900), "55 megapixels"),
        "CMYK": (claiming("JPEG", "CMYK", 10_900), "55 megapixels"),
        "clear HEIC": (claiming("HEIF", "RGBA", 10_900), "55 megapixels"),
        "AVIF": (claiming("AVIF", "RGB", 10_900), "55 megapixels"),
        "GIF": (claiming("GIF", "P", 10_900), "55 megapixels"),
        "TIFF": (costly.tiff(10_900, 8, packed, {273: [8], 279: [len(packed)]}), "55 megapixels"),
        "huge tile": (costly.tiff(64, 8, packed, {322: [32768], 323: [32768], 324: [8], 325: [9]}), "megapixels"),
        "many strips": (costly.tiff(64, 1, bytes(64), {273: [8] * 3_000_000, 278: [1]}), "too many parts"),
        "strips twice": (costly.tiff(2000, 1, bytes(2_000_000), {273: [8] * 90_000, 278: [1000]}), "too many parts"),
        "chunks": (costly.clear_png(64, 64, before=costly.png_chunk(b"prVt") * 5_000_000), "too many parts"),
        "EXIF": (costly.clear_png(64, 64, before=costly.png_chunk(b"eXIf", exif)), "too many parts"),
        "run-length BMP": (run_length + bytes(8) + b"\1\0\0\0" * 7000, "4 megapixels"),
        "16 bits": (costly.clear_png(5000, 5000, bits=16), "read (5000, 5000, 3)"),
        "past the cap": (costly.clear_png(7400, 7400), "not enough memory"),
    }
    assert_outcomes(READ_PHOTOS, tmp_path, cases)
    # libwebp reserves its canvas on opening, which a cap counts although it is never touched.
    assert "55 megapixels" in capped(1400, READ_PHOTOS, tmp_path, {"WebP": claiming("WEBP", "RGB", 10_900)})["WebP"]


FIND_AT_ONCE = """
from concurrent.futures import ThreadPoolExecutor
from recognition import methods
from recognition.images import read_photo
finder = methods.best_finder()
with ThreadPoolExecutor(len(paths)) as pool:
    for count in pool.map(lambda path: len(finder.find(read_photo(path))), paths):
        print(count)
"""


def test_several_108_megapixel_photos_at_once_take_turns(tmp_path):
    """Each takes 450 MB while it is decoded."""
    scene = PIL.Image.fromarray(faces.scene(faces.astronaut())[..., ::-1])
    jpeg = costly.saved(scene.resize((12_000, 9000), PIL.Image.Resampling.NEAREST), "JPEG", progressive=True)
    assert list(capped(900, FIND_AT_ONCE, tmp_path, dict.fromkeys("abcd", jpeg)).values()) == [1] * 4


READ_ROSTERS = """
from django.conf import settings
settings.configure(USE_I18N=False)
from faceweb.core.errors import RefusedError
from faceweb.enrolment.roster_file import read_roster
for path in paths:
    try:
        print(json.dumps(f"lines {[row.line for row in read_roster(path.open('rb'))]}"))
    except RefusedError as error:
        print(json.dumps(str(error)))
"""


def test_small_rosters_that_would_cost_much(tmp_path):
    header, ada = costly.row("id", "name"), costly.row("1", "Ada")
    shared = '<row><c t="s"><v>0</v></c><c t="s"><v>0</v></c></row>'
    entities = '<!DOCTYPE worksheet [<!ENTITY a "' + "a" * 1000 + '">]>'
    cases = {
        "shared": (costly.workbook(header + shared * 19_000, strings=f"<si><t>{'a ' * 16_000}</t></si>"), "characters"),
        "wide": (costly.workbook(header + '<row><c r="XFD1"><v>1</v></c></row>' * 19_000 + ada), "lines [19002]"),
        "one row": (costly.workbook(header + ada.replace("</row>", "<c/>" * 5_100_000 + "</row>")), "too large"),
        "far row": (costly.workbook(header + costly.row("1", "Ada", number=2 * 10**9)), "lines [2000000000]"),
        "formatted": (costly.workbook(header + '<row s="1" customFormat="1"/>' * 10**6 + ada), "lines [1000002]"),
        "sheets": (costly.workbook(header + ada, sheets=5000), "more than 200 sheets"),
        "one part": (costly.workbook("<row/>" * 100_000, sheets=200), "damaged"),
        "styles": (costly.workbook(header + ada, styles=f"<cellXfs>{'<xf/>' * 3_000_000}</cellXfs>"), "too large"),
        "deep": (costly.workbook("<a>" * 10_000_000), "too large"),
        "names": (costly.workbook("".join(f"<a{n}/>" for n in range(200_000))), "too large"),
        "long tag": (costly.workbook(f'<row r="{"1" * 30_000_000}"/>'), "too large"),
        "entities": (costly.workbook(header + costly.row("1", "&a;" * 500_000), doctype=entities), "damaged"),
        "wide CSV": (b"id,name\n" + b"ab," * 3_400_000, "more than 16,384 cells"),
        "accents": (("id,name\n" + ("1,a" + "\u0301\u0323" * 60_000 + "\n") * 40).encode(), "1,000 characters"),
    }
    assert_outcomes(READ_ROSTERS, tmp_path, cases)


UNPACK_EACH = """
from faceweb.enrolment import archive
from faceweb.enrolment.roster_file import read_roster
from faceweb.core.errors import RefusedError
gallery, user = Gallery.objects.create(name="Physics"), User.objects.create(username="staff")
for method in ("deflate", "bzip2", "lzma"):
    print(archive.unpack(gallery, open(f"{method}.zip", "rb"), user).photos.get().problem)
    try:
        read_roster(open(f"{method}.xlsx", "rb"))
    except RefusedError as error:
        print(error)
"""


def packed_as(method, stream, files):
    """A ZIP whose last entry is this stream, and claims to unpack to 1,000 bytes."""
    archive = costly.stating_size(costly.zipped(files | {list(files)[-1]: stream}, zipfile.ZIP_STORED), 1000)
    place = archive.rindex(b"PK\x01\x02") + 10
    return archive[:place] + struct.pack("<H", method) + archive[place + 2 :]


def test_entries_that_lie_about_their_size(tmp_path, template):
    packer = zlib.compressobj(wbits=-15)
    megabyte = packer.compress(bytes(2**20)) + packer.flush(zlib.Z_FULL_FLUSH)
    slow_packer = bz2.BZ2Compressor()
    bzip2 = b"".join(slow_packer.compress(bytes(2**20)) for _ in range(420)) + slow_packer.flush()
    # The LZMA stream asks for a dictionary of 4 GB.
    lzma = costly.zipped({"a": bytes(2**20)}, zipfile.ZIP_LZMA)[31:].partition(b"PK\x01\x02")[0]
    streams = {
        "deflate": (zipfile.ZIP_DEFLATED, megabyte * 1000),
        "bzip2": (zipfile.ZIP_BZIP2, bzip2),
        "lzma": (zipfile.ZIP_LZMA, lzma[:5] + b"\xff" * 4 + lzma[9:]),
    }
    for name, (method, stream) in streams.items():
        (tmp_path / f"{name}.zip").write_bytes(packed_as(method, stream, {"1.jpg": b""}))
        (tmp_path / f"{name}.xlsx").write_bytes(packed_as(method, stream, costly.workbook_parts("")))
    site = Site(template.data_folder(tmp_path / "data"), [sys.executable, "-c", CAPPED], DATABASE_URL="")
    site.directory = tmp_path
    assert site.run("shell", "-v", "0", "-c", UNPACK_EACH).count("is damaged") == 6


EXPORT = """
from faceweb.core.spreadsheets import to_xlsx
Path("marks.xlsx").write_bytes(to_xlsx([number or "mark"] for number in range(1_048_578)))
"""


def test_an_export_goes_on_past_excels_last_row(tmp_path):
    capped(150, EXPORT, tmp_path, {})
    with zipfile.ZipFile(tmp_path / "marks.xlsx") as book:
        first, second = (book.read(f"xl/worksheets/sheet{number}.xml").decode() for number in (1, 2))
    assert (first.count("<row "), second.count("<row ")) == (1_048_576, 3)
    assert '<c r="A1048576"><v>1048575</v>' in first[-500:]
    assert all(cell in second for cell in ("<t>mark</t>", '"A2"><v>1048576</v>', '"A3"><v>1048577</v>'))
