from typing import Any

from django.db.models.signals import post_save
from django.dispatch import receiver

from faceweb.attendance import marking, timetable
from faceweb.attendance.models import Mark, Source
from faceweb.galleries.models import Gallery, Membership


@receiver(post_save, sender=Gallery)
def follow_time_zone(instance: Gallery, **_: Any) -> None:
    for slot in instance.slots.all():
        timetable.schedule(slot)


@receiver(post_save, sender=Membership)
def nobody_is_absent_outside_their_membership(instance: Membership, **_: Any) -> None:
    absences = Mark.objects.filter(person=instance.person_id, meeting__gallery=instance.gallery_id, source=Source.CLOSE)
    for mark in absences.filter(meeting__cancelled=False).select_related("meeting"):
        if not instance.covers(mark.meeting.day):
            marking.set_marks(mark.meeting, [mark.person_id], "", None, "Not a member on that day.")
