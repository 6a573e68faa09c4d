"""When a camera's next frame is wanted, whose frame goes first, and how what they saw is written."""

import asyncio
import threading
from functools import partial

import pytest
from django.db import IntegrityError

from faceweb.devices.models import Key
from faceweb.live.frame_queue import FrameQueue
from faceweb.live.outbox import Batch, Outbox, Stage
from faceweb.live.pace import Pace, Urgency
from tests.conftest import trained
from tests.faces import head, scene
from tests.served import eventually
from tests.site.test_cameras import kiosk_of, meeting_in

EMPTY, ADA = scene(), scene(head(1))
NAMED = {"track": 1, "person_id": "1815", "settled": True}
UNNAMED = {"track": 2, "person_id": None, "settled": False}


def waits(reply):
    return reply["next_frame_ms"], reply["next_still_frame_ms"]


def test_a_reply_asks_for_every_frame_only_while_something_is_going_on(server, gallery, ada):
    with server.camera("galleries/physics", key=Key.issue(trained(gallery), "Program", "write", None)) as camera:
        assert waits(camera.show(EMPTY)) == (100, 8000)
        camera.wait_for(ADA, "person")
        assert waits(camera.show(ADA)) == (100, 100)
        eventually(lambda: waits(camera.show(ADA)) == (100, 1000))
    with kiosk_of(server, gallery) as kiosk:
        assert waits(kiosk.show(ADA)) == (1000, 8000)
        meeting_in(gallery, 0)
        kiosk.wait_for(ADA, "challenge")
        assert waits(kiosk.show(ADA)) == (100, 100)


@pytest.mark.parametrize(
    ("faces", "urgency", "next_frame_ms"),
    [
        ([], Urgency.ROUTINE, 400),
        ([NAMED], Urgency.ROUTINE, 400),
        ([UNNAMED | {"hint": "Come closer"}], Urgency.ROUTINE, 400),
        ([NAMED, UNNAMED], Urgency.UNNAMED, 100),
        ([NAMED | {"challenge": "left"}, UNNAMED], Urgency.CHALLENGE, 100),
    ],
)
def test_a_strained_server_slows_only_the_cameras_where_nobody_is_waiting(faces, urgency, next_frame_ms):
    pace = Pace()
    advice = pace.advise({"faces": faces}, is_looking=True, usual_wait=3)
    assert (pace.urgency, advice["next_frame_ms"]) == (urgency, next_frame_ms)


def test_urgent_frames_go_first_but_nobody_waits_for_ever():
    answered, queue = [], FrameQueue()

    async def answer(urgency, *, again=False):
        answered.append(urgency)
        if again and Urgency.ROUTINE not in answered:
            queue.put(partial(answer, urgency, again=True), urgency.value)

    async def rush():
        queue.put(partial(answer, Urgency.ROUTINE), Urgency.ROUTINE.value)
        queue.put(partial(answer, Urgency.UNNAMED), Urgency.UNNAMED.value)
        queue.put(partial(answer, Urgency.CHALLENGE, again=True), Urgency.CHALLENGE.value)
        while Urgency.ROUTINE not in answered:
            await asyncio.sleep(0.01)

    asyncio.run(asyncio.wait_for(rush(), 10))
    assert list(dict.fromkeys(answered)) == [Urgency.CHALLENGE, Urgency.UNNAMED, Urgency.ROUTINE]


def test_batches_are_written_by_stage_before_later_writes_and_one_fault_loses_nothing_else():
    outbox, log, held = Outbox(), [], threading.Event()

    def write(items):
        if "faulty" in items:
            raise IntegrityError
        log.append(items)
        return items

    sightings, check_ins = Batch(Stage.SIGHTINGS, write), Batch(Stage.CHECK_INS, write)
    outbox.put(lambda: (log.append("held"), held.wait()))
    eventually(lambda: log)
    results = [outbox.add(check_ins, item) for item in ("Ada in", "faulty", "Alan in")]
    outbox.add(sightings, "Ada seen")
    outbox.put(log.append, "ended")
    outbox.add(sightings, "Alan seen")
    held.set()
    outbox.flush(10)
    assert log == ["held", ["Ada seen", "Alan seen"], ["Ada in"], ["Alan in"], "ended"]
    assert [bool(each.exception()) or each.result() for each in results] == ["Ada in", True, "Alan in"]
