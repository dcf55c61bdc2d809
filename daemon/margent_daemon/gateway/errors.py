"""How another server fails."""

from margent_protocol.errors import MargentError


class WorkerError(MargentError):
    """Another server failed, and not Margent."""

    code = "worker_failure"


class GoneError(WorkerError):
    """A server's process ended or closed its output, or was cut off as the message says."""
