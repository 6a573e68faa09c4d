"""Keyed hashes of erased people's ids, names and photo files, so that no import brings them back."""

import secrets
from collections.abc import Collection, Iterable

from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from faceweb.core.errors import RefusedError
from faceweb.core.names import in_other_order, loosely
from faceweb.enrolment.models import SuppressedHash
from faceweb.people.models import Alias, Consent, ConsentState, Person

ID, NAME, PHOTO = "id", "name", "photo"
ERASED_PHOTO = gettext_lazy(
    "It is a photo of someone who was erased, or asked to be. Only their own consent brings it back."
)
ERASED_PERSON = gettext_lazy(
    "Someone with this id or name was erased, and can come back only by their own consent: send "
    "an invitation. If this is someone else, add them by hand and record their consent first."
)


def suppress_photos(person: Person) -> None:
    """Call it before their photos are deleted."""
    _suppress(person, [(PHOTO, source) for source in person.photos.values_list("source", flat=True)])


def suppress_identity(person: Person) -> None:
    """The name too, since a folder may be named by either, and the ids and names that they had before."""
    former = person.aliases.filter(kind__in=[Alias.Kind.ID, Alias.Kind.NAME]).values_list("kind", "value")
    values = [(ID, person.code), (NAME, person.name), *former]
    _suppress(person, list({(kind, loosely(value)) for kind, value in values}))


def _suppress(person: Person, values: list[tuple[str, str]]) -> None:
    key = SuppressedHash.objects.values_list("key", flat=True).first() or secrets.token_hex(16)
    SuppressedHash.objects.bulk_create(
        [SuppressedHash(person=person.uuid, key=key, digest=_digest(key, kind, value)) for kind, value in values],
        update_conflicts=True,
        unique_fields=["digest", "person"],
        update_fields=["at"],
    )


def _digest(key: str, kind: str, value: str) -> str:
    # A folder's name need not be valid Unicode.
    text = loosely(value).encode(errors="surrogatepass")
    return salted_hmac(kind, text, secret=key, algorithm="sha256").hexdigest()


class SuppressionList:
    """Make one for each import or upload."""

    def __init__(self) -> None:
        # There is one key, unless a restore has joined the lists of two sites.
        self._keys = list(SuppressedHash.objects.values_list("key", flat=True).distinct())

    def check_label(self, label: str) -> None:
        """Refuse to create a person from a folder that has an erased person's id or name."""
        if self._matching([(ID, label), (NAME, label), (NAME, in_other_order(label))]):
            raise RefusedError(str(ERASED_PERSON))

    def check_person(self, person: Person) -> None:
        """Refuse a member who has an erased person's id, unless they agreed in person or staff saw them agree.

        A roster without ids gives out new ones, so such a member is known by name.
        """
        identity = (NAME, person.name) if person.has_generated_code else (ID, person.code)
        if not (erasures := self._matching([(ID, person.code), identity])):
            return
        consents = person.consent_records.filter(state=ConsentState.GIVEN)
        is_namesake = consents.filter(at__lt=min(erasure.at for erasure in erasures)).exists()
        if not is_namesake and not consents.filter(how__in=[Consent.How.SELF, Consent.How.STAFF]).exists():
            raise RefusedError(str(ERASED_PERSON))

    def blocked(self, person: Person | None, sources: Collection[str]) -> set[str]:
        """Which of these files' hashes may not be enrolled for this member, or for someone new."""
        hashes = self._matching((PHOTO, source) for source in sources)
        if hashes and person:
            hashes = [each for each in hashes if not self._has_come_back(person, each)]
            sources = set(sources) - set(person.photos.values_list("source", flat=True))
        return {source for source in sources if any(each.digest == _digest(each.key, PHOTO, source) for each in hashes)}

    def check_folder(self, person: Person | None, files: dict[str, str]) -> None:
        """One known photo shows whose folder it is, so the rest are refused with it. `files` maps hashes to names."""
        if blocked := self.blocked(person, files):
            name = min(files[source] for source in blocked)
            raise RefusedError(
                _(
                    "%(name)s is a photo of someone who was erased, or asked to be. They can come back only by "
                    "their own consent. If the other photos are of someone else, take that one out."
                )
                % {"name": name}
            )

    def _has_come_back(self, person: Person, photo: SuppressedHash) -> bool:
        former = {str(each.person) for each in self._matching([(ID, person.code), (NAME, person.name)])}
        own_consent = person.consent_records.filter(state=ConsentState.GIVEN, how=Consent.How.SELF, at__gt=photo.at)
        return str(photo.person) in {*former, *person.uuids} and own_consent.exists()

    def _matching(self, values: Iterable[tuple[str, str]]) -> list[SuppressedHash]:
        digests = [_digest(key, kind, value) for kind, value in values for key in self._keys]
        return list(SuppressedHash.objects.filter(digest__in=digests))
