"""`config.toml`: every setting, its default, and reading and changing the file."""

import contextlib
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args

import msgspec
from msgspec import Meta

from margent_protocol.errors import InputError
from margent_protocol.files import replace_file
from margent_protocol.messages import invalid_value, suggesting
from margent_protocol.operations.guard import Outcome

FILE = "config.toml"
LAST_GOOD = "config.last-good.json"
LARGEST_BYTES = 256 * 1024
LONGEST_PAUSE_HOURS = 12
_MOST_BAD_LINES = 20


class Settings(msgspec.Struct, frozen=True):
    hints: Annotated[bool, Meta(description="Give hints with prompts")] = True
    hint_budget_chars: Annotated[
        int, Meta(ge=0, le=4_000, description="The most that a prompt's hints may take")
    ] = 600
    rule_budget_chars: Annotated[
        int, Meta(ge=300, le=5_000, description="The most that a file's rules may take")
    ] = 1_500
    many_dependents: Annotated[
        int,
        Meta(ge=0, description="Warn before an edit of a file with this many importers; 0: never"),
    ] = 10
    brief_budget_tokens: Annotated[
        int, Meta(ge=0, le=2_000, description="The most that a session's brief may take")
    ] = 400
    place_budget_tokens: Annotated[
        int, Meta(ge=0, le=2_000, description="The most that is restored after a compaction")
    ] = 600
    reorient_after_days: Annotated[
        float, Meta(ge=0, le=3_650, description="The absence after which to reorient; 0 for never")
    ] = 7.0
    nudges: Annotated[bool, Meta(description="Suggest recording what a prompt teaches")] = True
    learning: Annotated[
        bool, Meta(description="Bring up pitfalls, your instructions and where work stopped")
    ] = True
    capture: Annotated[bool, Meta(description="Keep conversations as they happen")] = True
    auto_scan_files: Annotated[
        int, Meta(ge=0, description="The most source files that are scanned unasked; 0 for never")
    ] = 20_000
    pause_hours: Annotated[
        float, Meta(gt=0, le=LONGEST_PAUSE_HOURS, description="How long `gates off` lasts")
    ] = 12.0
    guard: Annotated[bool, Meta(description="Check edits and shell commands first")] = True
    guard_rules: Annotated[
        dict[str, Outcome], Meta(description="The guard's outcome for a rule, by its name")
    ] = {}
    guard_paths: Annotated[
        dict[str, Outcome], Meta(description="The guard's outcome for writing a file, by glob")
    ] = {}
    guard_commands: Annotated[
        dict[str, Outcome], Meta(description="More commands for the guard to stop, by glob")
    ] = {}
    spec_preamble: Annotated[
        bool, Meta(description="Start each chunk of a plan with workflow rules")
    ] = False
    spec_command_log: Annotated[
        str, Meta(description="The file in which a chunk asks for commands to be logged")
    ] = ""
    test_report_folder: Annotated[
        str, Meta(description="Where `test-map` reports go; a relative folder is in the project")
    ] = ""
    flash_min_gap: Annotated[
        int, Meta(ge=0, description="A flash comes at most once in this many pulses; 0 for never")
    ] = 3
    cache_ttl_seconds: Annotated[
        float, Meta(ge=0, le=86_400, description="How long `pulse` keeps what a source found")
    ] = 60.0
    cache_max_size: Annotated[
        int, Meta(ge=0, le=10_000, description="How many topics `pulse` keeps in its cache")
    ] = 100
    prewarm: Annotated[bool, Meta(description="Start the gateway's workers with a session")] = True
    gateway_start_seconds: Annotated[
        float, Meta(gt=0, le=3_600, description="How long a worker may take to start")
    ] = 60.0
    gateway_call_seconds: Annotated[
        float, Meta(gt=0, le=86_400, description="How long a call to a worker's tool may take")
    ] = 600.0
    gateway_heartbeat_seconds: Annotated[
        float, Meta(ge=0, le=3_600, description="How often a worker is pinged; 0 for never")
    ] = 30.0
    gateway_backoff_seconds: Annotated[
        float, Meta(gt=0, le=300, description="The first wait before a failing worker restarts")
    ] = 1.0
    gateway_idle_minutes: Annotated[
        float, Meta(ge=0, le=10_080, description="An unused worker sleeps after this; 0 for never")
    ] = 20.0
    backup_daily: Annotated[bool, Meta(description="Back up each changed store once a day")] = True
    backup_max_mb: Annotated[
        float, Meta(ge=0, le=1e9, description="The size above which old backups are deleted")
    ] = 1_000.0
    sync_auto: Annotated[bool, Meta(description="Sync in the background")] = False
    sync_conversations: Annotated[bool, Meta(description="Sync conversations too")] = False
    model: Annotated[
        str, Meta(description="Another model for vectors: a Hugging Face name or a folder")
    ] = ""


