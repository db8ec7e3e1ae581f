"""Why a message was not delivered."""

from datetime import timedelta

TIMEOUT_SECONDS = 15


class NotDelivered(Exception):
    """A failed delivery. It never quotes the server or a library, whose text may hold a secret."""

    def __init__(self, text: str, *, final: bool = False, wait: timedelta = timedelta()) -> None:
        super().__init__(text)
        self.final, self.wait = final, wait


def unreachable(error: BaseException) -> NotDelivered:
    """Describes the operating system error that caused a library's exception."""
    cause: BaseException | None = error
    while cause:
        if isinstance(cause, TimeoutError):
            return NotDelivered(f"No answer came within {TIMEOUT_SECONDS} s")
        if isinstance(cause, OSError) and cause.strerror:
            return NotDelivered(f"The connection failed: {cause.strerror}")
        cause = cause.__cause__ or cause.__context__
    return NotDelivered(f"The exchange failed ({type(error).__name__})")
