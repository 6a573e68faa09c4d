import segno
import zxingcpp

from recognition.arrays import Image


def qr_picture(text: str) -> str:
    """An address for an `img`. It is black on white in both colour schemes, as scanners expect."""
    return segno.make_qr(text, error="m").png_data_uri(light="#fff")


def read_qr(picture: Image) -> str:
    """Empty if the picture shows none. OpenCV's own readers miss many clean codes."""
    found = zxingcpp.read_barcode(picture, zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode))
    return str(found.text) if found else ""
