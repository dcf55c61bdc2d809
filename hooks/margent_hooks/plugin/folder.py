"""The plugin's data folder, which the host deletes with the plugin. No memory is kept in it."""

from __future__ import annotations

import os
from pathlib import Path

from margent_protocol import version_order

BUILT = "built"  # in an environment, once it is whole


class PluginFolder:
    def __init__(self, path: Path, version: str) -> None:
        self.path = path
        self.version = version
        self.environments = path / "environments"
        self.environment = self.environments / version
        self.current = path / "current"  # a link to the environment that was built last
        self.command = path / "bin/margent"
        self.lock = path / "build.lock"
        self.log = path / "build.log"
        self.failure = path / "failed"  # why the last build failed
        self.notice = path / "notice"  # what the user has yet to be told

    def is_built(self) -> bool:
        return _works(self.environment)

    def usable(self) -> Path | None:
        """This version's environment or, until that is built, the one before."""
        return next(filter(_works, (self.environment, self.current)), None)

    def outdated(self) -> list[Path]:
        """Lists the old environments, but for the latest, which open sessions still run from."""
        others = [each for each in self.environments.iterdir() if each != self.environment]
        return sorted(others, key=lambda each: (_works(each), version_order(each.name)))[:-1]

    def leave_notice(self, text: str) -> None:
        draft = self.notice.with_suffix(".new")
        draft.write_text(text, encoding="utf-8")
        draft.replace(self.notice)

    def take_notice(self) -> str:
        """Takes the waiting notice. Of sessions that race, one gets it."""
        try:
            text = self.notice.read_text(encoding="utf-8")
            self.notice.unlink()
        except FileNotFoundError:
            return ""
        return text


def _works(environment: Path) -> bool:
    return (environment / BUILT).exists() and os.access(environment / "bin/python", os.X_OK)
