"""A host's hook payload, and the output that answers it."""

import json
import re
from dataclasses import dataclass, field
from typing import Annotated, Any, TypeVar

import msgspec

from margent_daemon.sources.conversations.readers.outcomes import Outcome, of_claude
from margent_daemon.text.layout import tokens_in
from margent_daemon.text.shell import SHELLS, Shell

EDITING_TOOLS = frozenset({"Edit", "MultiEdit", "Write", "NotebookEdit"})

# JavaScript writes half of a character that it cut in two. No strict parser accepts that.
_SURROGATES = re.compile(
    rb"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f]..", re.IGNORECASE | re.DOTALL
)

_Decoded = TypeVar("_Decoded")
_Id = Annotated[str, msgspec.Meta(max_length=500)]  # the ledger keeps these


class ToolCall(msgspec.Struct, frozen=True):
    tool_name: str = ""
    tool_input: Any = None  # a batch also holds the calls that the host refused as malformed
    tool_use_id: _Id | None = None


class Event(msgspec.Struct, frozen=True):
    """The fields of a hook's payload that Margent uses. The rest is skipped unread."""

    name: str = msgspec.field(name="hook_event_name")
    session_id: _Id = ""
    agent_id: _Id | None = None
    prompt_id: _Id | None = None
    tool_use_id: _Id | None = None
    cwd: str | None = None
    transcript_path: str | None = None
    agent_transcript_path: str | None = None
    source: Any = None
    prompt: str = ""
    custom_instructions: str | None = None  # typed after /compact
    tool_name: str = ""
    tool_input: dict[str, Any] = {}
    tool_calls: list[ToolCall] = []  # of a batch, or of a tool that does several things at once
    tool_response: msgspec.Raw = msgspec.Raw()  # parsed only for a command
    error: Any = None
    is_interrupt: Any = None

    @property
    def steps(self) -> list["Event"]:
        """One event for each thing that its tool does, such as each file of a patch."""
        if not (self.tool_name and self.tool_calls):
            return [self]
        return [
            msgspec.structs.replace(
                self, tool_name=made.tool_name, tool_input=made.tool_input, tool_calls=[]
            )
            for made in self.tool_calls
        ]

    @property
    def file(self) -> str | None:
        path = self.tool_input.get("file_path") or self.tool_input.get("notebook_path")
        return path if isinstance(path, str) else None

    @property
    def command(self) -> str | None:
        line = self.tool_input.get("command")
        return line if self.tool_name in SHELLS and isinstance(line, str) else None

    @property
    def shell(self) -> Shell:
        return "PowerShell" if self.tool_name == "PowerShell" else "Bash"

    @property
    def outcomes(self) -> list[Outcome]:
        """The command whose end it reports, if there is one."""
        if not (self.command and self.name in ("PostToolUse", "PostToolUseFailure")):
            return []
        has_failed = self.name == "PostToolUseFailure" or self.error is not None
        response = self.error if has_failed else decode(bytes(self.tool_response), object)
        if response is None or self.is_interrupt or not (ending := of_claude(response, has_failed)):
            return []
        return [Outcome(self.tool_use_id, self.command, *ending)]


@dataclass
class Response:
    """What a hook tells its host. It cannot allow a call, which would skip the user's prompt."""

    context: list[str] = field(default_factory=list)
    denials: list[str] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)  # for the user, unless a denial settles it
    notices: list[str] = field(default_factory=list)  # for the user only

    @property
    def tokens(self) -> int:
        return sum(map(tokens_in, [*self.context, *self.denials]))

    def extend(self, other: "Response") -> None:
        self.context += other.context
        self.denials += other.denials
        self.questions += other.questions
        self.notices += other.notices

    def encode(self, event: Event) -> bytes:
        output: dict[str, str] = {}
        if reason := "\n\n".join(self.denials or self.questions):
            decision = "deny" if self.denials else "ask"
            output |= {"permissionDecision": decision, "permissionDecisionReason": reason}
        if self.context:
            output["additionalContext"] = "\n\n".join(self.context)
        whole: dict[str, object] = {}
        if output:
            whole["hookSpecificOutput"] = {"hookEventName": event.name, **output}
        if self.notices:
            whole["systemMessage"] = "\n".join(self.notices)
        return json.dumps(whole).encode() if whole else b""


def parse(payload: bytes) -> Event | None:
    """Returns the event in a payload, or None if it is no hook payload."""
    return decode(payload, Event)


def decode(payload: bytes, shape: type[_Decoded]) -> _Decoded | None:
    payload = _SURROGATES.sub(lambda found: found[1] or rb"\ufffd", payload)
    try:
        return msgspec.json.decode(payload, type=shape)
    except (ValueError, RecursionError):
        return None
