"""MARGENT_SKIP_PROJECTS: names, folders and patterns, with commas between them."""

import fnmatch
import os
import re

from margent_daemon.projects.registry import Checkout, is_within
from margent_daemon.runtime.call import Call
from margent_protocol.system.paths import slashed

VARIABLE = "MARGENT_SKIP_PROJECTS"


def _is_folder(entry: str) -> bool:
    return entry.startswith(("/", "~")) or os.path.isabs(entry)  # the last, with a drive letter


class Skipped:
    def __init__(self, call: Call) -> None:
        listed = call.caller.variables.get(VARIABLE, "")
        entries = list(filter(None, map(str.strip, re.split(f"[,{os.pathsep}]", listed))))
        self._folders = [call.path(entry) for entry in entries if _is_folder(entry)]
        self._names = [entry for entry in entries if not _is_folder(entry)]

    def covers(self, path: str) -> bool:
        return any(is_within(path, folder) for folder in self._folders) or any(
            fnmatch.filter(slashed(path).split("/"), name) for name in self._names
        )

    def covers_project(self, checkout: Checkout) -> bool:
        return self.covers(checkout.common or checkout.root) or checkout.project.name in self._names
