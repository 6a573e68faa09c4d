"""A ZIP of photos: unpacked into a draft, and cut into portraits by the worker."""

import io
import logging
import zipfile
from pathlib import PurePosixPath
from typing import IO

from django.conf import settings
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from faceweb.accounts.models import User
from faceweb.celery import app, send_after_commit
from faceweb.core import zips
from faceweb.core.errors import RefusedError
from faceweb.core.languages import grouped
from faceweb.enrolment.archive_layout import owners_of
from faceweb.enrolment.folder_import import check_open
from faceweb.enrolment.members import Directory
from faceweb.enrolment.models import Draft, DraftFace, DraftPhoto
from faceweb.enrolment.photos import shoot
from faceweb.galleries.models import Gallery
from faceweb.recognisers.comparing import Comparer
from faceweb.runtime import free_space
from recognition.images import UnusableImageError, check_size, is_clutter

MAX_FILES = 10_000
MAX_GROWTH = 4  # times the upload limit, when unpacked
MAX_PATH_LENGTH = 1000
ENCRYPTED_FLAG = 1  # in a ZIP entry's flags
FILES_PER_TASK = 100  # so that trainings get their turn
# These are stored in English, and translated when the preview shows them.
BADLY_NAMED = gettext_noop(
    "Its name is in an old encoding, and cannot be read. Name it by id or in plain letters, and zip it again."
)
DAMAGED = gettext_noop("It is damaged, or packed in a way that cannot be read.")
UNREADABLE = gettext_noop("It could not be read.")

logger = logging.getLogger(__name__)


def unpack(gallery: Gallery, file: IO[bytes], by: User) -> Draft:
    check_open(gallery)
    try:
        archive = zips.open_zip(file)
    except zips.DamagedZipError:
        raise RefusedError(_("The file is damaged, or it is not a ZIP.")) from None
    entries = _files_in(archive)
    owners = owners_of(list(entries), Directory(gallery, by))
    draft = gallery.drafts.create(by=by, is_roster=False)
    try:
        for path, entry in entries.items():
            label, may_be_new = _legible(owners[path].label), owners[path].may_be_new
            photo = DraftPhoto(draft=draft, path=_legible(str(path)), owner=label, may_be_new=may_be_new)
            try:
                if "\N{REPLACEMENT CHARACTER}" in label:
                    raise UnusableImageError(BADLY_NAMED)
                check_size(entry.file_size)
                photo.data = b"".join(zips.chunks(archive, entry))
            except UnusableImageError as error:
                photo.ready, photo.problem = True, str(error)
            except zips.DamagedZipError:
                photo.ready, photo.problem = True, DAMAGED
            photo.save()
    except Exception:  # such as a full disk; half of a ZIP must not pass for the whole
        discard(draft)
        raise
    send_after_commit(cut_portraits, draft.pk)
    return draft


def _legible(name: str) -> str:
    """Bytes that are not UTF-8 come as surrogates, which no database stores."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def discard(draft: Draft) -> None:
    draft.delete()
    transaction.on_commit(free_space.release)


def _files_in(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    if any(len(entry.filename) > MAX_PATH_LENGTH for entry in archive.infolist()):
        raise RefusedError(
            _("A path in the ZIP is longer than %(limit)s characters.") % {"limit": grouped(MAX_PATH_LENGTH)}
        )
    named = {entry.filename.replace("\\", "/").lstrip("/"): entry for entry in archive.infolist()}
    entries = {
        PurePosixPath(name): each
        for name, each in named.items()
        if name[-1:] not in "/" and not is_clutter(str(PurePosixPath(name)))
    }
    if not entries:
        raise RefusedError(_("The ZIP has no files in it."))
    if len(entries) > MAX_FILES:
        raise RefusedError(
            _("The ZIP has more than %(limit)s files. Send it in smaller parts.") % {"limit": grouped(MAX_FILES)}
        )
    if sum(entry.file_size for entry in entries.values()) > (limit := MAX_GROWTH * settings.MAX_UPLOAD_BYTES):
        raise RefusedError(
            _("The ZIP unpacks to more than %(limit)s MB. Send it in smaller parts.") % {"limit": limit // 2**20}
        )
    if any(entry.flag_bits & ENCRYPTED_FLAG for entry in entries.values()):
        raise RefusedError(_("The ZIP has a password. Save it without one."))
    return entries


@app.task
def cut_portraits(draft: int) -> None:
    waiting = DraftPhoto.objects.filter(draft=draft, ready=False)
    for pk in list(waiting.order_by("pk").values_list("pk", flat=True)[:FILES_PER_TASK]):
        if photo := waiting.filter(pk=pk).select_related("draft__gallery").first():
            try:
                shot = shoot(io.BytesIO(photo.data))
                described = Comparer.of(photo.draft.gallery).describe(shot.portrait)
            except UnusableImageError as error:
                waiting.filter(pk=pk).update(ready=True, data=b"", problem=str(error))
            except Exception:  # One file must not hold up this import, and all after it, for good.
                logger.exception("A file of draft %s could not be read.", draft)
                waiting.filter(pk=pk).update(ready=True, data=b"", problem=UNREADABLE)
            else:
                jpeg, box = shot.portrait.jpeg, shot.portrait.box.rounded()
                with transaction.atomic():
                    if waiting.filter(pk=pk).update(ready=True, data=jpeg, box=box, source=shot.source):
                        DraftFace.objects.create(photo=photo, **vars(described))
    if waiting.exists():
        send_after_commit(cut_portraits, draft)
    else:
        free_space.release()
