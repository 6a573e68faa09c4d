"""Why a picture or a method cannot be used: a code for programs, and an English sentence for whoever has no other."""

from enum import Enum


def gettext_noop(sentence: str) -> str:
    """It only marks a sentence for the site's catalogues, as Django's function of this name does."""
    return sentence


class Cause(Enum):
    EMPTY = gettext_noop("The file is empty.")
    FILE_TOO_LARGE = gettext_noop("The file is larger than %(megabytes)s MB. Save a smaller copy.")
    CANNOT_OPEN = gettext_noop("The file cannot be opened: %(reason)s.")
    NOT_A_PICTURE = gettext_noop("This is not a picture, or it is damaged. Use JPEG, PNG, WebP or HEIC.")
    DAMAGED = gettext_noop("The picture is damaged or cut short (%(reason)s).")
    TOO_MANY_PARTS = gettext_noop("The file is made of too many parts. Save it again as an ordinary JPEG or PNG.")
    UNUSUAL_JPEG = gettext_noop("The JPEG is lossless or arithmetic-coded. Save it as an ordinary JPEG.")
    TOO_MANY_SCANS = gettext_noop("The JPEG has more than %(limit)s scans. Save it as an ordinary JPEG.")
    TOO_FEW_PIXELS = gettext_noop("The picture is only %(width)s by %(height)s pixels.")
    TOO_MANY_PIXELS = gettext_noop("The picture has more than %(limit)s megapixels. Scale it down.")
    TOO_MANY_PIXELS_FOR_FORMAT = gettext_noop(
        "The picture has more than %(limit)s megapixels. Scale it down, or save it as an ordinary JPEG."
    )
    OUT_OF_MEMORY = gettext_noop("There is not enough memory for a picture this large. Scale it down.")

    FRAME_TOO_LARGE = gettext_noop("The frame is larger than %(megabytes)s MB. Lower its quality.")
    FRAME_NOT_JPEG = gettext_noop("The frame is not a JPEG.")
    FRAME_SIDES = gettext_noop(
        "The frame is %(width)s by %(height)s pixels; each side must be from %(min)s to %(max)s."
    )
    FRAME_DAMAGED = gettext_noop("The frame is damaged or cut short (%(reason)s).")
    VIDEO_NAME = gettext_noop("The video's name is not in UTF-8. Rename it.")
    VIDEO_UNREADABLE = gettext_noop("The video is missing, damaged or in a format that cannot be read.")

    NO_FACE = gettext_noop("No face was found.")
    SEVERAL_FACES = gettext_noop("There is more than one face, and it is unclear which is meant. Crop the photo.")
    FACE_SMALL = gettext_noop("The face is too small.")
    FACE_CUT_OFF = gettext_noop("The face is partly outside the picture.")
    FACE_TURNED = gettext_noop("The face is turned too far from the camera.")
    FACE_DARK = gettext_noop("The face is too dark.")
    FACE_BLURRED = gettext_noop("The face is blurred.")

    WEIGHTS_MISSING = gettext_noop("The method sface needs its weights, and %(file)s is missing.")
    WEIGHTS_WRONG = gettext_noop("The method sface needs its weights, and %(file)s is not the expected file.")
    DOWNLOAD_FAILED = gettext_noop("%(file)s could not be downloaded: %(reason)s.")
    DOWNLOAD_WRONG = gettext_noop("%(file)s was downloaded, but has the wrong checksum.")


class ExplainedError(Exception):
    """Its message is English. `cause` and `values` let a program say the same in its own words.

    One that is raised with a ready sentence has no `cause`.
    """

    def __init__(self, cause: Cause | str, **values: object) -> None:
        super().__init__(cause.value % values if isinstance(cause, Cause) else cause)
        self.cause = cause if isinstance(cause, Cause) else None
        self.values = values
