"""OpenCode has plugins in place of hooks. Margent's is a script that runs `margent-hook`."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from margent_client.hosts.entries import hook_variables
from margent_client.hosts.formats import SOURCE
from margent_client.hosts.host import Command, Part, Registration
from margent_client.hosts.json_file import Document

_HEADER = "// Written by `margent install`, which replaces any change.\nconst HOOK = "
_OURS = re.compile(re.escape(_HEADER) + r"(.*);\n")
_EVENT = re.compile(r'\btell\("(\w+)"')  # so `doctor` sees what an older plugin lacks


def plugin(file: Callable[[], Path]) -> Part:
    return Part("hooks", file, _add, _remove, find=_find)


def _add(script: Document, registration: Registration) -> None:
    if script and not _OURS.match(script[SOURCE]):
        raise ValueError("it is not Margent's plugin")
    hook = {"words": registration.hook, "variables": hook_variables(registration, "opencode")}
    body = Path(__file__).with_name("opencode_plugin.js").read_text(encoding="utf-8")
    script[SOURCE] = f"{_HEADER}{json.dumps(hook)};\n\n{body}"


def _remove(script: Document) -> None:
    if _OURS.match(script.get(SOURCE, "")):
        script.clear()


def _find(script: Document) -> Iterator[Command]:
    if found := _OURS.match(script.get(SOURCE, "")):
        hook = json.loads(found[1])
        for event in _EVENT.findall(script[SOURCE]):
            yield Command(hook["words"], hook["variables"], event)
