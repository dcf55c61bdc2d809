import contextlib
import json
import os
import sqlite3
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness import BIN
from margent_client.diagnosis import host_checks
from margent_client.hosts import json_file, registered, table, verbs
from margent_protocol.errors import InputError
from margent_protocol.operations.local import Install, Uninstall

APPLICATIONS = "Library/Application Support" if sys.platform == "darwin" else ".config"
THEIRS = {
    "codex": (
        ".codex/config.toml",
        '# one\nmodel = "x" # two\n\n[mcp_servers.time]\ncommand = "t"\n\n# three\n[tui]\na = 1\n',
    ),
    "gemini": (
        ".gemini/settings.json",
        '// one\n{\n "mcpServers": {\n  "time": {"command": "t"} // two\n }\n /* three */\n}\n',
    ),
    "vscode": (
        f"{APPLICATIONS}/Code/User/mcp.json",
        '{ // one\n\t"servers": {\n\t\t// two\n\t\t"time": {"command": "t",}, // three\n\t},\n}',
    ),
    "continue": (
        ".continue/config.yaml",
        "# one\nname: 'x' # two\nmcpServers:\n  - name: time\n    command: t\n# three\nrules: []\n",
    ),
    "opencode": (
        ".config/opencode/opencode.jsonc",
        '{"mcp": {/* one */ "time": {"command": ["t"]} // two\n}, "url": "a//b"} // three',
    ),
}
FOLDERS = [".codex", ".gemini", ".copilot/session-state", ".cursor", ".continue"]
FOLDERS += [f"{APPLICATIONS}/Claude", f"{APPLICATIONS}/Code/User", ".config/opencode"]


@pytest.fixture
def home(machine, monkeypatch):
    """The scratch machine's environment, for verbs that run in this process."""
    monkeypatch.setattr("os.environ", machine.env | {"PATH": ""})
    monkeypatch.setattr(sys, "platform", "linux")
    return machine.folder(machine.home)


def files(home):
    found = (path for path in home.path.rglob("*") if ".margent" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in found}


def test_every_host_that_is_found_is_connected_once_and_left_as_it_was(home):
    for name in FOLDERS:
        home.at(name)
    before = files(home)
    result, text = verbs.install(Install(allow_tools=True))
    assert {change.host for change in result.changes} == {host.name for host in table.HOSTS[1:]}
    assert "/hooks" in text
    for host in table.HOSTS[1:]:
        *hooks, server = (each.command for each in registered.registered(host))
        assert server.words == [str(BIN / "margent-mcp")]
        assert bool(hooks) == (host.key not in ("claude-desktop", "continue"))
        named = "copilot" if host.key == "vscode" else host.key
        assert all(hook.variables == {"MARGENT_HOST": named} for hook in hooks)
    assert verbs.install(Install())[0].changes == []
    verbs.uninstall(Uninstall(yes=True))
    assert files(home) == before


def servers_of(host):
    return registered.document_of(host, host.servers.file()).get(host.servers.key, {})


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("key", THEIRS)
def test_comments_and_links_are_kept(home, key, windows):
    name, text = THEIRS[key]
    text = "\ufeff" + text.replace("\n", "\r\n") if windows else text
    real, link, (host,) = home.write("dotfiles/real", text), home.path / name, table.named([key])
    link.parent.mkdir(parents=True)
    link.symlink_to(real)

    def says(*servers):
        now = real.read_bytes().decode()
        assert all(comment in now for comment in ("one", "two", "three")), now
        assert now.count("\r\n") == windows * now.count("\n")
        assert list(servers_of(host)) == list(servers)

    verbs.install(Install(hosts=[key], allow_tools=True))
    says("time", "margent")
    verbs.uninstall(Uninstall(hosts=[key]))
    assert real.read_bytes().decode() == text

    verbs.install(Install(hosts=[key]))
    document = registered.document_of(host, link)
    assert host.servers.command_of(document[host.servers.key].pop("time")).words == ["t"]
    real.write_bytes(host.format_of(link).rewrite(real.read_bytes(), document))
    says("margent")
    verbs.uninstall(Uninstall(hosts=[key]))
    says()
    assert link.is_symlink()


