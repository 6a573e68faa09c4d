"""Enrolling the folders of a ZIP, or of `import_photos`, once it is settled whose they are."""

from collections import defaultdict

from django.db import transaction
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.core.errors import RefusedError
from faceweb.enrolment.folders import Placement
from faceweb.enrolment.photos import Shot, add_shots
from faceweb.galleries import memberships
from faceweb.galleries.models import Gallery
from faceweb.people.models import Consent, ConsentState, Person


def check_open(gallery: Gallery) -> None:
    if gallery.archived:
        raise RefusedError(_("%(gallery)s is archived, so nothing can be imported into it.") % {"gallery": gallery})


@transaction.atomic
def import_folders(gallery: Gallery, placements: list[Placement], wording: str, by: User | None) -> int:
    """Create people, make them members and record their consent as needed. Returns the photos added."""
    check_open(gallery)
    shots: defaultdict[Person, list[Shot]] = defaultdict(list)
    for placement in placements:
        if placement.owner and (placement.new or placement.known):
            person = placement.owner.person
            if person.pk is None:
                memberships.add_new(gallery, person, by)
            shots[person] += [file.shot() for file in placement.new]
    people = Person.objects.filter(pk__in=[person.pk for person in shots])
    if newcomers := list(people.exclude(pk__in=gallery.roster()).values_list("pk", flat=True)):
        memberships.join(gallery, newcomers, by)
    for person in people.filter(consent=ConsentState.NOT_ASKED).order_by("pk").select_for_update():
        person.record_consent(ConsentState.GIVEN, wording, by, Consent.How.IMPORT)
    return len(add_shots(shots))
