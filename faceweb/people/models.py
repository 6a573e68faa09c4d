from __future__ import annotations

import re
import secrets
import uuid
from typing import Any

from django.conf import settings
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop, pgettext_lazy

from faceweb.accounts.models import User
from faceweb.core.errors import RefusedError
from faceweb.core.fields import FoldedField
from faceweb.core.names import folded, loosely
from faceweb.people.signals import Change, announce
from recognition.faces import Box
from recognition.portraits import Portrait


def generated_code() -> str:
    return f"P-{secrets.token_hex(5)}"


class ConsentState(models.TextChoices):
    NOT_ASKED = "not asked", pgettext_lazy("consent", "Not asked")
    GIVEN = "given", pgettext_lazy("consent", "Given")
    DECLINED = "declined", pgettext_lazy("consent", "Declined")
    WITHDRAWN = "withdrawn", pgettext_lazy("consent", "Withdrawn")


REFUSALS = (ConsentState.DECLINED, ConsentState.WITHDRAWN)
DETAIL_FIELDS = ("code", "name", "email", "sort_name", "search_text")
MAX_SEARCH_WORDS = 8
MAX_LEARNT_PHOTOS = 9  # for one person; as many as guided enrolment takes, so that they do not outweigh those


class PersonQuerySet(models.QuerySet["Person"]):
    def consenting_ids_locked(self) -> set[int]:
        """Until the transaction ends, none of them can withdraw or be erased."""
        consenting = self.filter(consent=ConsentState.GIVEN).order_by("pk")
        # With no_key, a meeting that is being judged can still store their marks, and so cannot deadlock with this.
        return set(consenting.select_for_update(no_key=True).values_list("pk", flat=True))

    def matching(self, text: str) -> PersonQuerySet:
        """Those whose name, id or email has each word of the text, whatever its case and accents."""
        return self.filter(*(models.Q(search_text__contains=word) for word in folded(text).split()[:MAX_SEARCH_WORDS]))

    def named(self, text: str) -> PersonQuerySet:
        """The same, by name or whole id alone."""
        by_name = [models.Q(sort_name__contains=word) for word in folded(text).split()[:MAX_SEARCH_WORDS]]
        return self.filter(models.Q(*by_name) | models.Q(code=text.strip())) if by_name else self

    def once_called(self, kind: Alias.Kind, value: str) -> PersonQuerySet:
        """Those who had this id, name or email before a merge or a rename. Try the present ones first."""
        return self.filter(aliases__kind=kind, aliases__key=loosely(value))


