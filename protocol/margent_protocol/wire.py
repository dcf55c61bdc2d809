"""Framing, and the corner of MessagePack that callers in a hurry handle without a library.

A frame is a four-byte big-endian length and a MessagePack array that starts with its tag.
A *flat* frame holds only bytes and unsigned integers. `frames` declares every frame's fields.
"""

HEADER_BYTES = 4
MAX_FRAME_BYTES = 64 * 2**20

HELLO, WELCOME, HOOK, ARGV, PRINTED, RUN_LOCALLY, PROGRESS, CANCEL, STOP = range(9)
REQUEST, RESULT, FAILURE = range(9, 12)

# Set in a registration: which host runs the program, and where it says that its project is.
HOST_VARIABLE = "MARGENT_HOST"
FOLDER_VARIABLE = "MARGENT_FOLDER"

# Each host sets one of these in its agent's shell.
AGENT_VARIABLES = (
    "CLAUDECODE",
    "CODEX_THREAD_ID",
    "COPILOT_CLI",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "OPENCODE",
)

# All that the daemon learns of a caller's environment.
CALLER_VARIABLES = (
    "HOME",
    "TZ",
    HOST_VARIABLE,
    "MARGENT_INSTANCE",
    "MARGENT_IDLE_MINUTES",
    "MARGENT_SKIP_PROJECTS",
    *AGENT_VARIABLES,
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_PROJECT_DIR",
    "CODEX_HOME",
    "XDG_DATA_HOME",  # OpenCode's store
    "GEMINI_CLI_HOME",
    "COPILOT_HOME",
    # For finding what git ignores.
    "GIT_CONFIG_GLOBAL",
    "XDG_CONFIG_HOME",
    # For reaching the sync remote.
    "GIT_SSH_COMMAND",
    "SSH_AUTH_SOCK",
    # For fetching the model.
    "MARGENT_MODELS_DIR",
    "HF_ENDPOINT",
    "HF_HUB_DISABLE_XET",
    "HF_HUB_DOWNLOAD_TIMEOUT",
    "HF_HUB_ETAG_TIMEOUT",
    "HF_HUB_OFFLINE",
    "HTTPS_PROXY",
    "https_proxy",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
)

_ARRAY = 0x90
_BYTES_WIDTHS = {0xC4: 1, 0xC5: 2, 0xC6: 4}
_INTEGER_WIDTHS = {0xCC: 1, 0xCD: 2, 0xCE: 4, 0xCF: 8}


def with_length(body: bytes) -> bytes:
    return len(body).to_bytes(HEADER_BYTES, "big") + body


def tag_of(body: bytes) -> int:
    return body[1]


def pack_flat(tag: int, *fields: bytes) -> bytes:
    parts = [bytes((_ARRAY + 1 + len(fields), tag))]
    for field in fields:
        marker = 0xC4 if len(field) < 2**8 else 0xC5 if len(field) < 2**16 else 0xC6
        parts += (bytes((marker,)), len(field).to_bytes(_BYTES_WIDTHS[marker], "big"), field)
    return b"".join(parts)


def unpack_flat(body: bytes) -> tuple[list[bytes], list[int]]:
    """The bytes and the integers after a flat frame's tag, each in their order."""
    texts, numbers, at = [], [], 2
    while at < len(body):
        marker = body[at]
        width = _BYTES_WIDTHS.get(marker) or _INTEGER_WIDTHS.get(marker, 0)
        number = int.from_bytes(body[at + 1 : at + 1 + width], "big") if width else marker
        at += 1 + width
        if marker in _BYTES_WIDTHS:
            texts.append(body[at : at + number])
            at += number
        else:
            numbers.append(number)
    return texts, numbers
