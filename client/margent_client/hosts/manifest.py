"""What `install` has done, kept in the data folder so that `uninstall` can undo exactly that."""

import hashlib
from pathlib import Path

import msgspec

from margent_protocol.errors import InputError
from margent_protocol.files import replace_file

FILE = "install.json"
BACKUPS = "backups/hosts"


class Record(msgspec.Struct, frozen=True):
    """One host file."""

    host: str
    original: str | None  # its backup from before the first install; None if there was no file
    folders: list[str]  # made for it, innermost first
    parts: list[str]  # those that Margent added
    written: float = 0  # when Margent last changed it, in epoch seconds


Manifest = dict[str, Record]  # by the file's path


def load(data: Path) -> Manifest:
    file = data / FILE
    try:
        return msgspec.json.decode(file.read_bytes(), type=Manifest)
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, msgspec.DecodeError) as error:
        raise InputError(f"cannot read {file}: {error}. Delete it and try again.") from None


def save(data: Path, manifest: Manifest) -> None:
    if manifest:
        data.mkdir(0o700, parents=True, exist_ok=True)
        replace_file(data / FILE, msgspec.json.format(msgspec.json.encode(manifest)) + b"\n")
    else:
        (data / FILE).unlink(missing_ok=True)


def backup_name(file: Path, content: bytes) -> str:
    """Names a backup after its content, so that it replaces no different one."""
    return f"{BACKUPS}/{hashlib.sha256(content).hexdigest()[:12]}-{file.name.lstrip('.')}"


def back_up(data: Path, file: Path, content: bytes) -> None:
    data.mkdir(0o700, parents=True, exist_ok=True)
    replace_file(data / backup_name(file, content), content)
