"""Reading a list of staff: on each line an address, perhaps a role, and galleries."""

import csv
from dataclasses import replace

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.accounts.forms import MAX_EMAIL_LENGTH
from faceweb.core.errors import RefusedError
from faceweb.core.names import loosely
from faceweb.galleries.models import Gallery
from faceweb.staff.invitations import Invitee
from faceweb.staff.models import StaffRole

MAX_LINES = 500
NEEDS_GALLERY = gettext_lazy("An assistant needs at least one gallery.")


def read(text: str, usual_role: StaffRole) -> list[Invitee]:
    """Raises a ValidationError that names each wrong line. Lines with the same address add up."""
    lines = {number: line for number, line in enumerate(text.splitlines(), 1) if line.strip(" \t,")}
    if not 0 < len(lines) <= MAX_LINES:
        raise ValidationError(_("Give between 1 and %(limit)s lines.") % {"limit": MAX_LINES})
    galleries = list(Gallery.objects.all())
    names = {loosely(each.name): each for each in galleries} | {each.name: each for each in galleries}
    invitees: dict[str, Invitee] = {}
    problems = []
    for number, line in lines.items():
        try:
            invitee = _invitee(line, usual_role, names)
            earlier = invitees.get(invitee.email, invitee)
            if earlier.role != invitee.role:
                raise RefusedError(_("An earlier line gives this address another role."))
            invitees[invitee.email] = replace(invitee, galleries=invitee.galleries | earlier.galleries)
        except RefusedError as refusal:
            problems.append(_("Line %(number)s: %(refusal)s") % {"number": number, "refusal": refusal})
    if problems:
        raise ValidationError(problems)
    return list(invitees.values())


def _invitee(line: str, role: StaffRole, names: dict[str, Gallery]) -> Invitee:
    delimiter = "\t" if "\t" in line else ","  # Cells that are pasted from a spreadsheet have tabs between them.
    first, *others = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    email, cells = _email(first), [cell.strip() for cell in others if cell.strip()]
    if cells and loosely(cells[0]) in StaffRole.values and loosely(cells[0]) not in names:
        role = StaffRole(loosely(cells.pop(0)))
    if role == StaffRole.ASSISTANT and not cells:
        raise RefusedError(str(NEEDS_GALLERY))
    return Invitee(email, role, frozenset(_gallery(cell, names) for cell in cells))


def _email(cell: str) -> str:
    try:
        return str(forms.EmailField(max_length=MAX_EMAIL_LENGTH).clean(cell)).lower()
    except ValidationError:
        raise RefusedError(_("It must begin with an email address, not “%(cell)s”.") % {"cell": cell}) from None


def _gallery(name: str, names: dict[str, Gallery]) -> Gallery:
    gallery = names.get(name) or names.get(loosely(name))
    if gallery is None:
        raise RefusedError(_("There is no gallery called “%(name)s”.") % {"name": name})
    if gallery.archived:
        raise RefusedError(_("“%(gallery)s” is archived.") % {"gallery": gallery})
    return gallery
