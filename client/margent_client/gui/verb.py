"""`margent gui`: listen, say where, open the browser and serve."""

import contextlib
import os
import signal
import sys
import threading
import webbrowser
from collections.abc import Callable

import msgspec

from margent_client.gui import calls, shortcut
from margent_client.gui.access import HEADERS, Access
from margent_client.gui.app import application
from margent_client.requests import current_folder
from margent_client.web.gate import policy_for
from margent_client.web.server import Listener
from margent_protocol import frames
from margent_protocol.errors import InputError
from margent_protocol.instance_names import checked_name
from margent_protocol.operations.gui import USUAL_PORT, Gui, Page

_LOOPBACK = "127.0.0.1"


def run(op: Gui, instance: str | None, as_json: bool) -> frames.Result:
    instance = None if instance is None else checked_name(instance)
    current_folder()  # stands for the project, so it must exist
    if op.shortcut:
        file = str(shortcut.make(op.port, instance))
        return frames.Result(msgspec.json.encode(Page(shortcut=file)), f"Made the launcher {file}.")
    _serve(op, instance, as_json)
    return frames.Result(b"", "")


def _serve(op: Gui, instance: str | None, as_json: bool) -> None:
    # The variable chooses where the page opens. Passed on, it would overrule the margin.
    usual = os.environ.pop("MARGENT_INSTANCE", "")
    app = application(instance or (checked_name(usual) if usual else None))
    listener = _listen(op.port)
    access = Access(listener.port)

    def invite() -> str:
        url = f"{listener.url}/?token={access.invite()}"
        print(msgspec.json.encode(Page(url)).decode() if as_json else url, flush=True)
        return url

    url = invite()
    advice = "That address lets one browser in, once. Enter prints another, and Ctrl-C stops."
    print(advice, file=sys.stderr)
    if sys.platform != "win32":
        signal.signal(signal.SIGTTIN, signal.SIG_IGN)  # or reading would halt a background job
    threading.Thread(target=_on_each_enter, args=[invite], daemon=True).start()
    if not op.no_open:
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    policy = policy_for(access.key, listener.address, listener.port)
    policy = policy._replace(without_token=access.intercept, headers=HEADERS)
    listener.serve(app, policy, on_stop=calls.end_all)


def _listen(port: int | None) -> Listener:
    if port is not None:
        return Listener(_LOOPBACK, port)
    try:
        return Listener(_LOOPBACK, USUAL_PORT)  # so that bookmarks last
    except InputError:
        return Listener(_LOOPBACK, 0)


def _on_each_enter(action: Callable[[], object]) -> None:
    with contextlib.suppress(OSError), open(0, "rb", buffering=0, closefd=False) as keyboard:
        for _ in keyboard:
            action()
