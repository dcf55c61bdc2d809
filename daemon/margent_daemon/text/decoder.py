"""The one place where a user's file becomes text."""

from typing import Any

# Of ftfy's repairs, only that of UTF-8 which was read as another encoding is wanted.
_OTHER_REPAIRS: dict[str, Any] = {
    "unescape_html": False,
    "remove_terminal_escapes": False,
    "restore_byte_a0": False,
    "replace_lossy_sequences": False,
    "fix_c1_controls": False,
    "fix_latin_ligatures": False,
    "fix_character_width": False,
    "uncurl_quotes": False,
    "fix_line_breaks": False,
    "fix_surrogates": False,
    "remove_control_chars": False,
    "normalization": None,
}


def text_of(data: bytes) -> str:
    """Decodes UTF-8, UTF-16, Windows-1252 or a mixture, with a line feed for each line ending."""
    text = data.decode(errors="replace")
    if "\ufffd" in text:  # plain UTF-8 is spared the library, which is slow to load and to guess
        import ftfy

        text, encoding = ftfy.guess_bytes(data)
        if not encoding.startswith("utf"):
            text = ftfy.fix_text(text, explain=False, **_OTHER_REPAIRS)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def load() -> None:
    """Imports the library, which is better done while no hook waits."""
    text_of(b"\xe9")
