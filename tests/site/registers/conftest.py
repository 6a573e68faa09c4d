import pytest

from faceweb.accounts.models import Role
from faceweb.devices.models import Room
from faceweb.galleries.configuration import save_gallery
from faceweb.galleries.models import Gallery
from tests.conftest import account, signed_in
from tests.site.records import (
    Clock,
    consenting,
)


@pytest.fixture
def clock(db, time_machine):
    return Clock(time_machine)


@pytest.fixture
def gallery(clock):
    return Gallery.objects.create(name="Physics")


@pytest.fixture
def ada(gallery):
    return consenting("Ada", gallery)


@pytest.fixture
def alan(gallery):
    return consenting("Alan", gallery)


@pytest.fixture
def staff(gallery):
    user = account("staff", Role.STAFF)
    gallery.staff.add(user)
    return signed_in(user)


@pytest.fixture
def hall(db):
    return Room.objects.create(name="Hall")


@pytest.fixture
def works(gallery):
    gallery.check_out = True
    save_gallery(gallery, None)
    return gallery
