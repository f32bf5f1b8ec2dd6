"""The official MCP client, over real HTTP, for tests that are not asynchronous."""

import asyncio
import re

import httpx2
import requests
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.model_standin import answer

LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


class Agent:
    def __init__(self, address, headers, mode="auto"):
        self.address, self.headers, self.mode = address, headers, mode

    def tools(self):
        return {tool.name: tool for tool in self._connected(lambda client: client.list_tools()).tools}

    def call(self, tool, **arguments):
        return self._text(tool, arguments, is_error=False)

    def refusal(self, tool, **arguments):
        return self._text(tool, arguments, is_error=True)

    def read_all(self, repo):
        """Answers questions as the made-up model would, until none is left. Returns their keys."""
        keys = []
        while "No question is left." not in (question := self.call("next_question", repo=repo)):
            assert key_of(question) not in keys
            keys.append(key_of(question))
            self.call("answer_question", repo=repo, key=keys[-1], answer=answer(question))
        return keys

    def send(self, method="POST", headers=None, **body):
        """One bare request, for what no client would send."""
        headers = {"Accept": "application/json", "Content-Type": "application/json", **self.headers, **(headers or {})}
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, self.address, headers=headers, timeout=60, **(body or {"json": LIST_TOOLS}))

    def _text(self, tool, arguments, is_error):
        result = self._connected(lambda client: client.call_tool(tool, arguments))
        [content] = result.content
        assert result.is_error == is_error, content.text
        return content.text

    def _connected(self, action):
        async def run():
            # Plain HTTP needs no certificates, and loading them takes longer than the call.
            http = httpx2.AsyncClient(headers=self.headers, trust_env=False, verify=False, timeout=60)
            async with http, Client(streamable_http_client(self.address, http_client=http), mode=self.mode) as client:
                return await action(client)

        return asyncio.run(run())


def key_of(question):
    return re.search(r"with the key `(.+?)`", question)[1]
