"""Regexes that are compiled on first use. All at once, they took a tenth of the daemon's start."""

import re
from typing import Any, cast


class _Later:
    def __init__(self, source: str, flags: int) -> None:
        self._arguments = source, flags

    def __getattr__(self, name: str) -> Any:
        member = getattr(re.compile(*self._arguments), name)
        setattr(self, name, member)  # so that later uses cost nothing extra
        return member


def regex(source: str, flags: int = 0) -> re.Pattern[str]:
    """Returns a regex that is compiled on first use. The functions of `re` do not take it."""
    return cast(re.Pattern[str], _Later(source, flags))
