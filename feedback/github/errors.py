from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime


class GitHubError(Exception):
    """The message is written for the maintainer and holds no secret. Only after `Unavailable` may a write exist."""


class RateLimited(GitHubError):
    def __init__(self, retry_at: datetime, *, is_guess: bool = False) -> None:
        super().__init__(
            f"GitHub's rate limit has been reached. Precedent waits until {retry_at.astimezone(UTC):%H:%M} UTC "
            "or later, and then goes on by itself."
        )
        self.retry_at = retry_at
        self.is_guess = is_guess  # GitHub named no time.


class BadCredentials(GitHubError):
    pass


class Forbidden(GitHubError):
    pass


class NotFound(GitHubError):
    pass


class Renamed(GitHubError):
    pass


class Refused(GitHubError):
    """Any other definite no: nothing was stored."""

    def __init__(self, message: str, status: int = 422) -> None:
        super().__init__(message)
        self.status = status


class Unavailable(GitHubError):
    """No usable answer came, so a write may or may not have been stored."""


def unavailable(cause: str) -> Unavailable:
    return Unavailable(
        f"{cause} This usually passes; if it lasts, check GitHub's status, the network and GITHUB_API_URL."
    )


@contextmanager
def well_formed() -> Iterator[None]:
    """Wraps the reading of an answer, so that one of the wrong shape fails like any other bad answer."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise unavailable("GitHub's answer was empty or incomplete.") from error
