from django.db.models import Q, QuerySet

from faceweb.accounts.models import User
from faceweb.galleries import policy
from faceweb.history.models import Snapshot


def snapshots_open_to(user: User) -> QuerySet[Snapshot]:
    """Their own, and those that their galleries' cameras took of strangers and of people whom they still manage."""
    of_whom = Q(sighting__person=None) | Q(sighting__person__in=policy.people_managed_by(user))
    theirs = Q(of_whom, sighting__gallery__in=policy.galleries_run_by(user))
    return Snapshot.objects.filter(theirs | Q(sighting__person__user=user))
