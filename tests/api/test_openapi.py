"""The `api` fixture checks every response in every test against the published schema."""

import jsonschema
import pytest

from npi.reports.schemas.ledger import AuditJson
from tests.support.api import openapi
from tests.support.people import add_result, load_program

NAMES = {"program_id": "atlas", "phase_id": "dvt", "criterion_id": "xid-clean", "node": "n01", "number": 1}


def test_every_response_of_every_operation_has_a_schema():
    for path, operations in openapi()["paths"].items():
        for method, operation in operations.items():
            responses = operation["responses"]
            assert {"4XX", "500", "503"} < set(responses), (method, path)
            for status, response in responses.items():
                assert response.get("content"), (method, path, status)
                for content in response["content"].values():
                    schema = content["schema"].get("items", content["schema"])
                    assert {"$ref", "properties", "format"} & set(schema), (method, path, status)


def test_every_get_route_answers_as_published(api, bearer, store, clock):
    load_program(store)
    add_result(store)
    headers = bearer("tpm", "read", "decide")
    assert api.post("/programs/atlas/reviews", json={"phase": "dvt"}, headers=headers).status_code == 201
    for path, operations in openapi()["paths"].items():
        if "get" in operations:
            query = {"format": "html"} if path.endswith("/pack") else {}
            assert api.get(path.format(**NAMES), params=query, headers=headers).status_code == 200, path


def test_a_response_that_lacks_a_published_key_fails_the_check(api, bearer, store, monkeypatch):
    load_program(store)
    monkeypatch.setattr(AuditJson, "plain", lambda self: self.model_dump(exclude={"matched"}))
    with pytest.raises(jsonschema.ValidationError, match="'matched' is a required property"):
        api.get("/programs/atlas/audit", headers=bearer("tpm", "read"))
