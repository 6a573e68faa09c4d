"""The small picture beside a member's name."""

from collections.abc import Iterable

from django.db.models import Min

from faceweb.accounts.models import User
from faceweb.galleries import policy
from faceweb.people.models import ConsentState, Photo


def portraits(people: Iterable[int], viewer: User) -> dict[int, int]:
    """The first approved photo of each of these people who consents, and whose photos the viewer may see."""
    visible = policy.people_managed_by(viewer).filter(pk__in=people, consent=ConsentState.GIVEN)
    return dict(Photo.objects.originals().filter(person__in=visible).values_list("person").annotate(first=Min("pk")))


def initials(name: str) -> str:
    """What stands in for a portrait: the first letters of the first and last words that begin with a letter."""
    letters = [word[0] for word in name.split() if word[0].isalpha()]
    return "".join(letters[:1] + letters[1:][-1:]).upper()
