"""Starting, restraining and ending processes."""

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NoReturn

_NICENESS = 10

if sys.platform == "win32":
    import _thread
    import threading

    import win32api
    import win32job
    import win32process

    STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGBREAK)

    def start_apart(command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
        """Starts a process out of reach of this one's terminal, group and job."""
        # With no console at all, each child of its own would open a window.
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        with contextlib.suppress(PermissionError):  # a job may forbid leaving it
            leaving = flags | subprocess.CREATE_BREAKAWAY_FROM_JOB
            return subprocess.Popen(command, creationflags=leaving, **options)
        return subprocess.Popen(command, creationflags=flags, **options)

    def prepare_to_serve() -> None:
        """Makes all that this process starts from now on end with it, however it ends."""
        job, kind = win32job.CreateJobObject(None, ""), win32job.JobObjectExtendedLimitInformation
        limits = win32job.QueryInformationJobObject(job, kind)
        limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        win32job.SetInformationJobObject(job, kind, limits)
        win32job.AssignProcessToJobObject(job, win32api.GetCurrentProcess())
        job.Detach()  # the kernel closes it, at this process's end

    def lower_priority() -> None:
        lower = win32process.BELOW_NORMAL_PRIORITY_CLASS
        win32process.SetPriorityClass(win32api.GetCurrentProcess(), lower)

    def kill(pid: int) -> None:
        os.kill(pid, signal.SIGTERM)  # which cannot be caught here

    def kill_group(leader: subprocess.Popen[Any]) -> None:
        """Kills the group of a process that was started with `start_new_session`."""
        taskkill = os.path.join(win32api.GetSystemDirectory(), "taskkill.exe")
        subprocess.run([taskkill, "/T", "/F", "/PID", str(leader.pid)], capture_output=True)
        leader.kill()

    @contextlib.contextmanager
    def tethered(leader: subprocess.Popen[Any]) -> Iterator[None]:
        """Ties a process's group to the daemon, so that it ends if the daemon is killed."""
        yield  # the daemon's job sees to that

    @contextlib.contextmanager
    def time_limit(seconds: float, on_reaching: Callable[..., None]) -> Iterator[None]:
        """Limits the main thread's processor time, or on Windows its time by the clock."""
        signal.signal(signal.SIGINT, on_reaching)
        timer = threading.Timer(seconds, _thread.interrupt_main)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def become(command: Sequence[str]) -> NoReturn:
        """Replaces this process with another or, as Windows cannot, runs and awaits it."""
        prepare_to_serve()
        signal.signal(signal.SIGINT, lambda *_: None)  # the child gets Ctrl-C too
        os._exit(subprocess.call(command))

else:
    STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
    _DESCRIPTORS = 10_240  # the most that macOS grants; it starts a process with 256

    def start_apart(command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
        return subprocess.Popen(command, start_new_session=True, **options)

    def prepare_to_serve() -> None:
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _DESCRIPTORS if hard == resource.RLIM_INFINITY else min(hard, _DESCRIPTORS)
        if soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))

    def lower_priority() -> None:
        os.nice(_NICENESS)

    def kill(pid: int) -> None:
        os.kill(pid, signal.SIGKILL)

    def kill_group(leader: subprocess.Popen[Any]) -> None:
        # macOS refuses to signal a group in which all have ended but are not yet reaped.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(leader.pid, signal.SIGKILL)

    @contextlib.contextmanager
    def tethered(leader: subprocess.Popen[Any]) -> Iterator[None]:
        command = ["/bin/sh", "-c", f"read _; kill -KILL -{leader.pid}"]  # `read` ends with us
        with start_apart(command, stdin=subprocess.PIPE) as tether:
            try:
                yield
            finally:
                tether.kill()

    @contextlib.contextmanager
    def time_limit(seconds: float, on_reaching: Callable[..., None]) -> Iterator[None]:
        signal.signal(signal.SIGPROF, on_reaching)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)

    def become(command: Sequence[str]) -> NoReturn:
        os.execv(command[0], list(command))


def return_freed_memory() -> None:
    """Gives back the freed memory that glibc keeps in a pool for each thread."""
    if sys.platform == "linux":
        import ctypes

        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)
