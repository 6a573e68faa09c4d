"""Who may do what to whom. Pages, sockets, the admin, the API and commands all ask here.

Power over a person lasts as long as their membership. After it, a gallery keeps only their name, id and past marks.
"""

from datetime import date, timedelta
from zoneinfo import ZoneInfo

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from faceweb.accounts.models import User
from faceweb.core.errors import RefusedError
from faceweb.galleries.models import Gallery, Membership
from faceweb.people.models import Person, PersonQuerySet

# An account; a gallery, for one of its keys; or None for a command, which acts as an administrator.
Actor = User | Gallery | None

RECENTLY_LEFT = timedelta(days=30)


def is_administrator(actor: Actor) -> bool:
    return actor is None or (isinstance(actor, User) and actor.is_superuser)


def works_here(user: User) -> bool:
    return user.is_staff or user.assisted_galleries.exists()


def galleries_run_by(actor: Actor) -> QuerySet[Gallery]:
    """In these they take attendance, and see and change all marks, past members' too."""
    if actor is None or is_administrator(actor):
        return Gallery.objects.all()
    if isinstance(actor, Gallery):
        return Gallery.objects.filter(pk=actor.pk)
    return Gallery.objects.filter(staff=actor) if actor.is_staff else Gallery.objects.none()


def galleries_assisted_by(user: User) -> QuerySet[Gallery]:
    """In these they take attendance at the meetings of the day, and do nothing else."""
    return Gallery.objects.filter(assistants=user, archived=None)


def galleries_marked_by(user: User) -> QuerySet[Gallery]:
    run, assisted = galleries_run_by(user).values("pk"), galleries_assisted_by(user).values("pk")
    return Gallery.objects.filter(Q(pk__in=run) | Q(pk__in=assisted))


def current_memberships(galleries: QuerySet[Gallery], grace: timedelta = timedelta()) -> QuerySet[Membership]:
    """Those that have not ended, by the date in each gallery's own time zone. With `grace`, also those just over."""
    current = Q(until=None)
    for zone in set(galleries.values_list("time_zone", flat=True)):
        current |= Q(gallery__time_zone=zone, until__gte=timezone.localdate(timezone=ZoneInfo(zone)) - grace)
    memberships = Membership.objects.filter(current, gallery__in=galleries)
    return memberships if grace else memberships.filter(cancelled=False, gallery__archived=None)


def people_managed_by(actor: Actor) -> PersonQuerySet:
    """Whose details, consent, photos and thumbnails they may see and change."""
    if is_administrator(actor):
        return Person.objects.all()
    return Person.objects.filter(pk__in=current_memberships(galleries_run_by(actor)).values("person"))


def galleries_of(person: Person, actor: Actor) -> QuerySet[Gallery]:
    """Those of the actor's galleries that the person belongs to, or has belonged to."""
    return galleries_run_by(actor).filter(pk__in=person.memberships.values("gallery"))


def people_open_to(user: User) -> PersonQuerySet:
    """Whose photos they may see and add to, and whose consent they may withdraw: those they manage, and themselves."""
    return Person.objects.filter(Q(pk__in=people_managed_by(user).values("pk")) | Q(user=user))


def may_allow_learning(user: User, person: Person) -> bool:
    """Whoever has an account answers for themselves. For the others, their staff record the answer."""
    if person.user_id:
        return person.user_id == user.pk
    return may_teach(user, person)


def may_teach(user: User, person: Person) -> bool:
    """Whether their naming a face may add it to this person's photos. An assistant's only marks."""
    return people_managed_by(user).filter(pk=person.pk).exists()


def whole_records_open_to(user: User) -> PersonQuerySet:
    """A whole record spans galleries, so it is for its subject and for administrators."""
    return Person.objects.all() if user.is_superuser else Person.objects.filter(user=user)


def people_addable_by(actor: Actor) -> PersonQuerySet:
    """Whom they may make a member. That gives power over the person, so it must not be a way to regain it.

    Someone who left long ago, and now belongs to other staff, can be added only by an administrator.
    For anyone else's people, see `may_draw_on_site`.
    """
    if is_administrator(actor):
        return Person.objects.all()
    theirs = galleries_run_by(actor)
    recently = Q(pk__in=current_memberships(theirs, RECENTLY_LEFT).values("person"))
    once = Q(pk__in=Membership.objects.filter(gallery__in=theirs).values("person"))
    elsewhere = Q(pk__in=current_memberships(Gallery.objects.exclude(pk__in=theirs)).values("person"))
    return Person.objects.filter(recently | (once & ~elsewhere))


def may_draw_on_site(actor: Actor) -> bool:
    """Whether they may add other galleries' people by a list, without an administrator approving it."""
    return is_administrator(actor) or (isinstance(actor, User) and actor.is_staff and actor.draws_on_site)


def people_wholly_of(actor: Actor) -> PersonQuerySet:
    """Those whom they manage, and who have never belonged to anyone else's gallery.

    Whoever holds a person's invitation, or chooses the address that it goes to, can open their whole record. So only
    for these people may staff see the link, or change the name, id or email.
    """
    if is_administrator(actor):
        return Person.objects.all()
    elsewhere = Membership.objects.exclude(gallery__in=galleries_run_by(actor))
    return people_managed_by(actor).exclude(pk__in=elsewhere.values("person"))


def check_may_change_details(actor: Actor, person: Person) -> None:
    if not people_wholly_of(actor).filter(pk=person.pk).exists():
        raise RefusedError(
            _("This person is in other galleries too, so only an administrator can change their name, id or email.")
        )


def member_checking_in(user: User, gallery: Gallery) -> Person | None:
    """Whom this account may check in from its own browser: only its own person, also if it is staff's."""
    member = member_of(user, gallery, gallery.today()) if gallery.remote_check_in else None
    return member if member and member.consents else None


def member_of(user: User, gallery: Gallery, day: date) -> Person | None:
    return gallery.members_on(day).filter(user=user).first()
