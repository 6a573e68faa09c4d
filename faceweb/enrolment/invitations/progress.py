"""How far each person's invitation has come, and what the viewer may do about it."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.db.models import Max, QuerySet
from django.utils import timezone
from django.utils.translation import pgettext_lazy

from faceweb.accounts.models import User
from faceweb.enrolment.invitations.custody import Custody
from faceweb.enrolment.models import Invitation
from faceweb.galleries import policy
from faceweb.people.models import REFUSALS, Consent, ConsentState, Person
from faceweb.runtime import mail
from faceweb.runtime.models import Email

MIN_REMINDER_GAP = timedelta(days=1)


class Stage(models.TextChoices):
    NOT_ASKED = "not-asked", pgettext_lazy("invitation", "Not asked")
    SENDING = "sending", pgettext_lazy("invitation", "Sending")
    INVITED = "invited", pgettext_lazy("invitation", "Invited")
    FAILED = "failed", pgettext_lazy("invitation", "Failed")
    EXPIRED = "expired", pgettext_lazy("invitation", "Expired")
    ANSWERED = "answered", pgettext_lazy("invitation", "Answered")


@dataclass(frozen=True)
class Progress:
    person: Person
    stage: Stage
    problem: str
    latest: Invitation | None
    may_see_link: bool
    address_readers: list[int]
    address_in_doubt: bool  # Staff who must not have the link may have chosen where it would go.

    @property
    def can_be_emailed(self) -> bool:
        return bool(settings.SENDS_EMAIL and self.person.email) and (self.may_see_link or not self.address_in_doubt)

    @property
    def can_be_invited(self) -> bool:
        return self.can_be_emailed or self.may_see_link

    @property
    def is_suggested(self) -> bool:
        return self.stage == Stage.NOT_ASKED and self.can_be_invited and not self.address_in_doubt

    @property
    def is_due_a_reminder(self) -> bool:
        if self.stage not in (Stage.INVITED, Stage.EXPIRED) or self.person.consent in REFUSALS:
            return False
        is_recent = self.latest is not None and timezone.now() - self.latest.created < MIN_REMINDER_GAP
        return self.can_be_emailed and not self.address_in_doubt and not is_recent


def progress_of(people: QuerySet[Person], viewer: User) -> list[Progress]:
    ids, custody = people.values("pk"), Custody(people)
    wholly_theirs = set(policy.people_wholly_of(viewer).filter(pk__in=ids).values_list("pk", flat=True))
    answers = Consent.objects.filter(person__in=ids).order_by().values_list("person").annotate(Max("at"))
    answered_at: dict[int, datetime] = dict(answers)
    links = defaultdict(list)
    for invitation in Invitation.objects.filter(person__in=ids).select_related("email").order_by("-pk"):
        links[invitation.person_id].append(invitation)
    found = []
    for person in people.select_related("user"):
        latest = next(iter(links[person.pk]), None)
        stage, problem = _stage(person, latest, answered_at.get(person.pk), custody)
        readers = custody.readers_of_address(person)
        in_doubt = bool(settings.SENDS_EMAIL and person.email) and not custody.is_safe_with(readers, person)
        found.append(Progress(person, stage, problem, latest, person.pk in wholly_theirs, readers, in_doubt))
    return found


def _stage(person: Person, latest: Invitation | None, answered: datetime | None, custody: Custody) -> tuple[Stage, str]:
    if latest is None:
        return Stage.NOT_ASKED if person.consent == ConsentState.NOT_ASKED else Stage.ANSWERED, ""
    if answered and answered >= latest.created:
        return Stage.ANSWERED, ""
    if latest.email and latest.email.state == Email.State.FAILED:
        return Stage.FAILED, mail.problem_in_words(latest.email.problem)
    if latest.expires <= timezone.now():
        return Stage.EXPIRED, ""
    if pause := custody.why_paused(latest, person):
        return Stage.FAILED, str(pause.label)
    if latest.email and latest.email.state in (Email.State.QUEUED, Email.State.SENDING):
        return Stage.SENDING, mail.problem_in_words(latest.email.problem)
    return Stage.INVITED, ""
