"""Whether the data lies where another machine or program writes too, which SQLite cannot bear."""

import contextlib
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from margent_protocol.operations.health import Check

_NETWORK_SYSTEMS = re.compile(
    r"nfs\d?|cifs|smb\w*|afpfs|afs|webdav|davfs|9p|drvfs|ceph|lustre|gpfs|vboxsf"
    r"|fuse\.(sshfs|rclone|glusterfs|s3fs|gcsfuse|gvfsd-fuse)"
)
_SYNCED_NAMES = re.compile(
    r"Dropbox( \(.+\))?|OneDrive( - .+)?|Google ?Drive|My Drive|iCloud ?Drive|Nextcloud|ownCloud"
    r"|pCloud ?Drive|CloudStorage|Mobile Documents"
)
_SYNC_MARKS = (".dropbox.cache", ".stfolder")  # at the top of what Dropbox or Syncthing syncs
# A line of `mount`, on Linux and on macOS.
_MOUNT = re.compile(r".+? on (/.*?) (?:type (\S+) \(|\((\w+)[,)])")
_REMOTE_DRIVE = 4  # to GetDriveType


def check(data: Path) -> Iterator[Check]:
    data = data.resolve()
    if _is_synced(data):
        place = "in a cloud-synced folder"
    elif _is_remote(data):
        place = "on a network drive"
    else:
        return
    summary = f"is {place}, where its databases can be damaged; move it"
    yield Check("data folder", "note", summary, str(data), "margent init --data LOCAL_FOLDER")


def is_network_mount(folder: Path, listing: str) -> bool:
    """Judges by the innermost mount around the folder, in the output of `mount`."""
    found = filter(None, map(_MOUNT.match, listing.splitlines()))
    systems = {Path(mount[1]): mount[2] or mount[3] for mount in found}
    nearest = next((systems[each] for each in (folder, *folder.parents) if each in systems), "")
    return bool(_NETWORK_SYSTEMS.fullmatch(nearest))


def _is_synced(folder: Path) -> bool:
    marks = (each / mark for each in (folder, *folder.parents) for mark in _SYNC_MARKS)
    return any(map(_SYNCED_NAMES.fullmatch, folder.parts)) or any(map(os.path.exists, marks))


def _is_remote(folder: Path) -> bool:
    if sys.platform == "win32":
        import ctypes

        return bool(ctypes.windll.kernel32.GetDriveTypeW(folder.anchor) == _REMOTE_DRIVE)
    with contextlib.suppress(OSError):
        program = "/sbin/mount" if sys.platform == "darwin" else "mount"
        listing = subprocess.run([program], capture_output=True).stdout
        return is_network_mount(folder, os.fsdecode(listing))
    return False
