"""Reading and changing settings."""

import msgspec

from margent_daemon.guard import policy
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.runtime.settings import (
    FIELDS,
    TABLES,
    Settings,
    description_of,
    from_text,
    known_key,
)
from margent_daemon.search.embeddings import models
from margent_daemon.text.layout import columns
from margent_protocol.operations import admin as ops


def list_(_: ops.ConfigList, call: Call) -> Reply[ops.SettingList]:
    settings, problems = call.core.settings.load()
    found = [_shown(settings, key) for key in FIELDS]
    rows = [(f"{each.key} = {_written(each.value)}", f"# {each.description}") for each in found]
    return Reply(ops.SettingList(found, problems), columns(rows), status=int(bool(problems)))


def get(op: ops.ConfigGet, call: Call) -> Reply[ops.Setting]:
    setting = _shown(call.settings, known_key(op.key))
    return Reply(setting, _written(setting.value))


def set_(op: ops.ConfigSet, call: Call) -> Reply[ops.Setting]:
    key, dot, entry = op.key.partition(".")
    if dot and key in TABLES:
        if op.value:
            policy.check_entry(key, entry)
        call.core.settings.put_entry(key, entry, op.value)
    else:
        value = from_text(op.key, op.value)
        for name in value if key in TABLES else ():
            policy.check_entry(key, name)
        if key == "model" and value:
            models.check_usable(call, value)
        call.core.settings.put(key, value)
    setting = _shown(call.core.settings.load().settings, key)
    return Reply(setting, f"{key} = {_written(setting.value)}")


def _shown(settings: Settings, key: str) -> ops.Setting:
    return ops.Setting(key, getattr(settings, key), getattr(Settings(), key), description_of(key))


def _written(value: object) -> str:
    return msgspec.json.encode(value).decode()
