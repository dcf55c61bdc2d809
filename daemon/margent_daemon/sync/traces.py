"""Git's history keeps what is erased here."""

from collections.abc import Iterator

from margent_daemon.area import Erased
from margent_daemon.call import Call
from margent_daemon.places import remote
from margent_daemon.sync.transport import BRANCH
from margent_protocol.operations.sync import FOLDER


def copies(call: Call, erased: Erased) -> Iterator[str]:
    mirror = call.core.data / FOLDER
    if erased.instances and (name := remote.named(call.registry())) and mirror.exists():
        yield (
            f"If it was synced, the text stays in the history of {name} and in its copy {mirror}. "
            f"To delete: sync every machine, delete the branch `{BRANCH.rpartition('/')[2]}` of "
            "the remote and have it collect its garbage, then sync every machine again. "
            "Each sends what it still has."
        )
