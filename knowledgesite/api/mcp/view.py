from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from ninja.errors import HttpError

from knowledgesite.api.bearer import AnyToken, ask_for_token
from knowledgesite.api.responses import answer


@login_not_required
@csrf_exempt  # A token replaces the cookie, so no request can be forged.
@never_cache
def endpoint(request: HttpRequest) -> HttpResponse:
    try:
        token = AnyToken()(request)
    except HttpError as error:
        return answer(error.status_code, error.message)
    if token is None:
        return ask_for_token(request, "connect_agent")
    if request.method != "POST":  # There is no stream to GET and no session to DELETE.
        return HttpResponseNotAllowed(["POST"])

    from knowledgesite.api.mcp import server

    try:
        return server.respond(request, token)
    except RequestDataTooBig:
        limit = f"{settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes"
        return answer(413, f"The body has more than {limit}. Leave generated files out of a diff.")
