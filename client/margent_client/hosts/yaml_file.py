"""Changing Continue's `config.yaml`, comments included.

Its servers are a list. The document shows them by name, as every other host has them.
"""

import io
import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from margent_client.hosts.json_file import Document
from margent_protocol import yaml_limits

_SERVERS = "mcpServers"
_FIRST_ITEM = re.compile(r"^\w+:.*\n(?:[ \t]*(?:#.*)?\n)*( *)- ", re.MULTILINE)
_NEVER_WRAP = 2**20


def parse(text: str) -> Document:
    try:
        yaml_limits.check(YAML(typ="safe", pure=True).parse(text))
        document = YAML(typ="safe", pure=True).load(text)
    except YAMLError as error:
        raise ValueError(f"it is not valid YAML ({' '.join(str(error).split())})") from None
    except (LookupError, AttributeError, TypeError):  # as ruamel.yaml raises for `!!bool maybe`
        raise ValueError("it is not valid YAML (a value does not fit its tag)") from None
    if document is None:
        return {}
    if not isinstance(document, dict):
        raise ValueError("it is not a YAML mapping")
    if _SERVERS in document:
        servers = [] if document[_SERVERS] is None else document[_SERVERS]
        if not (isinstance(servers, list) and all(isinstance(each, dict) for each in servers)):
            raise ValueError(f'"{_SERVERS}" is not a list of servers')
        document[_SERVERS] = {
            _name_of(server): {key: value for key, value in server.items() if key != "name"}
            for server in servers
        }
    return document


def rewrite(text: str, document: Document) -> str:
    """Changes `text` to say `document`, in which only the servers may differ."""
    yaml = YAML()
    dash = len(first[1]) if (first := _FIRST_ITEM.search(text)) else 2
    yaml.indent(mapping=2, sequence=dash + 2, offset=dash)
    yaml.preserve_quotes, yaml.width = True, _NEVER_WRAP
    yaml.explicit_start = text.startswith("---")
    laid_out = yaml.load(text)
    if laid_out is None:  # nothing but comments, which no node would carry
        laid_out, written = {}, io.StringIO(text.rstrip() and text.rstrip() + "\n")
        written.seek(0, io.SEEK_END)
    else:
        written = io.StringIO()
    if _SERVERS in document:
        if laid_out.get(_SERVERS) is None:
            laid_out[_SERVERS] = []
        _change_servers(laid_out[_SERVERS], parse(text).get(_SERVERS, {}), document[_SERVERS])
    else:
        del laid_out[_SERVERS]
    yaml.dump(laid_out, written)
    return _with_lost_comments(text, written.getvalue())


def _change_servers(servers: list[Any], old: Document, new: Document) -> None:
    for at, server in reversed(list(enumerate(servers))):
        name = _name_of(server)
        if name not in new:
            del servers[at]
            continue
        for key in old[name].keys() - new[name].keys():
            del server[key]
        server.update({key: v for key, v in new[name].items() if old[name].get(key) != v})
    servers.extend({"name": name, **server} for name, server in new.items() if name not in old)


def _name_of(server: Document) -> str:
    return str(server.get("name") or server.get("uses"))


def _with_lost_comments(before: str, after: str) -> str:
    """Puts back the comments that ruamel.yaml deleted with the entry above them."""
    lines = after.splitlines()
    kept, place = {line.strip() for line in lines}, len(lines)
    for line in reversed(before.splitlines()):
        if line.lstrip().startswith("#") and line.strip() not in kept:
            lines.insert(place, line)
        elif line and not line[0].isspace() and line in lines:
            place = lines.index(line)
    return "\n".join(lines) + "\n"
