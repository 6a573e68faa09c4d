"""Previews of the files that a browser cannot show."""

import io

import numpy as np
import PIL.Image
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from tests import faces
from tests.conftest import add_person


def preview(client, person, content):
    return client.post(f"/people/{person.pk}/enrol/preview/", {"photo": SimpleUploadedFile("photo", content)})


def test_what_the_server_reads_gets_a_small_jpeg_and_nothing_is_stored(owner, ada):
    original = PIL.Image.fromarray(faces.scene(faces.head(1)))
    for kind in ("HEIF", "TIFF", "PPM"):
        original.save(file := io.BytesIO(), kind)
        with CaptureQueriesContext(connection) as queries:
            shown = PIL.Image.open(io.BytesIO(preview(owner, ada, file.getvalue()).content))
        assert (shown.format, shown.size) == ("JPEG", (320, 240))
        assert np.abs(np.asarray(shown, float) - np.asarray(original.resize(shown.size))).mean() < 5
        assert all(query["sql"].startswith("SELECT") for query in queries)


@pytest.mark.parametrize(("content", "problem"), [(b"some text", "This is not a picture"), (b"", "The file is empty")])
def test_a_file_that_is_no_picture_is_explained(owner, ada, content, problem):
    response = preview(owner, ada, content)
    assert response.status_code == 422
    assert problem in response.json()["problem"]


def test_only_those_who_may_enrol_someone_get_previews(owner, outsider, member, gallery, ada, alan):
    no_consent, photo = add_person(gallery, "Grace"), faces.photo(1).getvalue()
    asked = [(member, ada), (member, alan), (outsider, ada), (owner, no_consent), (Client(), ada)]
    assert [preview(client, person, photo).status_code for client, person in asked] == [200, 404, 404, 403, 302]
