"""Why a call can fail as a whole, and the status that gRPC and HTTP give each cause."""

import math
from typing import NamedTuple

from grpc import StatusCode

from phrasewright.errors import InputError, PhrasewrightError, UnavailableError, UnknownNameError

INTERNAL_ERROR = "internal error"


class InternalError(PhrasewrightError):
    """A fault of ours, which the log has in full."""


class UnauthenticatedError(PhrasewrightError):
    """The call has no valid token."""


class TooLargeError(InputError):
    """The request is past a limit of size."""


class QuotaError(PhrasewrightError):
    """No more glossaries can be stored."""


class OverloadedError(PhrasewrightError):
    """There is no room for this call."""

    def __init__(self, cause: str, seconds: float = 0.25) -> None:
        super().__init__(f"{cause}; try again in {math.ceil(seconds)} s")
        self.seconds = seconds


class RateLimitError(OverloadedError):
    """The caller's team has sent too much lately."""


class ForbiddenError(PhrasewrightError):
    """It is another team's to change."""


class Status(NamedTuple):
    grpc: StatusCode
    http: int  # LibreTranslate and DeepL agree on these
    message: str


_STATUSES: dict[type, tuple[StatusCode, int]] = {
    UnauthenticatedError: (StatusCode.UNAUTHENTICATED, 403),
    UnknownNameError: (StatusCode.NOT_FOUND, 404),
    TooLargeError: (StatusCode.INVALID_ARGUMENT, 413),
    InputError: (StatusCode.INVALID_ARGUMENT, 400),
    QuotaError: (StatusCode.FAILED_PRECONDITION, 456),
    OverloadedError: (StatusCode.RESOURCE_EXHAUSTED, 429),
    ForbiddenError: (StatusCode.PERMISSION_DENIED, 403),
    UnavailableError: (StatusCode.UNAVAILABLE, 503),
    PhrasewrightError: (StatusCode.INTERNAL, 500),
}
_LONGEST_MESSAGE = 1500  # gRPC sends it in a header


def status_of(error: Exception) -> Status:
    for kind in type(error).__mro__:
        if kind in _STATUSES:
            return Status(*_STATUSES[kind], str(error)[:_LONGEST_MESSAGE])
    return Status(StatusCode.INTERNAL, 500, INTERNAL_ERROR)
