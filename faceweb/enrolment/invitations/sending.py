"""Making, emailing and revoking links. Making one never ends another."""

import secrets
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from faceweb.accounts.models import User, digest
from faceweb.enrolment.invitations.custody import as_holders
from faceweb.enrolment.invitations.progress import Progress, Stage, progress_of
from faceweb.enrolment.models import ChangedAddress, Invitation
from faceweb.galleries import policy
from faceweb.galleries.models import Gallery
from faceweb.people.models import Person
from faceweb.runtime import mail
from faceweb.runtime.models import Email

RECENT = timedelta(hours=1)  # A colleague's invitation this new may not be on the page that the user has open.


@dataclass
class Sent:
    emailed: int = 0
    links: dict[Person, str] = field(default_factory=dict)  # to be copied
    just_invited: int = 0
    not_allowed: int = 0


@transaction.atomic
def invite(people: QuerySet[Person], by: User, site: str, *, to_copy: bool = False, language: str = "") -> Sent:
    """Email whoever can be emailed, and give the others' links if `by` may see them. `site` is the site's address."""
    sent, to_email, to_show = Sent(), [], []
    for each in _locked_progress(people, by):
        if to_copy or not each.can_be_emailed:
            if each.may_see_link:
                to_show.append(each.person)
            else:
                sent.not_allowed += 1
        elif each.stage == Stage.SENDING or _colleague_just_invited(each, by):
            sent.just_invited += 1
        else:
            to_email.append(each)
    sent.emailed = _email_as_staff(to_email, by, site, language)
    sent.links = _links_to_copy(to_show, by, site)
    return sent


@transaction.atomic
def remind(people: QuerySet[Person], by: User, site: str) -> int:
    """Only a hash of the first link is kept, so a reminder has a link of its own."""
    return _email_as_staff([each for each in _locked_progress(people, by) if each.is_due_a_reminder], by, site)


@transaction.atomic
def revoke(people: QuerySet[Person], by: User) -> int:
    """Returns how many people's links ended. Of shared people's links, staff revoke only those that they made."""
    theirs = Q(person__in=policy.people_wholly_of(by)) | Q(by=by)
    links = Invitation.objects.filter(theirs, person__in=people)
    count = links.values("person").distinct().count()
    end(links)
    return count


def end(links: QuerySet[Invitation]) -> None:
    Email.objects.filter(pk__in=list(links.values_list("email", flat=True)), state=Email.State.QUEUED).delete()
    links.delete()


def email_links(
    holders: dict[Person, list[int]], by: User | None, site: str, reminded: Collection[int] = (), language: str = ""
) -> None:
    """One message for each person, whatever the number of their galleries. Without `language`, it is in their own."""
    galleries = gallery_names([person.pk for person in holders])
    invitations, emails = [], []
    for person, staff in holders.items():
        invitation, link = _new_link(person, by, site, staff)
        with translation.override(language or person.language):
            email = _compose(invitation, link, galleries[person.pk], is_reminder=person.pk in reminded)
        invitation.address, invitation.email = person.email, email
        invitations.append(invitation)
        emails.append(email)
    Email.objects.bulk_create(emails)
    Invitation.objects.bulk_create(invitations)
    if language:  # Until their browser says better, reminders follow the invitation.
        Person.objects.filter(pk__in=[person.pk for person in holders], last_language="").update(last_language=language)


def _compose(invitation: Invitation, link: str, galleries: list[str], *, is_reminder: bool) -> Email:
    """It has no Reply-To: an answer or an out-of-office note would quote the link to staff."""
    person = invitation.person
    if len(galleries) == 1:
        subject = _("Reminder: Attendance at %(gallery)s") if is_reminder else _("Attendance at %(gallery)s")
        subject %= {"gallery": galleries[0]}
    else:
        subject = _("Reminder: Attendance by face") if is_reminder else _("Attendance by face")
    context = {"invitation": invitation, "galleries": galleries, "link": link, "is_reminder": is_reminder}
    return mail.compose(person.email, subject, render_to_string("enrolment/invitation.txt", context), about=person.uuid)


def gallery_names(people: Collection[int]) -> defaultdict[int, list[str]]:
    names = defaultdict(list)
    current = policy.current_memberships(Gallery.objects.filter(archived=None)).filter(person__in=people)
    for person, name in dict.fromkeys(current.order_by("gallery__sort_name").values_list("person", "gallery__name")):
        names[person].append(name)
    return names


def _locked_progress(people: QuerySet[Person], by: User) -> list[Progress]:
    """Two colleagues who invite a shared student at once take turns, so the second sees what the first did."""
    managed = policy.people_managed_by(by).filter(pk__in=people.values("pk"))
    list(managed.select_for_update().order_by("pk").values_list("pk"))
    return progress_of(managed, by)


def _colleague_just_invited(progress: Progress, by: User) -> bool:
    latest = progress.latest
    if latest is None or progress.stage != Stage.INVITED or not latest.address:
        return False
    return latest.by_id != by.pk and timezone.now() - latest.created < RECENT


def _email_as_staff(chosen: list[Progress], by: User, site: str, language: str = "") -> int:
    """Whoever sends to an address that is in doubt answers for it from then on."""
    holders = {each.person: as_holders(by) if each.address_in_doubt else each.address_readers for each in chosen}
    confirmed = [each.person for each in chosen if each.address_in_doubt]
    ChangedAddress.objects.filter(person__in=confirmed).update(staff=as_holders(by))
    reminded = {each.person.pk for each in chosen if each.stage in (Stage.INVITED, Stage.EXPIRED)}
    email_links(holders, by, site, reminded, language)
    return len(chosen)


def _links_to_copy(people: list[Person], by: User, site: str) -> dict[Person, str]:
    made = {person: _new_link(person, by, site, as_holders(by)) for person in people}
    Invitation.objects.bulk_create(invitation for invitation, _link in made.values())
    return {person: link for person, (_invitation, link) in made.items()}


def _new_link(person: Person, by: User | None, site: str, holders: list[int]) -> tuple[Invitation, str]:
    token, expires = secrets.token_urlsafe(24), timezone.now() + Invitation.LIFETIME
    invitation = Invitation(person=person, digest=digest(token), expires=expires, by=by, holders=holders)
    return invitation, site.rstrip("/") + reverse("invitation", args=[token])