@pytest.mark.parametrize(("key", "comment"), [("codex", "# mine"), ("gemini", "// mine")])
def test_a_comment_written_after_the_install_survives_uninstall(home, key, comment):
    verbs.install(Install(hosts=[key]))
    file = home.path / THEIRS[key][0]
    file.write_text(f"{file.read_text()}{comment}\n")
    verbs.uninstall(Uninstall(hosts=[key]))
    assert comment in file.read_text() and "margent" not in file.read_text()


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { time = { command = "t" } }\n',
        'mcp_servers.time.command = "t"\nmodel = "x"\n',
        '[mcp_servers.a]\ncommand = "a"\n[tui]\n[mcp_servers.time]\ncommand = "t"',
        "[mcp_servers]\n",
    ],
)
def test_each_way_to_write_a_toml_table_is_edited(home, text):
    os.environ["MARGENT_DATA_DIR"] = f"{home.path}/d"
    file, (host,) = home.write(".codex/config.toml", text), table.named(["Codex CLI"])
    theirs = servers_of(host)
    verbs.install(Install())
    assert servers_of(host).keys() == {*theirs, "margent"}
    file.write_text(f"new = 1\n{file.read_text()}")
    verbs.uninstall(Uninstall(hosts=["codex"]))
    assert servers_of(host) == theirs


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        (".codex/config.toml", "a = ", "not valid TOML"),
        (".continue/config.yaml", "a: [", "not valid YAML"),
        (".continue/config.yaml", "mcpServers: 3", "not a list"),
        (".gemini/settings.json", "{} /* open", "not valid JSON"),
        (".cursor/mcp.json", "{,}", "not valid JSON"),
        (f"{APPLICATIONS}/Claude/claude_desktop_config.json", "{} // none here", "not valid JSON"),
        (".config/opencode/plugins/margent.js", "export {}", "not Margent's"),
    ],
)
def test_a_broken_file_is_refused_by_name_and_does_not_stop_uninstall(home, name, text, cause):
    file = home.write(name, text)
    home.at(".claude")
    before = files(home)
    with pytest.raises(InputError, match=f"{file}.*{cause}"):
        verbs.install(Install())
    verbs.uninstall(Uninstall(yes=True))
    assert files(home) == before


def test_one_host_is_removed_and_the_others_stay(home):
    theirs = {"version": 1, "hooks": {"preToolUse": [{"command": "./audit.sh"}]}}
    file = home.write(".cursor/hooks.json", json.dumps(theirs))
    verbs.install(Install(hosts=["cursor,VS Code"]))
    verbs.uninstall(Uninstall(hosts=["cursor"]))
    assert json.loads(file.read_text()) == theirs
    assert registered.registered(*table.named(["vscode"]))
    verbs.uninstall(Uninstall(yes=True))
    assert not (home.path / ".copilot").exists()
    with pytest.raises(InputError, match="cursor"):
        verbs.install(Install(hosts=["cursr"]))


@pytest.mark.parametrize(
    ("platform", "folder"),
    [("darwin", "Library/Application Support/Claude"), ("win32", "AppData/Roaming/Claude")],
)
def test_other_systems_have_their_own_folders(home, monkeypatch, platform, folder):
    home.at(folder)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        assert [host.key for host in table.HOSTS[1:] if host.is_present()] == ["claude-desktop"]


def test_claude_desktop_from_an_msix_package_has_its_own_file(home, monkeypatch):
    home.at("AppData/Roaming/Claude")
    package = home.at("AppData/Local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude")
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        (desktop,) = table.named(["claude-desktop"])
        assert desktop.servers.file().parent == package.path


@pytest.mark.parametrize(("first", "last"), [("copilot", "vscode"), ("vscode", "copilot")])
def test_copilot_and_vscode_share_one_hook_until_both_have_left(home, first, last):
    verbs.install(Install(hosts=[first]))
    assert host_checks.connected() == [table.named([first])[0].name]
    verbs.install(Install(hosts=[last]))
    verbs.uninstall(Uninstall(hosts=[first]))
    assert host_checks.connected() == [table.named([last])[0].name]
    events = [each.command.event for each in registered.registered(*table.named([last]))]
    assert events.count("PreToolUse") == 1
    verbs.uninstall(Uninstall(hosts=[last]))
    assert not any(files(home).values())


def test_a_host_with_no_folder_uses_the_chosen_instance(machine, home, shop):
    assert "claude-desktop" in home.error("install", "--host", "codex", "--instance", "shop")
    assert "not an instance" in home.error("install", "--host", "claude-desktop", "--instance", "/")
    shop.add("port", "5433")
    home.text("install", "--host", "claude-desktop", "--instance", "Shop")
    ((_, server),) = registered.registered(*table.named(["claude-desktop"]))
    for number, folder in enumerate(["/", home.path]):
        given = {"name": "add", "arguments": {"term": f"city {number}", "value": "Lyon"}}
        line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": given})
        machine.execute(server.words, folder, f"{line}\n", server.variables)
    assert shop.json("list")["total"] == 3
    with contextlib.closing(sqlite3.connect(machine.data / "registry.db")) as registry:
        roots = {root for (root,) in registry.execute("SELECT root FROM checkouts")}
    assert roots == {str(shop.path), str(machine.data / ".hosts/claude-desktop")}


VALUES = st.recursive(
    st.integers() | st.sampled_from(["//", "/*", ",]", '"']),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=6,
)
DOCUMENTS = st.dictionaries(st.sampled_from("abc"), VALUES)


@settings(deadline=None, suppress_health_check=[HealthCheck.too_slow])
@given(DOCUMENTS, DOCUMENTS, st.sampled_from([' // "x", }', " /* ] */", " /* a */ // b"]))
def test_a_commented_file_says_the_new_document(old, new, comment):
    text = json.dumps(old, indent=1).replace("\n", f"{comment}\n")
    assert json_file.parse(json_file.rewrite(text.encode(), new), comments=True) == new
