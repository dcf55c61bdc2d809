"""What `install` and `uninstall` must know of adopted servers."""

from pathlib import Path

from margent_client.adoption import ledger
from margent_protocol.address import data_folder
from margent_protocol.errors import InputError


def adopted_names() -> list[str]:
    """Starts no daemon where nothing was ever adopted."""
    if not ledger.Journal(Path(data_folder())).was_used():
        return []
    return sorted({server.name for server in ledger.servers() if server.adopted})


def refuse_while_adopted(harm: str) -> None:
    if names := adopted_names():
        raise InputError(
            f"that would {harm}: {', '.join(names)}. Run `margent gateway release NAME` first."
        )