class Person(models.Model):
    # Unlike the row number, this is never used again, even across backups.
    uuid = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    merged = models.JSONField(default=list, editable=False)  # the uuids of doubles that were merged into this person
    code = models.CharField(
        gettext_lazy("id"),
        max_length=64,
        unique=True,
        blank=True,
        help_text=gettext_lazy("Leave it empty to have one made."),
    )
    name = models.CharField(gettext_lazy("name"), max_length=200, db_index=True)
    sort_name = FoldedField("name")
    search_text = FoldedField("name", "code", "email")
    email = models.EmailField(gettext_lazy("email"), blank=True)
    consent = models.CharField(
        gettext_lazy("consent"), max_length=10, choices=ConsentState, default=ConsentState.NOT_ASKED, editable=False
    )
    user = models.OneToOneField(User, models.SET_NULL, null=True, editable=False, related_name="person")
    unused_since = models.DateTimeField(null=True, editable=False)  # when first found to be in no gallery
    last_language = models.CharField(max_length=10, default="", db_default="", editable=False)  # on an invitation

    objects = PersonQuerySet.as_manager()

    class Meta:
        ordering = ["sort_name", "pk"]
        verbose_name = gettext_lazy("person")
        verbose_name_plural = gettext_lazy("people")
        constraints = [
            models.CheckConstraint(name="person_is_named", condition=~models.Q(name="") & ~models.Q(code=""))
        ]

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.clean()
        if not self._state.adding:
            # A form that was open during a withdrawal must not write the old consent back.
            kwargs["update_fields"] = kwargs.get("update_fields") or DETAIL_FIELDS
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("person", args=[self.pk])

    def clean(self) -> None:
        self.code = self.code or generated_code()

    @property
    def uuids(self) -> list[str]:
        return [str(self.uuid), *self.merged]

    @property
    def language(self) -> str:
        """The language to write to them in. It reads their account, so select `user` along with many people."""
        of_account = self.user.last_language if self.user else ""
        return of_account or self.last_language or settings.SITE_LANGUAGE

    @property
    def has_generated_code(self) -> bool:
        return re.fullmatch(r"P-[0-9a-f]{10}", self.code) is not None

    @property
    def consents(self) -> bool:
        return self.consent == ConsentState.GIVEN

    @property
    def allows_learning(self) -> bool:
        """Consent to be recognised does not cover it: it takes an answer of its own."""
        return bool(self.learning_consents.values_list("allowed", flat=True).first())

    @transaction.atomic
    def save_details(self) -> None:
        """Save a changed name, id or email, and have cameras use it. Imports still know them by the old name."""
        old_name = Person.objects.filter(pk=self.pk).values_list("name", flat=True).first()
        self.save()
        self.remember(Alias.Kind.NAME, old_name or "")
        announce([self.pk], Change.DETAILS)

    def remember(self, kind: Alias.Kind, value: str) -> None:
        """Keep an id, name or email that they no longer go by."""
        present = {Alias.Kind.ID: self.code, Alias.Kind.NAME: self.name, Alias.Kind.EMAIL: self.email}[kind]
        if loosely(value) not in ("", loosely(present)):
            self.aliases.get_or_create(kind=kind, key=loosely(value), defaults={"value": value})

    @transaction.atomic
    def record_consent(self, state: ConsentState, wording: str, by: User | None, how: Consent.How) -> None:
        """Anything but consent deletes the person's face data at once. Their marks stay.

        No program undoes a refusal.
        """
        row = Person.objects.filter(pk=self.pk)
        if state not in REFUSALS and how in (Consent.How.IMPORT, Consent.How.API):
            present = row.select_for_update().values_list("consent", flat=True).first()
            if present == ConsentState.DECLINED:
                raise RefusedError(_("This person has declined consent. Only they or staff can change that."))
            if present == ConsentState.WITHDRAWN:
                raise RefusedError(_("This person has withdrawn consent. Only they or staff can change that."))
        row.update(consent=state)
        self.consent = state
        self.consent_records.create(state=state, wording=wording, by=by, how=how)
        if self.consents:
            announce([self.pk], Change.DETAILS)
        else:
            forget_faces([self.pk])
            self.record_learning(False, "It ended with their consent.", by, how)

    @transaction.atomic
    def record_learning(self, allowed: bool, wording: str, by: User | None, how: Consent.How) -> None:
        """Whether pictures from cameras may be kept as their photos. A no deletes those that were, at once."""
        consents = Person.objects.select_for_update().filter(pk=self.pk, consent=ConsentState.GIVEN).exists()
        if allowed and not consents:
            raise RefusedError(_("Learning needs consent to face recognition first."))
        if allowed != self.allows_learning:
            self.learning_consents.create(allowed=allowed, wording=wording, by=by, how=how)
        if not allowed:
            self.photos.unlearn()


class Alias(models.Model):
    """A name from before a rename, or an id, name or email that a merge retired. Imports find the person by it.

    An id that was changed by hand is not kept: it was probably a slip, and may be someone else's.
    """

    class Kind(models.TextChoices):
        ID = "id"
        NAME = "name"
        EMAIL = "email"

    person = models.ForeignKey(Person, models.CASCADE, related_name="aliases")
    kind = models.CharField(max_length=5, choices=Kind)
    value = models.TextField()
    key = models.TextField(db_index=True)  # `loosely(value)`

    class Meta:
        verbose_name_plural = "aliases"
        constraints = [models.UniqueConstraint(name="alias_kept_once", fields=["person", "kind", "key"])]

    def __str__(self) -> str:
        return f"Alias {self.pk}"


def forget_faces(people: list[int]) -> None:
    """Delete photos, and with them vectors, thumbnails and models. Call it within a transaction."""
    Photo.objects.filter(person__in=people).delete_locked()
    announce(people, Change.FORGOTTEN)


