"""Reading and changing settings."""

import msgspec

from margent_daemon.guard import policy
from margent_daemon.runtime.call import Call, Reply
from margent_daemon.runtime.settings import FIELDS, Settings, description_of, known_key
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
    key, _, entry = op.key.partition(".")
    if entry:
        policy.check_entry(key, entry)
    call.core.settings.set(op.key, op.value)
    setting = _shown(call.core.settings.load().settings, key)
    return Reply(setting, f"{key} = {_written(setting.value)}")


def _shown(settings: Settings, key: str) -> ops.Setting:
    return ops.Setting(key, getattr(settings, key), getattr(Settings(), key), description_of(key))


def _written(value: object) -> str:
    return msgspec.json.encode(value).decode()
