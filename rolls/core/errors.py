"""Refusals: the errors that a caller is meant to read and act on."""

from typing import ClassVar


class Refusal(Exception):
    """Names its cause in `message` and, where there is one, the fix in `hint`."""

    code: ClassVar[str] = "invalid"
    status: ClassVar[int] = 400

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".rstrip()

    def as_dict(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message, "hint": self.hint}

    def http_headers(self) -> dict[str, str]:
        return {}

    def drop_traceback(self) -> None:
        """Call it once the refusal is answered. Its frames hold the call's input, and often the refusal itself."""
        self.__traceback__ = self.__cause__ = self.__context__ = None


class OverLimit(Refusal):
    code = "over_limit"


class Unauthorized(Refusal):
    code = "unauthorized"
    status = 401

    def http_headers(self) -> dict[str, str]:
        return {"WWW-Authenticate": "Bearer"}


class Forbidden(Refusal):
    code = "forbidden"
    status = 403


class NotFound(Refusal):
    code = "not_found"
    status = 404


class Conflict(Refusal):
    code = "conflict"
    status = 409


class TooLarge(Refusal):
    code = "too_large"
    status = 413


class UnknownHost(Refusal):
    code = "unknown_host"
    status = 421


class TryLater(Refusal):
    """The call itself was fine, and may be sent again after `retry_after` seconds."""

    code = "unavailable"
    status = 503

    def __init__(self, message: str, hint: str = "", retry_after: int = 1) -> None:
        super().__init__(message, hint)
        self.retry_after = retry_after

    def http_headers(self) -> dict[str, str]:
        return {"Retry-After": str(self.retry_after)}


class RateLimited(TryLater):
    code = "rate_limited"
    status = 429


class SetupError(Refusal):
    """A setting or the machine keeps Rollbook from starting."""

    code = "setup"
    status = 500


class InternalError(Refusal):
    """What a caller is told of a bug."""

    code = "internal"
    status = 500

    def __init__(self) -> None:
        super().__init__("Rollbook failed on this call.", "The server's log has the cause.")
