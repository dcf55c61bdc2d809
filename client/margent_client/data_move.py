"""`margent data move`."""

from pathlib import Path

from margent_client.hosts import purge
from margent_client.init import data_folder as init_data_folder
from margent_client.init.choices import typed_path
from margent_protocol.address import data_folder
from margent_protocol.operations.backups import DataMove, DataMoved


def move(op: DataMove) -> tuple[DataMoved, str]:
    old, new = Path(data_folder()), typed_path(op.dir)
    result = DataMoved(str(new), str(old))
    if new == old:
        purge.finish_move(old)
        return result, f"The data folder is {new} already."
    init_data_folder.check(old, new)
    return result, "\n".join([f"The data folder is now {new}", *init_data_folder.move(old, new)])
