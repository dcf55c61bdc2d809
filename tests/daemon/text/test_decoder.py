import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from margent_daemon.text.decoder import text_of

SHORT = ["é", "£5", "°C", "it’s 3 €", '<meta charset="koi8-r">naïve']
LONGER = ["Größe: 5 µm — “ok”", "金曜日にはデプロイしない", "Привет → ✓", "Não é você 🙂"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", SHORT)
def test_a_short_file_reads_the_same_however_windows_saved_it(text, encoding):
    assert text_of(f"{text}\r\nend".encode(encoding)) == f"{text}\nend"


@pytest.mark.parametrize("mark", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize(("bad", "read"), [(b"\xff", "ÿ"), (b"\x92", "’"), (b"\xe9", "é")])
@pytest.mark.parametrize("text", LONGER)
def test_a_stray_byte_leaves_the_rest_as_it_is(text, bad, read, mark):
    data = mark + f"{text}\n{text} caf".encode() + bad + f" {text}\n".encode()
    assert text_of(data) == f"{text}\n{text} caf{read} {text}\n"


@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
@example("“ﬁne” &amp; ＡＢ e\u0301 \x85 IRMÃ MARIA, cafÃ©")
def test_utf8_is_never_misread(text):
    assert text_of(text.encode()) == text
