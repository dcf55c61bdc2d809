from pathlib import Path

import pytest

from margent_client.diagnosis import drives

MOUNTS = """\
/dev/sda1 on / type ext4 (rw,relatime)
auto.home on /home type autofs (rw)
files:/export/home on /home type nfs4 (rw,vers=4.2)
/dev/sdb1 on /home/me/local type xfs (rw)
me@box:/ on /mnt/my box type fuse.sshfs (rw,nosuid)
//me@nas/Team%20Files on /Volumes/Team Files (smbfs, nodev, nosuid, mounted by me)
/dev/disk4s1 on /Volumes/Stick (apfs, local, journaled)
"""


@pytest.mark.parametrize(
    ("folder", "is_remote"),
    [
        ("/home/me/.margent", True),
        ("/home/me/local/margent", False),
        ("/homes/margent", False),
        ("/mnt/my box/margent", True),
        ("/Volumes/Team Files/margent", True),
        ("/Volumes/Stick/margent", False),
    ],
)
def test_the_innermost_mount_decides(folder, is_remote):
    assert drives.is_network_mount(Path(folder), MOUNTS) is is_remote


@pytest.mark.parametrize(
    ("name", "is_synced"),
    [
        ("Dropbox (Acme)", True),
        ("OneDrive - Acme", True),
        ("Library/Mobile Documents/com~apple~CloudDocs", True),
        ("Library/CloudStorage/Box-Box", True),
        ("shared", True),
        ("dropbox-client", False),
    ],
)
def test_a_synced_folder_is_known_by_its_name_or_mark_through_a_link(tmp_path, name, is_synced):
    (tmp_path / "shared/.stfolder").mkdir(parents=True)
    (tmp_path / ".margent").symlink_to(tmp_path / name / "margent")
    told = [check.summary for check in drives.check(tmp_path / ".margent")]
    assert any("cloud-synced" in summary for summary in told) is is_synced
