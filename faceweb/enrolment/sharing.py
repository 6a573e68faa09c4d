"""People whom a class list takes from other staff's galleries: at once, or when an administrator approves."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from django.conf import settings
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import translation
from django.utils.translation import gettext as _

from faceweb.accounts.models import AuditEntry, User, audit
from faceweb.core.errors import RefusedError
from faceweb.enrolment import roster_groups
from faceweb.enrolment.models import SharingRequest
from faceweb.galleries import memberships
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.runtime import mail

MAX_PEOPLE_PER_ENTRY = 15  # so that their numbers fit in the audit log


def share(gallery: Gallery, people: Collection[Person], by: User | None) -> None:
    """The caller has checked that `by` may."""
    numbers = sorted(person.pk for person in people)
    if numbers:
        memberships.join(gallery, numbers, None)
    for start in range(0, len(numbers), MAX_PEOPLE_PER_ENTRY):
        listed = ", ".join(map(str, numbers[start : start + MAX_PEOPLE_PER_ENTRY]))
        audit(by, AuditEntry.Action.SHARING, f"Gallery {gallery.pk} took in people of other galleries: {listed}.")


def ask(gallery: Gallery, groups: Mapping[Person, list[str]], by: User) -> None:
    SharingRequest.objects.bulk_create(
        [SharingRequest(by=by, gallery=gallery, person=person, groups=names) for person, names in groups.items()],
        update_conflicts=True,
        unique_fields=["gallery", "person"],
        update_fields=["by", "groups"],
    )


@transaction.atomic
def decide(asker: User, last_seen: int, by: User, *, approve: bool) -> int:
    """Decide what they asked for, up to the request `last_seen`: later ones were not on the administrator's page.

    Returns the number of people that it was for.
    """
    asked = asker.sharing_requests.waiting().filter(pk__lte=last_seen)
    requests = list(asked.select_for_update(of=["self"]).select_related("gallery", "person"))
    if not requests:
        raise RefusedError(_("That request has been decided already."))
    by_gallery: defaultdict[Gallery, dict[Person, list[str]]] = defaultdict(dict)
    for request in requests:
        by_gallery[request.gallery][request.person] = request.groups
    for gallery, groups in by_gallery.items() if approve else ():
        share(gallery, set(groups) - set(gallery.roster()), by)
        roster_groups.add(gallery, groups, by)
    asked.delete()
    count, outcome = len({request.person for request in requests}), "approved" if approve else "declined"
    people = "1 person" if count == 1 else f"{count} people"
    audit(by, AuditEntry.Action.SHARING, f"The request of account {asker.pk} for {people} was {outcome}.")
    if settings.SENDS_EMAIL and asker.email:
        _tell(asker, count, by_gallery, approved=approve)
    return count


def _tell(asker: User, count: int, galleries: Collection[Gallery], *, approved: bool) -> None:
    context = {"count": count, "galleries": ", ".join(gallery.name for gallery in galleries), "approved": approved}
    with translation.override(asker.language):
        if approved:
            subject = _("Your request for shared students was approved")
        else:
            subject = _("Your request for shared students was declined")
        mail.compose(asker.email, subject, render_to_string("enrolment/sharing_decided.txt", context)).save()


@transaction.atomic
def let_draw_on_site(user: User, allowed: bool, by: User) -> None:
    if user.draws_on_site != allowed:
        user.draws_on_site = allowed
        user.save(update_fields=["draws_on_site"])
        may = "may now" if allowed else "may no longer"
        audit(by, AuditEntry.Action.SHARING, f"Account {user.pk} {may} add any of the site's people without asking.")
