"""The user's own words for things."""

import functools

import msgspec

from margent_daemon.runtime.call import Call, Reply
from margent_daemon.runtime.lookup import Found
from margent_daemon.store.records import RecordType, State
from margent_daemon.store.stores import GLOBAL
from margent_daemon.text.layout import columns, one_line
from margent_daemon.text.thesaurus import Thesaurus
from margent_daemon.text.words import key_of, phrase_of
from margent_protocol.errors import InputError, NotFoundError
from margent_protocol.operations import search as ops


class AliasBody(msgspec.Struct, frozen=True):
    word: str
    meaning: str


ALIASES = RecordType("alias", AliasBody)


def add(op: ops.Alias, call: Call) -> Reply[ops.Synonym]:
    body = AliasBody(one_line(call.redacted(op.word)), one_line(call.redacted(op.meaning)))
    if not (phrase_of(body.word) and phrase_of(body.meaning)):
        raise InputError("both the word and its meaning need a letter or a digit")
    is_global = op.is_global or call.instance == GLOBAL
    instance, project = (GLOBAL, None) if is_global else (call.instance, call.claim().id)
    db = call.write(instance)
    if body not in [record.body for record in ALIASES.in_state(db)]:
        ALIASES.create(db, project, body, call.stamp())
    text = f'Searches now take "{body.word}" and "{body.meaning}" as the same.'
    return Reply(ops.Synonym(body.word, body.meaning, instance), text)


def remove(op: ops.AliasRemove, call: Call) -> Reply[ops.Synonyms]:
    doomed = [found for found in _stored(call) if key_of(found.record.body.word) == key_of(op.word)]
    if not doomed:
        raise NotFoundError(f"there is no alias {op.word!r}; `margent aliases` lists them")
    for found in doomed:
        db = call.write(found.instance)
        ALIASES.revise(db, found.record, "removed", call.stamp(), state=State.FORGOTTEN)
    return Reply(_shown(doomed), f'Removed the alias "{one_line(op.word)}".')


def list_(_: ops.Aliases, call: Call) -> Reply[ops.Synonyms]:
    result = _shown(_stored(call))
    rows = [
        (a.word, f"= {a.meaning}", ("[global]" if a.instance == GLOBAL else ""))
        for a in result.aliases
    ]
    return Reply(result, columns(sorted(rows)) or "No aliases.")


def thesaurus(call: Call) -> Thesaurus:
    return _thesaurus_of(tuple(found.record.body for found in _stored(call)))


@functools.lru_cache(maxsize=16)
def _thesaurus_of(aliases: tuple[AliasBody, ...]) -> Thesaurus:
    built = Thesaurus()
    for alias in aliases:
        built.equate([alias.word, alias.meaning])
    return built


def _stored(call: Call) -> list[Found[AliasBody]]:
    return [Found(name, record) for name, db in call.stores() for record in ALIASES.in_state(db)]


def _shown(found: list[Found[AliasBody]]) -> ops.Synonyms:
    return ops.Synonyms(
        [ops.Synonym(f.record.body.word, f.record.body.meaning, f.instance) for f in found]
    )
