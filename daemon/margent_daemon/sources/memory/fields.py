"""From what was typed to what is stored: checked, trimmed and relative to the project."""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from margent_daemon.projects.resolver import Ignored
from margent_daemon.runtime.call import Call
from margent_daemon.sources.memory.body import MemoryBody, split_source
from margent_daemon.text import globs, patterns
from margent_daemon.text.redaction import holds_secret
from margent_protocol.errors import InputError
from margent_protocol.system.paths import slashed_glob


class Source(NamedTuple):
    name: str  # for a file, from its project's root; absolute, if it is in no project
    within: str = ""
    project: str | None = None
    path: str | None = None  # real and absolute, if it is a file that may be read


def cleaned(call: Call, typed: Mapping[str, Any]) -> dict[str, Any]:
    """Body fields for those of `typed` that are not None. An empty option is cleared."""
    fields = {name: value for name, value in typed.items() if value is not None}
    for name in fields.keys() & {"term", "value"}:
        fields[name] = required(name, call.redacted(fields[name]))
    if "category" in fields:
        fields["category"] = call.redacted(fields["category"]).strip() or None
    if "cues" in fields:
        fields["cues"] = _distinct([*map(call.redacted, fields["cues"])])
    if "paths" in fields:
        fields["paths"] = _globs(call, fields["paths"])
    if "commands" in fields:
        spaced = [" ".join(call.redacted(glob).split()) for glob in fields["commands"]]
        fields["commands"] = _distinct(spaced)
    if "forbid" in fields:
        fields["forbid"] = ban(fields["forbid"])
    return fields


def coherent(body: MemoryBody) -> MemoryBody:
    if body.polarity and body.kind != "lesson":
        raise InputError("only a lesson has a polarity; add --kind lesson")
    return body


def source(call: Call, typed: str) -> Source:
    typed = call.redacted(typed)
    if not typed or "\0" in typed or "://" in typed:
        return Source(typed)
    # The whole first, for a file with `#` in its name.
    for file, within in ((typed, ""), split_source(typed)):
        for path in (call.path(file), call.path(os.path.join(call.checkout.root, file))):
            if not os.path.isfile(path):
                continue
            try:
                checkout = call.checkout_of_file(path)
            except Ignored:
                return Source(typed)
            name = checkout and checkout.relative(path)
            return Source(name or path, within, checkout and checkout.project.id, path)
    file, within = split_source(typed)
    may_be_written_later = " " not in file and ("/" in file or "." in file)
    return Source(file, within, call.checkout.project.id if may_be_written_later else None)


def required(name: str, text: str) -> str:
    if not text.strip():
        raise InputError(f"the {name} is empty")
    return text.strip()


def _distinct(texts: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(text.strip() for text in texts if text.strip()))


def _globs(call: Call, typed: Sequence[str]) -> tuple[str, ...]:
    found = tuple(_from_root(call, glob) for glob in _distinct(typed))
    for glob in found:
        globs.check(glob)
    if found and not globs.selecting(found):
        raise InputError("these paths only leave files out; add one that takes some in")
    return found


def _from_root(call: Call, glob: str) -> str:
    """Rewrites a glob from the project's root, if it plainly starts at the current folder."""
    if glob.startswith("!"):
        return "!" + _from_root(call, glob[1:].lstrip("!"))
    glob = slashed_glob(glob)
    is_from_here = bool(os.path.splitdrive(glob)[0]) or glob.split("/")[0] in (".", "..", "~")
    if not (is_from_here or glob.startswith("/")):
        return glob
    relative = call.checkout.relative(call.path(glob))
    if relative is None and is_from_here:
        raise InputError(f"{glob} is outside this project; add the rule from inside that one")
    if relative is None:
        return glob  # anchored, as in .gitignore
    return relative if "/" in relative else f"/{relative or '**'}"


def ban(pattern: str) -> str | None:
    if any(map(holds_secret, re.split(r"[\\\[({*+?|]|\.(?=[*+{])", pattern))):
        raise InputError("the regex spells out a secret, which would be stored; give its shape")
    if pattern and patterns.compiled(pattern).search(b""):
        raise InputError(f"the regex {pattern!r} matches empty text, so it would deny every edit")
    return pattern or None