FIELDS = {field.name: field for field in msgspec.structs.fields(Settings)}
TABLES = {name for name in FIELDS if isinstance(getattr(Settings(), name), dict)}


class Loaded(NamedTuple):
    """The settings in force, and the file's mistakes, each of which costs only its line."""

    settings: Settings
    problems: list[str]


def description_of(key: str) -> str:
    description: str = get_args(FIELDS[key].type)[1].description
    return description


def known_key(key: str) -> str:
    if key not in FIELDS:
        raise InputError(suggesting(f"there is no setting {key!r}", key, FIELDS))
    return key


class SettingsFile:
    def __init__(self, data: Path) -> None:
        self.path = data / FILE
        self._last_good = data / LAST_GOOD
        self._loaded = Loaded(Settings(), [])
        self._version: list[int] | None = None
        self._changing = threading.Lock()

    def load(self) -> Loaded:
        """Reads the file again only when it has changed."""
        try:
            status = self.path.stat()
            version = [status.st_ino, status.st_mtime_ns, status.st_ctime_ns, status.st_size]
        except OSError as error:
            version = [error.errno or 0]
        if version != self._version:
            self._loaded = self._parse()
            self._version = version
            self._remember(self._loaded.settings)
        return self._loaded

    def put(self, key: str, value: Any) -> None:
        """Sets a key. In a table, the entries that stay keep their comments."""
        value = checked(key, value)
        with self._editing() as document:
            if key not in TABLES or not isinstance(table := document.get(key), dict):
                document[key] = value
                return
            for name in [name for name in table if name not in value]:
                del table[name]
            is_reordered = [*table] != [*value][: len(table)]
            for name, outcome in value.items():
                if is_reordered and name in table:
                    table[name] = table.pop(name)
                table[name] = outcome

    def put_entry(self, key: str, name: str, outcome: str) -> None:
        """Changes an entry where it stands, adds it last, or removes it if `outcome` is empty."""
        if outcome:
            checked(key, {name: outcome})
        with self._editing() as document:
            if not isinstance(document.setdefault(key, {}), dict):
                raise InputError(f"{self.path}: {key} is not a table")
            if outcome:
                document[key][name] = outcome
            elif document[key].pop(name, None) is None:
                raise InputError(f"{key} has no entry {name!r}")

    @contextlib.contextmanager
    def _editing(self) -> Iterator[Any]:
        """The file as it is now, with its comments. One that does not parse is left alone."""
        import tomlkit

        with self._changing:
            text = self._text()
            try:
                document = tomlkit.parse(text)
            except (ValueError, tomlkit.exceptions.TOMLKitError) as error:
                raise InputError(
                    f"{self.path} cannot be read: {error}. Mend that first; nothing was changed."
                ) from None
            yield document
            replace_file(self.path, document.as_string().encode())

    def _text(self) -> str:
        try:
            if self.path.stat().st_size > LARGEST_BYTES:
                raise InputError(f"{self.path} is over the limit of {LARGEST_BYTES // 1024} KB")
            return self.path.read_bytes().decode("utf-8-sig")
        except FileNotFoundError:
            return ""
        except UnicodeDecodeError:
            raise InputError(f"{self.path} is not UTF-8; save it as UTF-8") from None
        except OSError as error:
            raise InputError(f"{self.path} cannot be read: {error.strerror}") from None

    def _parse(self) -> Loaded:
        try:
            written, faults = _readable_part(self._text())
        except InputError as error:
            return Loaded(self._recalled(), [str(error)])
        values = _valid_part(written, faults)
        if not faults:
            return Loaded(Settings(**values), [])
        last = self._recalled()
        tables = {key: getattr(last, key) | values[key] for key in TABLES & values.keys()}
        settings = msgspec.structs.replace(last, **values | tables)
        return Loaded(settings, [f"{self.path}: {fault}" for fault in faults])

    def _recalled(self) -> Settings:
        """The settings that were last in force, in this daemon or an earlier one."""
        if self._version is None:
            with contextlib.suppress(OSError, msgspec.DecodeError):
                return msgspec.json.decode(self._last_good.read_bytes(), type=Settings)
        return self._loaded.settings

    def _remember(self, settings: Settings) -> None:
        with contextlib.suppress(OSError):  # a full disk must not stop the settings being read
            if settings == Settings():
                self._last_good.unlink(missing_ok=True)
            else:
                replace_file(self._last_good, msgspec.json.encode(settings))


