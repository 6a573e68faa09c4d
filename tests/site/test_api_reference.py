import re

import pytest
from django.test import Client
from jsonschema_rs import Draft202012Validator

from faceweb.api.reference import document
from faceweb.devices.models import Key


def operations():
    return [(verb, path, each) for path, verbs in document()["paths"].items() for verb, each in verbs.items()]


def as_json_schema(schema):
    """With references resolved, OpenAPI's `nullable` spelt out, and no field allowed that is not listed."""
    if "$ref" in schema:
        return as_json_schema(document()["components"]["schemas"][schema["$ref"].rpartition("/")[2]])
    plain = dict(schema)
    if "items" in schema:
        plain["items"] = as_json_schema(schema["items"])
    if "properties" in schema:
        plain["properties"] = {name: as_json_schema(field) for name, field in schema["properties"].items()}
        plain["additionalProperties"] = False
    return {"anyOf": [plain, {"type": "null"}]} if schema.get("nullable") else plain


def check_fields_and_example(body):
    schema = as_json_schema(body["schema"])
    assert schema["properties"]
    Draft202012Validator(schema, validate_formats=True).validate(body["example"])


def test_every_json_body_has_fields_and_an_example_that_fits_them():
    for verb, path, operation in operations():
        answers = {status: each for status, each in operation["responses"].items() if status.startswith("2")}
        assert answers, path
        for status, answer in answers.items():
            if status != "204" and (verb, path) != ("get", "/api/v1/galleries/{slug}/photos/{id}/"):
                check_fields_and_example(answer["content"]["application/json"])
        if request := operation.get("requestBody", {}).get("content", {}).get("application/json"):
            check_fields_and_example(request)


@pytest.mark.parametrize("scope", ["identify", "read"])
def test_every_operation_states_the_scope_that_it_needs(gallery, scope):
    client = Client(headers={"Authorization": f"Bearer {Key.issue(gallery, 'Program', scope, None)}"})
    for verb, path, operation in operations():
        [stated] = re.findall(r"scope `(\w+)`", operation["description"])
        is_refused = client.generic(verb, path.format(slug="physics", id=1)).status_code == 403
        assert is_refused == (stated not in ("identify", scope)), (verb, path)


def test_no_operation_answers_without_a_valid_key(gallery):
    for client in (Client(), Client(headers={"Authorization": "Bearer wrong"})):
        for verb, path, _ in operations():
            assert client.generic(verb, path.format(slug="physics", id=1)).status_code == 401, (verb, path)


def test_the_viewer_loads_only_this_sites_files(client):
    page = client.get("/api/v1/")
    addresses = re.findall(r'(?:src|href)="([^"]+)"', page.text)
    assert any("swagger-ui-bundle" in address for address in addresses)
    assert all(re.match(r"/(?!/)", address) for address in addresses)
    assert '"validatorUrl": null' in client.get("/api/v1/?script=").text
    assert "unsafe" not in page.headers["Content-Security-Policy"]
