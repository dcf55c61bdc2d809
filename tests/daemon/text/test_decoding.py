import pytest
from hypothesis import given
from hypothesis import strategies as st

from margent_daemon.text.decoding import text_of

SHORT = ["é", "£5", "°C", "it’s 3 €", '<meta charset="koi8-r">naïve']


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", SHORT)
def test_a_short_file_reads_the_same_however_windows_saved_it(text, encoding):
    assert text_of(f"{text}\r\nend".encode(encoding)) == f"{text}\nend"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_needs_no_byte_order_mark(encoding):
    assert text_of("Keep the café's cents.".encode(encoding)) == "Keep the café's cents."


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("bad", [b"\xff", b"\x92", b"\xe9", b"\xe2\x80"])
@pytest.mark.parametrize("text", [*SHORT, "金曜日", "Привет → ✓"])
def test_a_bad_byte_costs_one_character(text, bad, mark):
    assert text_of(mark + text.encode() + bad + f" {text}".encode()) == f"{text}\ufffd {text}"


def test_a_legacy_file_keeps_its_lines_and_its_ascii():
    assert text_of("Café prices\r\nKeep cents.".encode("cp1252")) == "Caf\ufffd prices\nKeep cents."


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_utf8_is_never_misread(text):
    assert text_of(text.encode()) == text
