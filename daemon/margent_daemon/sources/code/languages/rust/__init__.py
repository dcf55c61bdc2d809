"""Rust: a module is a file, found from the root of its crate."""

from margent_daemon.sources.code.facts import Facts
from margent_daemon.sources.code.language import Language
from margent_daemon.sources.code.languages.rust.crates import Crates, is_test, tests_for


def _parse(text: str, _suffix: str) -> Facts:
    from margent_daemon.sources.code.languages.rust.reader import RustReader

    return RustReader().read(text)


LANGUAGE = Language("rust", "rust", (".rs",), ("Cargo.toml",), _parse, Crates, is_test, tests_for)
