"""What Margent puts outside the hosts' files and the data folder, for `uninstall` to take away."""

import os
from pathlib import Path

from margent_client.gui import shortcut
from margent_client.hosts import purge
from margent_protocol import trouble


def find() -> list[Path]:
    counts = Path(trouble.spare_folder(), trouble.FOLDER)
    return [*filter(None, [shortcut.existing()]), *filter(os.path.isdir, [counts])]


def remove(paths: list[Path]) -> None:
    for path in paths:
        purge.delete(path.parent, [path, *(path.iterdir() if path.is_dir() else ())])
    purge.remove_if_empty(Path(trouble.spare_folder()))
