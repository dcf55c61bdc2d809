"""Whether each host runs this installation of Margent."""

import enum
from pathlib import Path

from margent_client import claude_files
from margent_client.hosts import claude_code, plan
from margent_client.hosts.host import Host
from margent_client.hosts.verbs import HOSTS, registration_for
from margent_protocol.address import data_folder, named_data_folder
from margent_protocol.errors import InputError


class State(enum.Enum):
    """Each value ends a sentence about the host."""

    CONNECTED = "is connected."
    OUTDATED = "is set up for another folder or installation. `margent install` updates that."
    UNCONNECTED = "is not connected, so it is told nothing yet. `margent install` connects it."
    UNREADABLE = "has settings that Margent cannot edit. `margent install --dry-run` says why."
    ABSENT = "was not found. Run `margent install` once it is there."


def states() -> dict[str, State]:
    """Returns the state of each host that was found, or else of the first."""
    found = [host for host in HOSTS if host.is_present()] or HOSTS[:1]
    return {host.name: _state_of(host) for host in found}


def waiting() -> list[str]:
    """The hosts that `install` would help."""
    wanting = (State.UNCONNECTED, State.OUTDATED)
    return [name for name, state in states().items() if state in wanting]


def _state_of(host: Host) -> State:
    if not host.is_present():
        return State.ABSENT
    if host is claude_code.HOST and claude_files.relies_on_plugin():
        return State.CONNECTED
    data = Path(data_folder())
    try:
        for folder in (named_data_folder(), str(data)):  # a pointer leads from one to the other
            if not plan.installing([host], registration_for(folder), None, data).edits:
                return State.CONNECTED
        return State.OUTDATED if plan.uninstalling([host], data).edits else State.UNCONNECTED
    except InputError:
        return State.UNREADABLE