def _readable_part(text: str) -> tuple[dict[str, Any], list[str]]:
    """What the text says without the lines that are not TOML, and what is wrong with those."""
    if not text:
        return {}, []
    import tomlkit

    lines, faults = text.split("\n"), list[str]()
    while len(faults) < _MOST_BAD_LINES:
        try:
            return tomlkit.parse("\n".join(lines)).unwrap(), faults
        except (ValueError, tomlkit.exceptions.TOMLKitError) as error:
            faults.append(str(error))
            at = getattr(error, "line", 0) - 1
            if not (0 <= at < len(lines) and lines[at].strip()):
                break
            lines[at] = ""
    return {}, faults[:1]


def _valid_part(written: dict[str, Any], faults: list[str]) -> dict[str, Any]:
    """The values and table entries that their settings allow. Adds the others' faults."""
    values: dict[str, Any] = {}
    for key, value in written.items():
        is_table = key in TABLES and isinstance(value, dict)
        for part in [{name: entry} for name, entry in value.items()] if is_table else [value]:
            try:
                valid = checked(key, part)
            except InputError as error:
                faults.append(str(error))
            else:
                values[key] = values.get(key, {}) | valid if is_table else valid
    return values


def from_text(key: str, typed: str) -> Any:
    """The value of a setting, from text that is TOML where a word is not enough."""
    import tomlkit

    value = typed
    if get_args(FIELDS[known_key(key)].type)[0] is not str:
        with contextlib.suppress(ValueError, tomlkit.exceptions.TOMLKitError):
            value = tomlkit.value(typed).unwrap()
    return checked(key, value)


def checked(key: str, value: Any) -> Any:
    """The value as its setting holds it, or an error that says what the setting takes."""
    if key in TABLES:
        if not isinstance(value, dict):
            example = '{"name" = "block"}'
            raise InputError(f"{key} cannot be {value!r}: it must be a table, such as {example}")
        for name, outcome in value.items():
            if outcome not in get_args(Outcome):
                choices = ", ".join(get_args(Outcome))
                raise InputError(f"{key}.{name} cannot be {outcome!r}: choose from {choices}")
    try:
        return msgspec.convert(value, FIELDS[known_key(key)].type)
    except msgspec.ValidationError as error:
        raise InputError(f"{key} cannot be {value!r}: {invalid_value(error)}") from None
