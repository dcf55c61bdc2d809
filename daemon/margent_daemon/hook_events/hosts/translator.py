"""Between a host and the daemon: its payload as an event, and the response as its output."""

import json
import re
import shlex
import threading
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from margent_daemon.guard.shell.windows.syntax import is_powershell
from margent_daemon.hook_events.hosts import mcp_tools, patches, quirks, results
from margent_daemon.hook_events.hosts.dialects import (
    DIALECTS,
    FIELDS,
    INPUT_FIELDS,
    PATCH,
    Dialect,
    renamed,
)
from margent_daemon.hook_events.payload import Event, Response, ToolCall, decode, parse
from margent_daemon.sources.conversations.readers.markup import (
    without_editor_context,
    without_injections,
)
from margent_daemon.text.shell import syntax_tree
from margent_protocol.system import paths
from margent_protocol.wire import HOST_VARIABLE

_CANNOT_ASK = (
    "Not done: this host cannot put that question to the user. Tell the user, who can do it by"
    " hand or change the guard's policy. Do not look for a way around it."
)
_MOST_WAITING = 1_000  # sessions with context that is still to be told
_BYTE_ORDER_MARK = "\ufeff".encode()  # on Windows, Cursor sends one or two
_PATCH_IN_SHELL = re.compile(r"\s*apply_patch\b")


class Heard(NamedTuple):
    event: Event
    variables: Mapping[str, str]  # the caller's, naming the host
    dialect: Dialect | None = None  # None for Claude Code
    name: str = ""  # the host's, for the event


class _Marks(msgspec.Struct):
    """The fields that give away a host that has borrowed Claude Code's hooks."""

    session_id: Any = None
    cursor_version: Any = None
    timestamp: Any = None


def hear(payload: bytes, variables: Mapping[str, str]) -> Heard | None:
    """Translates a host's payload into an event. Returns None for what needs no answer."""
    payload = payload.lstrip(_BYTE_ORDER_MARK)
    host = variables.get(HOST_VARIABLE) or _borrower(payload, variables)
    if host in ("copilot", "vscode"):  # they share their registration
        host = "copilot" if "COPILOT_CLI" in variables else "vscode"
    if not (dialect := DIALECTS.get(host)):
        happened = parse(payload)
        return Heard(mcp_tools.as_edits(happened), variables) if happened else None
    if not variables.get(HOST_VARIABLE) and _has_own_hooks(host, variables):
        return None
    fields = renamed(decode(payload, dict[str, Any]) or {}, FIELDS)
    if dialect.shape == "cursor":
        fields = quirks.of_cursor(fields, variables)
    elif dialect.shape == "copilot":
        fields = quirks.of_copilot(fields) or {}
    try:
        happened = mcp_tools.as_edits(_event_of(fields, dialect))
    except msgspec.ValidationError:
        return None
    if happened.name in dialect.deaf_to:
        return None  # or the ledger would book what the model never saw
    return Heard(happened, {**variables, HOST_VARIABLE: host}, dialect, fields["hook_event_name"])


def _borrower(payload: bytes, variables: Mapping[str, str]) -> str:
    if not any(each.mark and f'"{each.mark}"'.encode() in payload for each in DIALECTS.values()):
        return ""  # the usual case, at no second parse
    marks = decode(payload, _Marks)
    if not marks or marks.session_id == variables.get("CLAUDE_CODE_SESSION_ID", ""):
        return ""
    return next((host for host, each in DIALECTS.items() if getattr(marks, each.mark, None)), "")


def _has_own_hooks(host: str, variables: Mapping[str, str]) -> bool:
    file = Path(variables.get("HOME") or Path.home(), DIALECTS[host].own_hooks)
    if host == "copilot" and (moved := variables.get("COPILOT_HOME")):
        file = Path(moved, *file.parts[-2:])
    try:
        return f"{HOST_VARIABLE}=".encode() in file.read_bytes()
    except OSError:
        return False


def _event_of(fields: dict[str, Any], dialect: Dialect) -> Event:
    if dialect.forgets_on_resume and fields.get("source") == "resume":
        fields = fields | {"source": "compact"}
    given = {k: v for k, v in fields.items() if v is not None and k != "tool_response"}
    happened = msgspec.convert(given, Event)
    tool = dialect.tools.get(happened.tool_name, happened.tool_name)
    calls = list(_calls(tool, renamed(happened.tool_input, INPUT_FIELDS)))
    first = calls[0] if calls else ToolCall(tool, {})
    happened = msgspec.structs.replace(
        happened,
        name=dialect.events.get(happened.name, happened.name),
        # Gemini puts the brief in the first prompt, and Codex's extension the open tabs.
        prompt=without_editor_context(without_injections(happened.prompt)),
        tool_name=first.tool_name,
        tool_input=first.tool_input,
        tool_calls=calls if calls[1:] else [],
        error=None,
    )
    if not (happened.command and (ending := results.ending_in(fields, happened.command))):
        return happened
    if ending.has_failed:
        return msgspec.structs.replace(happened, error=f"Exit code 1\n{ending.output}")
    response = msgspec.Raw(msgspec.json.encode({"stdout": ending.output}))
    return msgspec.structs.replace(happened, tool_response=response)


