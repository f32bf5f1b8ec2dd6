"""Runs the SDK, which is asynchronous, for the length of one request to the site, which is not.

The server is stateless and answers in plain JSON, so no thread waits on a stream and any process can take any request.
"""

import inspect
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial

import httpx2
from asgiref.sync import async_to_sync, sync_to_async
from django.http import HttpRequest, HttpResponse
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.server.mcpserver.tools import Tool
from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import Tool as ListedTool
from mcp.types import ToolAnnotations

from knowledgesite.accounts.tokens.models import Token
from knowledgesite.api.mcp import lookups, reading
from knowledgesite.api.mcp.caller import Caller
from promotions.guidance import GuidanceError

INSTRUCTIONS = (
    "Precedent knows what a repository's reviewers keep asking for. Call `guidance` before you change files, and "
    "`checklist` with your diff before you open a pull request. `repo` is the OWNER/NAME of the git remote."
)
READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
STORES = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)

_caller: ContextVar[Caller] = ContextVar("caller")


def _tool(function: Callable[..., str], annotations: ToolAnnotations) -> Tool:
    """Makes a tool of a function whose first parameter is the caller."""

    async def call(**arguments: object) -> str:
        try:
            # This goes back to the request's thread, whose database connection Django opens and closes.
            return await sync_to_async(function)(_caller.get(), **arguments)
        except GuidanceError as error:
            raise ToolError(str(error)) from error

    call.__signature__ = inspect.signature(partial(function, None))  # type: ignore[attr-defined]
    description = " ".join(str(function.__doc__).split())
    return Tool.from_function(
        call, function.__name__, description=description, annotations=annotations, structured_output=False
    )


LOOKUP_TOOLS = [_tool(each, READS) for each in (lookups.guidance, lookups.checklist, lookups.search)]
READING_TOOLS = [_tool(each, STORES) for each in (reading.next_question, reading.answer_question)]


class Server(MCPServer):
    async def list_tools(self) -> list[ListedTool]:
        """Leaves out the tools that would only refuse. Whoever calls one all the same is told why."""
        may_answer = await sync_to_async(_caller.get().may_answer_questions)()
        hidden = set() if may_answer else {tool.name for tool in READING_TOOLS}
        return [tool for tool in await super().list_tools() if tool.name not in hidden]


@async_to_sync
async def respond(request: HttpRequest, token: Token) -> HttpResponse:
    body, origin = request.body, f"{request.scheme}://{request.get_host()}"
    headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in request.headers.items()]
    # A subscription is a stream, which would hold one of the site's few threads for good.
    server = Server(
        "Precedent",
        version="1",
        instructions=INSTRUCTIONS,
        tools=LOOKUP_TOOLS + READING_TOOLS,
        subscriptions=False,
        log_level=None,
    )
    application = server.streamable_http_app(
        stateless_http=True,
        json_response=True,
        # Django has checked the host against its own list.
        transport_security=TransportSecuritySettings(validate_host=False, allowed_origins=[origin]),
    )
    inward = httpx2.Request("POST", "http://localhost/mcp", headers=headers, content=body)
    previous = _caller.set(Caller(request, token))
    try:
        async with server.session_manager.run():
            reply = await httpx2.ASGITransport(application).handle_async_request(inward)
    finally:
        _caller.reset(previous)
    return HttpResponse(await reply.aread(), reply.headers.get("Content-Type", "text/plain"), reply.status_code)