# What the site itself records where nobody was shown any words. These are stored in English.
SITE_REMARKS = (
    gettext_noop("No face recognition."),
    gettext_noop("Asked to be erased."),
    gettext_noop("Decided after the backup."),
    gettext_noop("Two records of one person were merged."),
)


class Consent(models.Model):
    """One decision. The latest is copied to `Person.consent`."""

    class How(models.TextChoices):
        SELF = "self", gettext_lazy("by the person")
        STAFF = "staff", gettext_lazy("recorded by staff")
        IMPORT = "import", gettext_lazy("recorded by an import")
        API = "api", gettext_lazy("recorded through the API")
        RESTORE = "restore", gettext_lazy("carried over a restore")
        MERGE = "merge", gettext_lazy("carried over a merge")

    person = models.ForeignKey(Person, models.CASCADE, related_name="consent_records")
    state = models.CharField(max_length=10, choices=ConsentState)
    wording = models.TextField()
    at = models.DateTimeField(default=timezone.now)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    how = models.CharField(max_length=10, choices=How)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Consent {self.state}"

    @property
    def wording_to_show(self) -> str:
        """What somebody read or wrote is never translated."""
        return _(self.wording) if self.wording in SITE_REMARKS else self.wording


class LearningConsent(models.Model):
    """One decision on whether pictures from cameras may be kept as a person's photos. The latest holds."""

    person = models.ForeignKey(Person, models.CASCADE, related_name="learning_consents")
    allowed = models.BooleanField()
    wording = models.TextField()
    at = models.DateTimeField(default=timezone.now)
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    how = models.CharField(max_length=10, choices=Consent.How)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Learning consent {self.pk}"


class PhotoQuerySet(models.QuerySet["Photo"]):
    def light(self) -> PhotoQuerySet:
        return self.defer("jpeg")

    def originals(self) -> PhotoQuerySet:
        """Those that say who someone is: enrolled, and approved."""
        return self.filter(approved=True, learnt=False)

    def only_learnt(self) -> PhotoQuerySet:
        return self.filter(learnt=True)

    def locked_ids(self) -> list[int]:
        return list(self.select_for_update(of=["self"]).order_by("pk").values_list("pk", flat=True))

    def delete_locked(self) -> None:
        """The lock keeps a training from adding a vector between the deletion of vectors and that of photos."""
        self.locked_ids()
        self.light().delete()

    @transaction.atomic
    def discard(self) -> None:
        people = set(self.values_list("person", flat=True))
        self.delete_locked()
        announce(people, Change.FACE_DATA)

    @transaction.atomic
    def unlearn(self) -> None:
        """Delete the learnt ones. Models lose them in this transaction, with no wait for a worker."""
        people = set(self.only_learnt().values_list("person", flat=True))
        self.only_learnt().delete_locked()
        announce(people, Change.UNLEARNT)

    @transaction.atomic
    def approve(self) -> None:
        people = set(self.values_list("person", flat=True))
        self.update(approved=True)
        announce(people, Change.FACE_DATA)


class Photo(models.Model):
    person = models.ForeignKey(Person, models.CASCADE, related_name="photos")
    approved = models.BooleanField(gettext_lazy("approved"), default=True)
    learnt = models.BooleanField(default=False, db_default=False, editable=False)  # kept when staff named a face
    source = models.CharField(max_length=64, editable=False)  # the hash of the file that it was cut from
    added = models.DateTimeField(gettext_lazy("added"), default=timezone.now, editable=False)
    box = models.JSONField(editable=False)
    jpeg = models.BinaryField()

    objects = PhotoQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        verbose_name = gettext_lazy("photo")
        verbose_name_plural = gettext_lazy("photos")
        constraints = [models.UniqueConstraint(name="photo_added_once", fields=["person", "source"])]
        indexes = [models.Index(name="photo_by_person", fields=["person", "approved"])]

    def __str__(self) -> str:
        return f"Photo {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("photo", args=[self.pk])

    @property
    def portrait(self) -> Portrait:
        return Portrait(bytes(self.jpeg), Box(*self.box))
