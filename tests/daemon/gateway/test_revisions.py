import json

from gateways import add_faulty, where
from harness import eventually


def test_a_server_that_speaks_only_the_revision_of_2026(shop):
    add_faulty(shop, "--per-worktree", MODERN="1")
    assert where(shop)["folder"] == str(shop.path)

    def handing_back(method):
        wanted = {"inputRequests": {"r": {"method": method}}, "requestState": "asked"}
        return json.dumps({"result": {"resultType": "input_required", **wanted}})

    call = ("gateway", "call", "f", "reply")
    given = json.loads(shop.text(*call, handing_back("roots/list")))
    assert given == {"r": {"roots": [{"uri": shop.path.as_uri()}]}}
    assert "cannot give" in shop.error(*call, handing_back("elicitation/create"), status=3)

    shop.text("gateway", "call", "f", "grow")
    eventually(lambda: "grown" in shop.text("gateway", "tools"))
