"""The Win32 calls that the standard library lacks, raising OSError as the rest of Python does."""

import _winapi
import msvcrt
import os
import sys

import pywintypes
import win32api
import win32security

assert sys.platform == "win32"

_SHARE_ALL = 7  # reading, writing and deleting
_APPEND_DATA = 4
_OPEN_ALWAYS = 4
_ALL_ACCESS = 0x1F01FF
_INHERITED_BELOW = 3  # by files and by folders


class Translating:
    """pywin32's error is no OSError. `contextlib` takes too long to import for a hook."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if isinstance(error, pywintypes.error):
            raise OSError(0, error.strerror, None, error.winerror) from None


def open_deletable(path: str, flags: int) -> int:
    """As `os.open`, but the file can be renamed or deleted while it is open."""
    access = _winapi.GENERIC_READ | (_winapi.GENERIC_WRITE if flags & os.O_RDWR else 0)
    access |= _APPEND_DATA if flags & os.O_APPEND else 0
    how = _OPEN_ALWAYS if flags & os.O_CREAT else _winapi.OPEN_EXISTING
    with Translating():
        import win32file  # before Python 3.12, `_winapi.CreateFile` garbles a path beyond ASCII

        handle = win32file.CreateFile(path, access, _SHARE_ALL, None, how, 0, None)
    return msvcrt.open_osfhandle(handle.Detach(), os.O_NOINHERIT)


def for_user_only() -> object:
    """Security attributes that make the user the owner, and let nobody else in."""
    attributes = pywintypes.SECURITY_ATTRIBUTES()
    attributes.bInheritHandle = False
    attributes.SetSecurityDescriptorOwner(_user(), False)
    attributes.SetSecurityDescriptorDacl(True, _users_access(0), False)
    return attributes


def is_own_handle(handle: int) -> bool:
    kind, wanted = win32security.SE_KERNEL_OBJECT, win32security.OWNER_SECURITY_INFORMATION
    with Translating():
        owner = win32security.GetSecurityInfo(handle, kind, wanted).GetSecurityDescriptorOwner()
        return bool(owner == _user())


def is_own(path: str) -> bool:
    """Whether a file is the user's, or the administrators', as after an elevated shell."""
    with Translating():
        security = win32security.GetFileSecurity(path, win32security.OWNER_SECURITY_INFORMATION)
        administrators = win32security.CreateWellKnownSid(win32security.WinBuiltinAdministratorsSid)
        return security.GetSecurityDescriptorOwner() in (_user(), administrators)


def is_private(path: str) -> bool:
    """Whether none but the user, the system and the administrators have been let in."""
    trusted = (win32security.WinLocalSystemSid, win32security.WinBuiltinAdministratorsSid)
    with Translating():
        allowed = [_user()]
        allowed += map(win32security.CreateWellKnownSid, trusted)
        security = win32security.GetFileSecurity(path, win32security.DACL_SECURITY_INFORMATION)
        if (access := security.GetSecurityDescriptorDacl()) is None:
            return False
        entries = map(access.GetAce, range(access.GetAceCount()))
        granting = win32security.ACCESS_ALLOWED_ACE_TYPE
        return all(entry[-1] in allowed for entry in entries if entry[0][0] == granting)


def make_private(path: str) -> None:
    """Makes a folder and all below it private, whatever the folder above grants."""
    parts = (
        win32security.DACL_SECURITY_INFORMATION | win32security.PROTECTED_DACL_SECURITY_INFORMATION
    )
    with Translating():
        access = _users_access(_INHERITED_BELOW)
        win32security.SetNamedSecurityInfo(
            path, win32security.SE_FILE_OBJECT, parts, None, None, access, None
        )


def _users_access(inheritance: int) -> object:
    access = win32security.ACL()
    access.AddAccessAllowedAceEx(win32security.ACL_REVISION, inheritance, _ALL_ACCESS, _user())
    return access


def _user() -> object:
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    return win32security.GetTokenInformation(token, win32security.TokenUser)[0]
