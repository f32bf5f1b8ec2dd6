"""How the REST API and the MCP server tell who is calling."""

from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from ninja.errors import HttpError
from ninja.security import HttpBearer

from knowledgesite.accounts.models import LAPSED
from knowledgesite.accounts.tokens import service as tokens
from knowledgesite.accounts.tokens.models import Token
from knowledgesite.api.responses import answer


class AnyToken(HttpBearer):
    """Finds the request's token, whatever it may do, and makes its owner the request's user."""

    def authenticate(self, request: HttpRequest, token: str) -> Token | None:
        found = tokens.use(token.strip())
        if found and found.user.has_lapsed:
            raise HttpError(401, f"{LAPSED} This token then works again.")
        if found:
            request.user = found.user  # In place of whomever a session cookie names.
        return found


def ask_for_token(request: HttpRequest, page: str) -> HttpResponse:
    """The answer to a request without a valid token. `page` names the route that makes one."""
    if "Authorization" in request.headers:
        cause = "The token is unknown or revoked, or was not sent as `Authorization: Bearer TOKEN`."
    else:
        cause = "Send the header `Authorization: Bearer TOKEN`."
    return answer(401, f"{cause} Tokens are created at {request.build_absolute_uri(reverse(page))}.")
