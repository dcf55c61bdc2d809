"""From the name under which Cursor keeps a project's transcripts back to the project's folder."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator

_NOT_IN_NAME = re.compile(r"[^a-z0-9]+")


def folder_named(name: str, likely: str) -> str | None:
    """Returns the folder that has this name, or None if none or several have."""
    drive, _, rest = (slug := _slug(name)).partition("-")
    matches = _matches(f"{drive}:\\", rest) if sys.platform == "win32" else _matches("/", slug)
    found = {os.path.realpath(folder) for folder in matches}
    if slug == _slug(likely):  # a folder above it may not be listable
        found.add(os.path.realpath(likely))
    return found.pop() if len(found) == 1 else None


def _matches(folder: str, slug: str) -> Iterator[str]:
    with contextlib.suppress(OSError):
        for name in os.listdir(folder):
            part, path = _slug(name), os.path.join(folder, name)
            if part and f"{slug}-".startswith(f"{part}-") and os.path.isdir(path):
                yield from [path] if part == slug else _matches(path, slug[len(part) + 1 :])


def _slug(path: str) -> str:
    return _NOT_IN_NAME.sub("-", path.lower()).strip("-")
