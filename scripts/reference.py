"""Writes docs/commands.md and docs/settings.md from the catalogue and the settings."""

from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import msgspec

from margent_daemon.runtime import settings
from margent_protocol.catalogue import MORE, SECTIONS, tool_name
from margent_protocol.command_line import free_text_of, without_limits
from margent_protocol.declaration import (
    AnyOperation,
    Field,
    Mcp,
    description_of,
    fields_of,
    result_type_of,
)
from margent_protocol.synonyms import SYNONYMS

DOCS = Path(__file__).parent.parent / "docs"
_NOTICE = "<!-- Written by scripts/reference.py: change the code, then run it. -->"

_COMMANDS_OPENING = """\
Every verb takes `--instance NAME`, which applies to that call only, and `--json`, which prints the
result object. Where `TEXT...` is shown, quotes are optional; put `--` before text that starts with
a hyphen. `margent help VERB` explains a verb in the terminal, and `margent --install-completion`
sets up completion in bash, zsh, fish or PowerShell.

| Exit status | Meaning |
|---|---|
| 0 | Done |
| 1 | No answer, or a check found something |
| 2 | Bad usage or input |
| 3 | The service or a store failed |

In [`batch`](#batch) and over [MCP](mcp.md), a field is named after its argument or flag, in lower
case with `_` for a hyphen, unless another name is given below."""

_SETTINGS_OPENING = """\
Settings are kept in `config.toml` in the data folder, and take effect without a restart. Edit the
file, or use `margent config list`, `margent config get KEY` and `margent config set KEY VALUE`,
which keeps your comments. A mistake costs only its own line: the last good value stays in
force, also after a restart, and each command and each session's start names the line."""

_VARIABLES = """\
| Variable | Default | Meaning |
|---|---|---|
| `MARGENT_DATA_DIR` | `~/.margent` | The data folder: stores, settings and the log |
| `MARGENT_INSTANCE` | The repository's own | The instance to use, unless `--instance` names one |
| `MARGENT_MODELS_DIR` | `models` in the data folder | Where models are fetched to |
| `MARGENT_IDLE_MINUTES` | `30` | How long the daemon stays with no work; fractions are allowed |
| `MARGENT_HOST`, `MARGENT_FOLDER` | None | Set by `install`: the [host](hosts.md) and its project |
| `MARGENT_SKIP_PROJECTS` | None | Names or folders, with commas, that are left out |"""


def pages() -> dict[Path, str]:
    parts = {"commands.md": _commands(), "settings.md": _settings()}
    return {DOCS / name: "\n\n".join([_NOTICE, *blocks]) + "\n" for name, blocks in parts.items()}


def _commands() -> list[str]:
    index = [f"- **{title}:** {', '.join(map(_link, ops))}" for title, ops in SECTIONS.items()]
    blocks = ["# Commands", "\n".join(index), _COMMANDS_OPENING, _synonyms()]
    for title, ops in SECTIONS.items():
        blocks += [f"## {title}", *map(_verb, ops)]
    return blocks


def _synonyms() -> str:
    pairs = ", ".join(f"`{typed}` for `{verb}`" for typed, verb in SYNONYMS.items())
    return f"The command line also takes {pairs}."


def _link(op: type[AnyOperation]) -> str:
    return f"[{op.declared.verb}](#{op.declared.verb.replace(' ', '-')})"


def _verb(op: type[AnyOperation]) -> str:
    verb, example = op.declared.verb, op.declared.example
    lines = [_field(field, field == free_text_of(op)) for field in fields_of(op)]
    blocks = [
        f"### {verb}",
        " ".join(description_of(op)),
        f"    {example}" if example != f"margent {verb}" else "",
        "\n".join(lines),
        " ".join(filter(None, [_result(op), _over_mcp(op)])),
    ]
    return "\n\n".join(filter(None, blocks))


def _field(field: Field, is_free_text: bool) -> str:
    plain = without_limits(field.type)
    is_list = plain in (list[str], list[str] | None)
    spelling = field.flag or field.name.upper() + ("..." if is_free_text or is_list else "")
    notes = []
    if field.flag and field.required:
        notes.append("required")
    if not field.flag and not field.required and not field.default:
        notes.append("optional")
    if field.flag and is_list:
        notes.append("repeatable")
    if field.flag and plain == bool | None:
        notes.append(f"or `--no-{field.flag[2:]}`")
    if field.also:
        notes.append(f"or `{field.also}`")
    if choices := _choices(plain):
        notes.append(choices)
    if field.default:
        notes.append(f"default `{field.default}`")
    if field.flag and field.flag[2:].replace("-", "_") != field.name:
        notes.append(f"field `{field.name}`")
    return f"- `{spelling}`: {field.description}" + (f" ({'; '.join(notes)})" if notes else "")


def _choices(annotation: Any) -> str:
    if get_origin(annotation) is Literal:
        return ", ".join(f"`{choice}`" for choice in get_args(annotation))
    return "".join(map(_choices, get_args(annotation)))


def _result(op: type[AnyOperation]) -> str:
    result = result_type_of(op)
    names = [f"`{field.encode_name}`" for field in msgspec.structs.fields(result)]
    first = next(o for ops in SECTIONS.values() for o in ops if result_type_of(o) is result)
    if names and first is not op:
        return f"Result: as for {_link(first)}."
    return f"Result: {', '.join(names)}." if names else ""


def _over_mcp(op: type[AnyOperation]) -> str:
    if op.declared.mcp in (Mcp.NO, Mcp.RELAYED):
        return ""
    if op.declared.mcp is Mcp.BY_NAME:
        return f"MCP: through `{MORE}`."
    return f"MCP: the tool `{tool_name(op.declared.verb)}`."


def _settings() -> list[str]:
    defaults = settings.Settings()
    rows = [
        f"| `{key}` | `{msgspec.json.encode(getattr(defaults, key)).decode()}` "
        f"| {_allowed(*get_args(field.type)[:2])} | {settings.description_of(key)} |"
        for key, field in settings.FIELDS.items()
    ]
    table = "\n".join(["| Key | Default | Allowed | Meaning |", "|---|---|---|---|", *rows])
    return ["# Settings", _SETTINGS_OPENING, table, "## Environment variables", _VARIABLES]


def _allowed(annotation: Any, meta: msgspec.Meta) -> str:
    if annotation is bool:
        return "`true`, `false`"
    limits = {"at least": meta.ge, "above": meta.gt, "at most": meta.le, "below": meta.lt}
    bounds = ", ".join(f"{words} {n:,.12g}" for words, n in limits.items() if n is not None)
    kinds = {int: "a whole number", float: "a number", str: "text", dict: "a table"}
    return (
        bounds or _choices(annotation) or kinds.get(get_origin(annotation) or annotation, "a list")
    )


if __name__ == "__main__":
    DOCS.mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
