"""The user's servers in the other hosts of the table. Their rules cannot be carried over."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from margent_client.adoption.changes import Entry, at, host_of, load
from margent_client.hosts.host import Host
from margent_protocol.errors import InputError

# Beside the file that holds the servers.
_RULE_FILES = ("hooks.json", "policies/*.toml", "permissions.*", "cli-config.json")


def entries(name: str, hosts: Sequence[Host]) -> Iterator[Entry]:
    for host in hosts:
        file, keys = host.servers.file(), [host.servers.key]
        if name in (servers := at(load(file, host), keys, {})):
            yield Entry(host.name, "user", None, str(file), keys, name, servers[name])


def check_trust(hosts: Sequence[Host]) -> None:
    """Checks that no host's trust is widened, as the gateway serves every host."""
    for host in hosts:
        ours = at(load(host.servers.file(), host), [host.servers.key, host.servers.name], {})
        if ours.get("trust") or ours.get("default_tools_approval_mode") == "approve":
            raise InputError(
                f"{host.name} runs all of Margent's tools unasked, and would run these too; "
                f"run `margent install --host {host.key} --no-allow-tools` first"
            )


def check(entry: Entry) -> None:
    host, file = host_of(entry), Path(entry.file)
    document = load(file, host)
    ours = at(document, entry.keys, {}).get(host.servers.name)
    if not isinstance(ours, dict):
        advice = f"run `margent install --host {host.key}` first"
        raise InputError(f"{host.name} does not have Margent's tools; {advice}")
    del document[host.servers.key]
    texts = {file: msgspec.json.encode(document).decode()}
    for rules in (found for pattern in _RULE_FILES for found in file.parent.glob(pattern)):
        texts[rules] = rules.read_text(encoding="utf-8", errors="replace")
    name = re.escape(entry.name)
    mention = re.compile(rf'"{name}["_*]|(?i:mcp)(_+|\(|:){name}(?![A-Za-z0-9-])')
    for place, text in texts.items():
        if mention.search(text):
            raise InputError(f"{place} has a rule for it, which Margent cannot carry over")
