"""The server works where the host says that its project is."""

import pytest

from shims import Shim


@pytest.fixture
def start(machine):
    started = []

    def greeted(folder, **env):
        machine.env |= env
        started.append(shim := Shim(folder))
        for name in env:
            del machine.env[name]
        shim.say(id=0, method="initialize", params={"capabilities": {"roots": {}}})
        shim.hear()
        return shim

    yield greeted
    for shim in started:
        with shim:
            shim.kill()


def query(shim, *roots, **answer):
    shim.call(1, "query", text="port")
    asked = shim.hear()
    assert asked["method"] == "roots/list"
    if roots or answer:
        listed = [{"uri": root if isinstance(root, str) else root.path.as_uri()} for root in roots]
        shim.say(id=asked["id"], **(answer or {"result": {"roots": listed}}))
    return shim.hear()["result"]["content"][0]["text"]


@pytest.fixture
def other(machine, shop):
    shop.add("port", "4001")
    other = machine.repository("other #1 é")
    other.add("port", "4002")
    return other


def test_a_server_started_at_home_follows_the_roots(machine, start, shop, other):
    home = machine.folder(machine.home)
    shim = start(home, MARGENT_HOST="vscode")
    assert "4001" in query(shim, shop, other)
    assert "4002" in query(shim, "https://example.com/", "file:///nowhere", other)
    assert "4002" in query(shim, error={"code": -32603, "message": "busy"})
    assert "4002" in query(shim, result={"roots": [7]})
    assert "400" not in query(shim, home)


def test_its_own_folder_wins_among_several_roots(start, shop, other):
    assert "4002" in query(start(other), shop, other)


def test_a_host_that_never_answers_still_gets_its_tools(start, shop, other):
    shim = start(shop)
    assert "4001" in query(shim)
    assert "4001" in query(shim)


def test_the_instance_of_desktops_chats_does_not_take_its_code_tab(start, shop, other):
    chats = {"MARGENT_HOST": "claude-desktop", "MARGENT_FOLDER": "/", "MARGENT_INSTANCE": "shop"}
    shim = start(shop, **chats)
    assert "4002" in query(shim, other)
    assert "4002" not in query(shim, other, shop)
