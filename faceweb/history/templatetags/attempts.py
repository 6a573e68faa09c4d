from typing import Any

from django import template

from faceweb.accounts.models import User
from faceweb.history import attempts
from faceweb.history.access import snapshots_open_to
from faceweb.schedule.models import Meeting

MAX_SHOWN = 30

register = template.Library()


@register.simple_tag
def failed_attempts(meeting: Meeting, user: User) -> dict[str, Any]:
    latest = list(attempts.made_during(meeting)[: MAX_SHOWN + 1])
    snapshots = snapshots_open_to(user).filter(pk__in=[each.pk for each in latest])
    return {
        "attempts": latest[:MAX_SHOWN],
        "has_more": len(latest) > MAX_SHOWN,
        "with_snapshot": set(snapshots.values_list("pk", flat=True)),
        "pausing": attempts.latest_of_each_pause(latest[:MAX_SHOWN]),
    }