def _calls(tool: str, given: dict[str, Any]) -> Iterator[ToolCall]:
    command, folder = given.get("command"), given.get("workdir")
    if isinstance(command, str) and tool in (PATCH, "Bash"):
        if tool == "Bash":
            yield _shell_call(command, folder if isinstance(folder, str) else "")
        if tool == PATCH or _PATCH_IN_SHELL.match(command):
            yield from patches.edits_in(command)
    elif tool == "Edit" and isinstance(many := given.get("replacements", given.get("files")), list):
        for each in many:
            one = renamed(each, INPUT_FIELDS) if isinstance(each, dict) else {"file_path": each}
            yield ToolCall(tool, one)
    else:
        yield ToolCall(tool, given)


def _shell_call(line: str, folder: str) -> ToolCall:
    """On Windows a host's shell is PowerShell, unless the line shows that it was set to Bash."""
    if paths.IS_WINDOWS and (is_powershell(line) or syntax_tree(line).has_error):
        tool, quoted = "PowerShell", "'" + folder.replace("'", "''") + "'"
    else:
        tool, quoted = "Bash", shlex.quote(folder)
    return ToolCall(tool, {"command": f"cd {quoted}\n{line}" if folder else line})


class Translator:
    """Holds back what a host would drop, until an event at which its model listens."""

    def __init__(self) -> None:
        self._waiting: dict[str, list[str]] = {}
        self._compacted: dict[str, bool] = {}  # sessions, the oldest first
        self._lock = threading.Lock()

    def events_in(self, heard: Heard) -> list[Event]:
        """Returns the event, after the restart that a compaction calls for and its host omits."""
        event, dialect = heard.event, heard.dialect
        if not dialect or dialect.restarts_after_compaction or event.agent_id:
            return [event]
        with self._lock:
            if event.name == "PreCompact":
                self._compacted[event.session_id] = True
                if len(self._compacted) > _MOST_WAITING:
                    del self._compacted[next(iter(self._compacted))]
            is_listening = event.name in ("SessionStart", "UserPromptSubmit", "PostToolUse")
            is_due = is_listening and self._compacted.pop(event.session_id, False)
        if not is_due:
            return [event]
        restart = Event("SessionStart", event.session_id, cwd=event.cwd, source="compact")
        return [restart] if event.name == "SessionStart" else [restart, event]

    def output_for(self, heard: Heard, response: Response) -> bytes:
        if not (dialect := heard.dialect):
            return response.encode(heard.event)
        if response.questions and not (response.denials or dialect.can_ask):
            response = replace(response, denials=[*response.questions, _CANNOT_ASK])
        response = self._timed(heard.event, response, dialect)
        output = response.encode(msgspec.structs.replace(heard.event, name=heard.name))
        if not output or dialect.shape == "claude":
            return output
        return json.dumps(_RESHAPERS[dialect.shape](json.loads(output))).encode()

    def _timed(self, happened: Event, response: Response, dialect: Dialect) -> Response:
        if response.denials:  # the reason is all that every host passes on
            return replace(response, denials=[*response.denials, *response.context], context=[])
        session = happened.session_id
        with self._lock:
            is_early = happened.name == "PreToolUse" and not dialect.tells_before_tool
            if response.context and (is_early or happened.name == "PostToolUseFailure"):
                self._waiting.setdefault(session, []).extend(response.context)
                if len(self._waiting) > _MOST_WAITING:
                    del self._waiting[next(iter(self._waiting))]
                return replace(response, context=[])
            if happened.name in ("PostToolUse", "UserPromptSubmit"):
                earlier = self._waiting.pop(session, [])
                return replace(response, context=[*earlier, *response.context])
        return response


def _for_gemini(output: dict[str, Any]) -> dict[str, Any]:
    specific = output.get("hookSpecificOutput", {})
    if decision := specific.pop("permissionDecision", None):
        output |= {"decision": decision, "reason": specific.pop("permissionDecisionReason")}
    return output


def _for_cursor(output: dict[str, Any]) -> dict[str, Any]:
    specific = output.get("hookSpecificOutput", {})
    if reason := specific.get("permissionDecisionReason"):
        return {"permission": "deny", "user_message": reason, "agent_message": reason}
    context = specific.get("additionalContext")
    told = {"additional_context": context} if context else {}
    is_prompt = specific.get("hookEventName") == "beforeSubmitPrompt"
    return {"continue": True, **told} if is_prompt else told


def _for_copilot(output: dict[str, Any]) -> dict[str, Any]:
    """Repeats the context at the top, where Copilot CLI reads it. VS Code reads the nested one."""
    context = output.get("hookSpecificOutput", {}).get("additionalContext")
    return output | {"additionalContext": context} if context else output


_RESHAPERS = {"gemini": _for_gemini, "cursor": _for_cursor, "copilot": _for_copilot}
