from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from knowledgesite.api.responses import answer

View = Callable[[HttpRequest], HttpResponse]

CAUSES = {
    400: "The request is malformed, or names a host that is not this installation's.",
    404: "There is no such address. The API is under /api/v1/.",
    500: "Precedent failed to answer. The server's log has the details.",
}


def json_errors(get_response: View) -> View:
    """Turns every error of /api/ and /mcp into JSON. It must stand above any middleware that can refuse a request."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if not request.path.startswith(("/api/", "/mcp")) or response.status_code < 400:
            return response
        if not response.get("Content-Type", "").startswith("application/json"):
            # Changed in place, which keeps its headers and keeps Django from logging it again.
            error = answer(response.status_code, _cause(response))
            response.content = error.content
            response["Content-Type"], response["Content-Length"] = error["Content-Type"], len(error.content)
        return response

    return middleware


def _cause(response: HttpResponse) -> str:
    if response.status_code == 405:
        return f"This address takes {response['Allow']}."
    if response.status_code < 500 and response.get("Content-Type", "").startswith("text/plain"):
        return response.text
    return CAUSES.get(response.status_code, f"{response.reason_phrase}.")
