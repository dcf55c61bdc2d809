"""What an instance may be called."""

import re
import unicodedata

from margent_protocol.errors import InputError

LONGEST_NAME = 60
_NAME = re.compile(r"\w(?:[\w.-]*\w)?")
# The data folder's own files, and the names that Windows keeps for devices.
RESERVED = re.compile(
    r"(?:registry|config|daemon|install)\..*|backups|moved-to|trouble\.d"
    r"|(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?"
)


def checked_name(typed: str) -> str:
    """Checks a name and lowers its case, as macOS and Windows would fold it anyway."""
    name = unicodedata.normalize("NFC", typed).lower()
    if len(name) > LONGEST_NAME or not _NAME.fullmatch(name):
        raise InputError(
            f"{typed[:80]!r} is not an instance name. Use up to {LONGEST_NAME} letters, digits "
            "and underscores, with dots or hyphens between them."
        )
    if RESERVED.fullmatch(name):
        raise InputError(f"the instance name {typed!r} is reserved")
    return name
