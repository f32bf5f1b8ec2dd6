"""The one place that talks to a model."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from openai import OpenAI

PLACEHOLDER_KEY = "none"  # Local servers ignore the key, but the client insists on one.
CONNECT_SECONDS = 10.0
ANSWER_SECONDS = 180.0  # A local model on a CPU is slow. One that is slower still gets smaller questions.
MOST_TOKENS_BELIEVED = 10_000_000
LOOPBACK = ("localhost", "127.0.0.1", "::1")
_ABOUT_ONE_REQUEST = (400, 413, 422)
_HINTS = {
    401: "Check its key.",
    403: "Check its key.",
    404: "Check the model's name, and the address, which usually ends in /v1.",
    429: "Its rate limit or quota is used up.",
}


@dataclass(frozen=True, slots=True)
class Endpoint:
    url: str
    model: str
    key: str = field(default="", repr=False)


@dataclass(frozen=True, slots=True)
class Reply:
    text: str
    tokens: int  # In and out together; 0 if the server does not say.


class CallFailed(Exception):
    """The message is a sentence for a maintainer. It never holds the key or anything that the server wrote."""

    def __init__(self, message: str, *, is_lasting: bool = True) -> None:
        super().__init__(message)
        self.is_lasting = is_lasting  # Another question, or a smaller one, would fail in the same way.


def _fault_in(endpoint: Endpoint) -> str:
    """Why the endpoint cannot be called at all, or nothing."""
    try:
        address = urlsplit(endpoint.url)
        is_address = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        is_address = False
    if not is_address or not endpoint.url.isprintable() or " " in endpoint.url:
        return "The model's address must be an http:// or https:// URL."
    if address.username or address.password:
        return "The model's address must not hold a user name or password; give a key instead."
    if not endpoint.model.strip():
        return "No model is named."
    if not (endpoint.key.isascii() and endpoint.key.isprintable()) or " " in endpoint.key:
        return "The model's key holds a character that no key has, such as a space or a line break."
    return ""


def _client(endpoint: Endpoint) -> "OpenAI":
    import openai

    key = endpoint.key or PLACEHOLDER_KEY

    def own_headers_only(request: Any) -> None:
        # The client adds headers from OPENAI_* variables, which are meant for another service.
        for name in set(request.headers) - {"host", "content-length"}:
            del request.headers[name]
        request.headers["Authorization"] = f"Bearer {key}"
        request.headers["Content-Type"] = request.headers["Accept"] = "application/json"
        request.headers["User-Agent"] = "Precedent"

    return openai.OpenAI(
        base_url=endpoint.url,
        api_key=key,
        max_retries=0,
        timeout=openai.Timeout(ANSWER_SECONDS, connect=CONNECT_SECONDS),
        http_client=openai.DefaultHttpxClient(
            follow_redirects=False,  # Comments go to the configured address and nowhere else.
            trust_env=urlsplit(endpoint.url).hostname not in LOOPBACK,  # No proxy for a local model.
            event_hooks={"request": [own_headers_only]},
        ),
    )


def complete(endpoint: Endpoint, question: str) -> Reply:
    """Asks one question. No sampling option is sent, since each is refused by some model."""
    import openai

    if fault := _fault_in(endpoint):
        raise CallFailed(fault)
    try:
        with _client(endpoint) as client:
            completion = client.chat.completions.create(
                model=endpoint.model, messages=[{"role": "user", "content": question}]
            )
        text = completion.choices[0].message.content
        tokens = int(completion.usage.total_tokens or 0) if completion.usage else 0
    except openai.APITimeoutError as error:
        raise CallFailed("The model did not answer in time.", is_lasting=False) from error
    except openai.APIConnectionError as error:
        raise CallFailed("The model's endpoint could not be reached.") from error
    except openai.APIStatusError as error:
        status = error.status_code
        message = f"The model's endpoint answered with HTTP status {status}. {_HINTS.get(status, '')}"
        raise CallFailed(message.strip(), is_lasting=status not in _ABOUT_ONE_REQUEST) from error
    except Exception as error:  # The client does not check a reply's shape, so a wrong one can fail in any way.
        raise CallFailed("The model's endpoint did not answer with a chat completion. Check its address.") from error
    return Reply(text if isinstance(text, str) else "", min(max(tokens, 0), MOST_TOKENS_BELIEVED))
