"""The environment in which git reaches the remote: the caller's, held in memory only.

No list of names would do, since a credential helper or an SSH command may read any variable.
"""

import os
import re

from margent_daemon.projects.sync_state import without_credentials
from margent_daemon.runtime.call import Call
from margent_daemon.text.redaction import REDACTED, redact

Environment = dict[str, str]

# These would lead git to the caller's repository, or have it print or log credentials.
_WITHHELD = re.compile(
    r"GIT_(?:DIR|WORK_TREE|IMPLICIT_WORK_TREE|COMMON_DIR|INDEX_FILE|NAMESPACE|PREFIX|CONFIG"
    r"|(?:ALTERNATE_)?OBJECT_DIRECTOR\w+|(?:GRAFT|SHALLOW)_FILE|QUARANTINE_PATH|REPLACE_REF_BASE"
    r"|DEFAULT_HASH|TRACE\w*|CURL_VERBOSE|REDIRECT_\w+)|GCM_TRACE\w*|"
)
_FIXED = {
    "GIT_ALLOW_PROTOCOL": "file:git:http:https:ssh",
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "LC_ALL": "C",
}
_SECRET_NAME = re.compile(r"TOKEN|SECRET|PASSW|KEY$|_PAT$|GIT_CONFIG_VALUE", re.IGNORECASE)
_SHORTEST_SECRET = 8


class _Proven:
    environment: Environment | None = None  # the last that reached the remote


def to_try(call: Call) -> list[Environment]:
    """Returns the caller's environment. A job, whose host may pass on little, has a second."""
    given = {**os.environ, **call.caller.variables, **call.caller.environment}
    own = {name: value for name, value in given.items() if not _WITHHELD.fullmatch(name)} | _FIXED
    if call.caller.channel != "job":
        return [{"GIT_ASKPASS": ""} | own]
    unasked = {"GIT_ASKPASS": ""}  # it may open a window
    proven = call.core.state(_Proven).environment
    own |= unasked
    return [proven | unasked, own] if proven and proven | unasked != own else [own]


def note_success(call: Call, environment: Environment) -> None:
    call.core.state(_Proven).environment = environment


def settings_for(environment: Environment) -> list[str]:
    return [] if environment["GIT_ASKPASS"] else ["credential.interactive=false"]


def masked(complaint: bytes, environment: Environment) -> str:
    """Returns what git or its helpers wrote, fit to be stored."""
    text = complaint.decode(errors="replace")
    for name, value in environment.items():
        if len(value) >= _SHORTEST_SECRET and _SECRET_NAME.search(name):
            text = text.replace(value, REDACTED)
    return redact(without_credentials(text))
