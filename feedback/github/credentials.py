import re
from dataclasses import dataclass, field

from github import Auth

from feedback.github.errors import BadCredentials


@dataclass(frozen=True, slots=True)
class Token:
    secret: str = field(repr=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[!-~]{1,4096}", self.secret):
            raise BadCredentials(
                "That is not a GitHub token: a token is one word of ASCII characters, with no spaces or line breaks. "
                "Copy it again."
            )


@dataclass(frozen=True, slots=True)
class App:
    """A GitHub App. Its installation is looked up for each repository."""

    app_id: str
    private_key: str = field(repr=False)

    def signed_token(self) -> str:
        try:
            return Auth.AppAuth(self.app_id, self.private_key).token
        except Exception:  # PyGithub, PyJWT and cryptography each raise their own, and may quote the key.
            raise BadCredentials(
                "The GitHub App's private key cannot be read. Set GITHUB_APP_PRIVATE_KEY to the whole text of the "
                ".pem file that GitHub generated, and GITHUB_APP_ID to the App's id."
            ) from None


Credentials = Token | App
