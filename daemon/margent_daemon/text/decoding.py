"""The one place where a user's file becomes text."""

# With a legacy encoding among these, one bad byte would make all of a UTF-8 file read as that.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")


def text_of(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, with U+FFFD for a bad byte and a line feed for every line ending."""
    import chardet

    found = chardet.detect(data, include_encodings=_ENCODINGS, no_match_encoding="utf-8-sig")
    text = data.decode(found["encoding"] or "utf-8-sig", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def load() -> None:
    """Imports the library, which is better done while no hook waits."""
    text_of(b"")
