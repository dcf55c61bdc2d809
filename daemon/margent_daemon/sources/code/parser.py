"""From a file's text to the row that stores its facts. Workers import this, so it stays light."""

import gc
import hashlib
import logging
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from margent_daemon.runtime.log import describe
from margent_daemon.sources.code.discovery import language_of, suffix_of
from margent_daemon.sources.code.facts import FIXTURE, FIXTURES, MOUNTS, UNNAMED, Facts, Import
from margent_daemon.text.redaction import holds_secret, redact, redact_within
from margent_protocol import VERSION

_log = logging.getLogger(__name__)

EDITION = VERSION  # another release may find other facts in the same bytes
DEFINED, MENTIONED = "d", "m"
PARSER_FAULT = 2

decode_facts = msgspec.msgpack.Decoder(Facts).decode
decode_imports = msgspec.msgpack.Decoder(list[Import]).decode


class Parse(NamedTuple):
    """The columns of `code_parses` after the digest, and then its `code_names`."""

    has_errors: int  # 0, 1 or PARSER_FAULT
    definitions: int
    namespaces: str
    defined: str
    imports: bytes
    facts: bytes
    keys: str


def digest_of(file: str, data: bytes) -> bytes:
    return hashlib.sha256(f"{EDITION} {suffix_of(file)} ".encode() + data).digest()[:16]


def key_of(role: str, name: str) -> str:
    """Returns a name's search key: one token, whatever its characters and case."""
    return f"{role}{zlib.crc32(name.encode(errors='replace')):x}"


def parse_all(sources: Sequence[tuple[str, str]]) -> list[Parse]:
    return [_parse(file, text) for file, text in sources]


def parse_in_worker(sources: Sequence[tuple[str, str]]) -> list[Parse]:
    """Collects garbage once to a batch, and never again looks at what outlives that."""
    gc.disable()
    parses = parse_all(sources)
    gc.collect(0)
    return parses


def unparsed() -> Parse:
    return encoded(Facts(has_errors=True))


def facts_in(file: str, text: str) -> Facts:
    """Parses a file of a known language. The facts are not yet redacted."""
    language = language_of(file)
    assert language
    try:
        return language.parse(text.replace("\0", " "), suffix_of(file))  # grammars end at a NUL
    except RecursionError:
        return Facts(has_errors=True)
    except Exception as error:  # noqa: BLE001 - a parser's fault costs only this file
        _log.error("the %s parser failed: %s", language.name, describe(error))
        return Facts(has_failed=True)


def _parse(file: str, text: str) -> Parse:
    try:
        return encoded(_redacted(facts_in(file, text)))
    except UnicodeEncodeError:  # a literal spells half of a surrogate pair
        return unparsed()
    except Exception as error:  # noqa: BLE001 - a parser's fault costs only this file
        _log.error("storing a file's facts failed: %s", describe(error))
        return encoded(Facts(has_failed=True))


def _redacted(facts: Facts) -> Facts:
    """Redacts a file's facts. Most have no secret, which one look at their literals tells."""
    routes = [*facts.routes, *(mount.at for mount in facts.mounts)]
    texts = [
        *(text for one in facts.definitions for text in (one.name, one.signature)),
        *(text for one in facts.definitions for text in (one.caller, *one.provides)),
        *{text for one in facts.uses if one.name.root == FIXTURE for text in one.name.path},
        *(text for one in routes for text in (one.path, one.handler, *(one.router or ()))),
        *(mount.module for mount in facts.mounts),
        *{text for one in facts.imports for text in (one.module, one.name)},
        *facts.exports,
        *(facts.star_names or ()),
        *(text for table in facts.tables for text in (table.name, table.model, *table.columns)),
    ]
    if not holds_secret("\n".join(filter(None, texts))):
        return facts
    facts = replace(facts, exports={redact(key): name for key, name in facts.exports.items()})
    return msgspec.convert(redact_within(msgspec.to_builtins(facts)), Facts)


def encoded(facts: Facts) -> Parse:
    defined = dict.fromkeys(definition.name for definition in facts.definitions)
    names = [
        *(use.name for use in facts.uses),
        *facts.exports.values(),
        *(base for definition in facts.definitions for base in definition.bases),
        *(definition.returns for definition in facts.definitions if definition.returns),
    ]
    mentioned = {step for name in names for step in name.path} - UNNAMED
    mentioned.update(facts.exports, (one.name for one in facts.imports if one.name))
    if provided := [name for definition in facts.definitions for name in definition.provides]:
        mentioned.update(provided, [FIXTURES])
    mentioned.update([MOUNTS] if facts.mounts else ())
    keys = [key_of(DEFINED, name) for name in {name.rpartition(".")[2] for name in defined}]
    keys += (key_of(MENTIONED, name) for name in mentioned)
    return Parse(
        PARSER_FAULT if facts.has_failed else facts.has_errors,
        len(facts.definitions),
        "\n".join(facts.namespaces),
        "\n".join(defined),
        msgspec.msgpack.encode(facts.imports),
        msgspec.msgpack.encode(facts),
        " ".join(keys),
    )
