"""Reading TOML that someone else wrote."""

import re
import tomllib
from typing import Any

MOST_KEY_PARTS = 100  # tomllib's time and memory grow with the square of their number

_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_KEY = re.compile(
    rf"(?:^|[\[{{,])(?:[ \t]*+{_PART}[ \t]*+\.){{{MOST_KEY_PARTS}}}", re.MULTILINE
)


def loads(text: str) -> dict[str, Any]:
    """Parses TOML. Raises ValueError with the cause."""
    if _LONG_KEY.search(text):
        raise ValueError(f"a key has over {MOST_KEY_PARTS} parts")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
