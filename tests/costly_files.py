"""Small files that ask for much work."""

import io
import struct
import zipfile
import zlib

import PIL.Image

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def progressive(mode="RGB", size=(1920, 1920)):
    return saved(PIL.Image.new(mode, size), "JPEG", progressive=True)


def with_last_scan_repeated(jpeg, times):
    """Of the first picture in the file."""
    end = jpeg.index(b"\xff\xd9")
    return jpeg[:end] + jpeg[jpeg.rindex(b"\xff\xda", 0, end) : end] * times + jpeg[end:]


def png_chunk(kind, content=b""):
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


def clear_png(width, height, bits=8, before=b""):
    packer, row = zlib.compressobj(1), bytes(1 + width * bits // 2)
    pixels = b"".join(packer.compress(row) for _ in range(height)) + packer.flush()
    header = png_chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, bits, 6, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + before + png_chunk(b"IDAT", pixels) + png_chunk(b"IEND")


def tiff(side, compression, content, tags):
    """A grey picture whose content starts at byte 8. `tags` gives each tag's numbers."""
    tags = {256: [side], 257: [side], 258: [8], 259: [compression], 262: [1], **tags}
    body, entries = content, b""
    for tag, numbers in sorted(tags.items()):
        entries += struct.pack("<HHII", tag, 4, len(numbers), numbers[0] if len(numbers) == 1 else 8 + len(body))
        body += struct.pack(f"<{len(numbers)}I", *numbers)
    return b"II*\0" + struct.pack("<I", 8 + len(body)) + body + struct.pack("<H", len(tags)) + entries + bytes(4)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)
    return file.getvalue()


def stating_size(archive, size):
    """The ZIP, with a false size for its last entry."""
    place = archive.rindex(b"PK\x01\x02") + 24
    return archive[:place] + struct.pack("<I", size) + archive[place + 4 :]


def row(*cells, number=None):
    inner = "".join(f'<c t="inlineStr"><is><t>{cell}</t></is></c>' for cell in cells)
    return f'<row r="{number}">{inner}</row>' if number else f"<row>{inner}</row>"


def workbook_parts(rows, strings="", styles="", sheets=1, doctype=""):
    """All the sheets are one part, which comes last."""

    def links(**targets):
        each = (f'<Relationship Id="{kind}" Type="{LINKS}/{kind}" Target="{to}"/>' for kind, to in targets.items())
        return f"<Relationships>{''.join(each)}</Relationships>"

    listed = "".join(f'<sheet name="{n}" sheetId="{n + 1}" r:id="worksheet"/>' for n in range(sheets))
    return {
        "_rels/.rels": links(officeDocument="xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": links(worksheet="sheet.xml", sharedStrings="/xl/text.xml", styles="styles.xml"),
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{LINKS}"><sheets>{listed}</sheets></workbook>',
        "xl/styles.xml": f"<styleSheet {MAIN}>{styles}</styleSheet>",
        "xl/text.xml": f"<sst {MAIN}>{strings}</sst>",
        "xl/sheet.xml": f"{doctype}<worksheet {MAIN}><sheetData>{rows}</sheetData></worksheet>",
    }


def workbook(rows, **parts):
    return zipped(workbook_parts(rows, **parts))
