"""One caller's conversation with the daemon: greeting, lazy start and retry.

A request keeps its id when it is sent again, and the daemon applies an id once. So whenever the
daemon hangs up before it has answered, the answer is to connect again and repeat the request.
"""

from margent_client.transport import Stream
from margent_protocol import VERSION, bare_os, wire
from margent_protocol.address import LOG, SYNC_COPY, data_folder, some_path_to_data

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    OnProgress = Callable[[str, int, int], None]

_ATTEMPTS = 5  # enough for an idle exit and an upgrade to cross one request
_GREETING_SECONDS = 10.0  # a daemon that is merely busy still greets at once
_SANDBOX_VARIABLES = ("CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED")
_IN_SANDBOX = (
    "the daemon cannot be reached from Codex's sandbox. Use Margent's MCP tools"
    " (mcp__margent__query and the rest), or ask to run this command outside the sandbox."
)


def asking(*, may_sync: bool = False) -> tuple[bytes, bytes, bytes]:
    """The start of every request: a new id, this process's folder and its listed variables.

    On a machine that syncs, the whole environment follows after an empty entry, for git alone.
    """
    try:
        folder = bare_os.getcwdb()
    except FileNotFoundError:
        folder = b""
    environ = bare_os.environ()
    pairs = [f"{name}={environ[name]}" for name in wire.CALLER_VARIABLES if name in environ]
    variables = "\0".join(pairs)
    if may_sync or bare_os.exists(f"{some_path_to_data()}/{SYNC_COPY}"):
        variables += "\0\0" + "\0".join(map("=".join, environ.items()))
    return bare_os.urandom(16), folder, bare_os.fsencode(variables)


def receive_frame(stream: Stream) -> bytes:
    return stream.receive(int.from_bytes(stream.receive(wire.HEADER_BYTES), "big"))


class Connection:
    """Connects on first use. Serves one request at a time; `cancel` may come from any thread."""

    def __init__(self) -> None:
        self._data = some_path_to_data()
        self._stream: Stream | None = None
        self._met_a_start = False

    def exchange(self, request: bytes, on_progress: "OnProgress | None" = None) -> bytes:
        """Send one request frame, and return the frame that answers it."""
        if len(request) > wire.MAX_FRAME_BYTES:
            from margent_protocol.errors import InputError

            raise InputError(f"the request is over the limit of {wire.MAX_FRAME_BYTES >> 20} MB")
        problem = f"the daemon keeps hanging up; see {self._data}/{LOG}"
        for _ in range(_ATTEMPTS):
            try:
                stream = self._send(wire.with_length(request))
                while wire.tag_of(reply := receive_frame(stream)) == wire.PROGRESS:
                    if on_progress:
                        (message,), (done, total) = wire.unpack_flat(reply)
                        on_progress(message.decode(), done, total)
                return reply
            except TimeoutError:
                problem = "the daemon does not answer; try `margent service restart`"
                self.close()
                # A start can be slow, as under a virus scanner, and may have ended only just now.
                was_cold, self._met_a_start = self._met_a_start, self._is_starting()
                if not (was_cold or self._met_a_start):
                    break
            except (ConnectionError, FileNotFoundError):
                self.close()
            except OSError as error:
                problem = f"cannot reach the daemon for {self._data}: {error.strerror or error}"
                break
        self.close()
        from margent_protocol.errors import MargentError

        raise MargentError(problem)

    def cancel(self, request_id: bytes) -> None:
        """Ask the daemon to drop the request. Merely hanging up would let it run on."""
        try:
            if stream := self._stream:
                stream.send(wire.with_length(wire.pack_flat(wire.CANCEL, request_id)))
        except OSError:
            pass  # the daemon has gone, and the request with it

    def is_cold(self) -> bool:
        """Whether the wait is for a daemon that is still starting."""
        return self._met_a_start or self._is_starting()

    def _is_starting(self) -> bool:
        from margent_client.launch import is_starting

        return is_starting(self._data)

    def close(self) -> None:
        if self._stream:
            self._stream.close()
            self._stream = None

    def _send(self, request: bytes) -> Stream:
        if self._stream:
            self._stream.send(request)
            return self._stream
        stream = self._stream = self._connect()
        stream.limit_waits(_GREETING_SECONDS)
        stream.send(wire.with_length(wire.pack_flat(wire.HELLO, VERSION.encode())) + request)
        _, (_, leaving) = wire.unpack_flat(receive_frame(stream))
        if leaving:
            raise ConnectionResetError("an older daemon is making way")
        stream.limit_waits(None)
        return stream

    def _connect(self) -> Stream:
        try:
            return Stream(self._data)
        except OSError:
            # A daemon started here would be confined too, and would serve every other caller.
            if any(name in bare_os.environ() for name in _SANDBOX_VARIABLES):
                from margent_protocol.errors import MargentError

                raise MargentError(_IN_SANDBOX) from None
            from margent_client.launch import launch

            self._met_a_start = True
            self._data = data_folder()  # it may have moved since the last connection
            launch(self._data)
            return Stream(self._data)
