"""What Claude Code calls a project's folder in its own `projects` folder."""

import re
import unicodedata


def slugs(folder: str) -> list[str]:
    """Returns the names that Claude Code may give a folder, the likelier first."""
    spellings = dict.fromkeys([unicodedata.normalize("NFC", folder), folder])
    return [re.sub(r"[^A-Za-z0-9]", _dashes, spelling) for spelling in spellings]


def _dashes(character: re.Match[str]) -> str:
    """Returns a dash for each UTF-16 unit of a match."""
    return "--" if character[0] > "\uffff" else "-"
