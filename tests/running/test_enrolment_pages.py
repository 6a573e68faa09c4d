"""What only a browser can show of the enrolment pages."""

import io

import PIL.Image
from playwright.sync_api import expect

from tests import faces
from tests.conftest import add_person
from tests.running.steps import press

TOO_WIDE = "[document.documentElement, ...document.querySelectorAll('.table')].some(e => e.scrollWidth > e.clientWidth)"


def chosen(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def saved_as(kind, shot):
    PIL.Image.open(faces.photo(3, shot)).save(file := io.BytesIO(), kind)
    return chosen(f"face.{kind}", file.getvalue())


def test_on_a_phone_long_names_fit_and_heic_and_tiff_get_previews(server, browse, owner, gallery):
    person = add_person(gallery, "W" * 120, face=3, shots=[1])
    page = browse(viewport={"width": 360, "height": 740})
    page.context.add_cookies([{"name": "sessionid", "value": owner.session.session_key, "url": server.url}])
    own_page = person.get_absolute_url()
    for path in ("/galleries/physics/people/", "/invitations/", own_page, f"{own_page}enrol/"):
        page.goto(server.url + path)
        expect(page.get_by_text(person.name).first).to_be_visible()
        assert not page.evaluate(TOO_WIDE), path

    page.set_input_files("#files", [saved_as("HEIF", 2), saved_as("TIFF", 3), chosen("<b>.jpg", b"text")])
    expect(page.locator("#outcome")).to_contain_text("<b>.jpg: This is not a picture")
    expect(page.locator("#shots img")).to_have_count(2)
    for image in page.locator("#shots img").all():
        expect(image).to_have_js_property("naturalWidth", 320)
    assert person.photos.count() == 1
    press(page, "Save photos")
    expect(page.get_by_text("2 photos saved")).to_be_visible()
