"""That the check against the vendors' descriptions can fail. conftest.py applies it to every other test."""

import pytest
from jsonschema import ValidationError

from tests.connectors.trackers import descriptions
from tests.connectors.trackers.stand_ins import GitHub, Issue

pytestmark = pytest.mark.skipif(
    not descriptions.AVAILABLE, reason="The descriptions are not in .tools/openapi; .ci/run fetches them"
)
SEARCHES = {"github": GitHub.LIST, "jira_cloud": "/rest/api/3/search/jql", "jira_dc": "/rest/api/2/search"}


@pytest.mark.parametrize("kind", descriptions.DESCRIBED)
def test_what_the_vendor_does_not_describe_is_caught(start_tracker, kind):
    tracker, path = start_tracker(kind), SEARCHES[kind]
    tracker.add(Issue(1, due="2027-04-01", owner="hardware-owner"))
    query = {"per_page": "5", "maxResults": "5", "jql": "project = PLAT", "fields": "status,assignee"}
    _, _, body = tracker.answer(path, query, signed_in=True)
    descriptions.check(kind, path, 200, body)
    for address, status in [(f"{path}?limit=5", 200), (f"{path}es", 200), (path, 202)]:
        with pytest.raises(AssertionError):
            descriptions.check(kind, address, status, body)
    (body[0] if kind == "github" else body["issues"][0]["fields"])["assignee"]["nickname"] = "hw"
    with pytest.raises(ValidationError):
        descriptions.check(kind, path, 200, body)
