"""The expected failures. Each is told in one line and has an exit status."""


class MargentError(Exception):
    code = "service_failure"
    status = 3


class InputError(MargentError):
    code = "bad_input"
    status = 2


class NotFoundError(InputError):
    code = "not_found"


class ForbiddenError(InputError):
    code = "forbidden"


class ClashError(InputError):
    """What a change was based on has changed since."""

    code = "clash"


class StoreError(MargentError):
    code = "store_failure"


class DamagedError(StoreError):
    """The store is set aside until it is restored or salvaged."""


class CancelledError(MargentError):
    code = "cancelled"


def error_for(code: str, message: str, status: int) -> MargentError:
    """The error that a failure's frame stands for."""
    general = InputError if status == InputError.status else MargentError
    kinds = (NotFoundError, ForbiddenError, ClashError, StoreError, CancelledError)
    return next((kind for kind in kinds if kind.code == code), general)(message)
