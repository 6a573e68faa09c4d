"""One phone that checks in several accounts may be a friend's favour, so staff are told."""

from collections import defaultdict

from faceweb.people.models import Person
from faceweb.schedule.models import Meeting


def sharing_a_device(meeting: Meeting) -> list[list[Person]]:
    """Each set of people who checked in to this meeting from one browser."""
    by_browser = defaultdict(set)
    own_devices = meeting.check_ins.filter(withdrawn=False).exclude(browser="")
    for browser, person in own_devices.values_list("browser", "person"):
        by_browser[browser].add(person)
    return [list(Person.objects.filter(pk__in=people)) for people in by_browser.values() if len(people) > 1]
