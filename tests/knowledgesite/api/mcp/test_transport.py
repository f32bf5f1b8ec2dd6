import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.conf import settings

from feedback.models import Repository, Role
from tests.mcp_client import LIST_TOOLS, Agent


@pytest.fixture
def user(member, transactional_db):
    return member(Repository.objects.create(full_name="acme/app"), Role.VIEWER)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_clients_of_the_present_protocol_and_of_the_one_with_a_handshake_connect(agent, user, mode):
    connected = agent(user, mode=mode)
    tools = connected.tools()
    assert list(tools) == ["guidance", "checklist", "search"]
    assert all(tool.annotations.read_only_hint for tool in tools.values())
    assert tools["checklist"].input_schema["required"] == ["repo", "diff"]
    assert "No rule" in connected.call("guidance", repo="acme/app", paths=["a.py"])


def test_without_a_valid_token_it_says_where_to_get_one(agent, user, client):
    revoked = agent(user)
    assert revoked.send().status_code == 200
    user.api_tokens.all().delete()
    client.force_login(user)
    signed_in = Agent(revoked.address, {"Cookie": f"precedent_session={client.session.session_key}"})
    for visitor, cause in ((revoked, "unknown or revoked"), (signed_in, "Send the header")):
        refused = visitor.send()
        assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert cause in refused.json()["detail"]
        assert refused.json()["detail"].endswith("/connect/.")


def test_a_token_stops_while_its_owner_has_lapsed(agent, user, monkeypatch):
    monkeypatch.setattr(type(user), "has_lapsed", True)
    refused = agent(user).send()
    assert refused.status_code == 401
    assert "then works again" in refused.json()["detail"]


def test_an_answer_is_plain_json_with_no_session_and_is_not_cached(agent, user, live_server):
    connected = agent(user)
    connected.address += "/"
    response = connected.send(headers={"Origin": live_server.url, "X-Name": "é"})
    assert len(response.json()["result"]["tools"]) == 3
    assert "no-store" in response.headers["Cache-Control"]
    assert not {"mcp-session-id", "set-cookie"} & set(map(str.lower, response.headers))


@pytest.mark.parametrize(
    ("sent", "status", "cause"),
    [
        ({"method": "GET"}, 405, "takes POST"),
        ({"method": "DELETE"}, 405, "takes POST"),
        ({"headers": {"Origin": "https://elsewhere.example"}}, 403, "Origin"),
        ({"headers": {"Host": "elsewhere.example"}}, 400, "host"),
        ({"headers": {"Content-Type": "text/plain"}}, 400, "Content-Type"),
        ({"headers": {"Accept": "text/html"}}, 406, "application/json"),
        ({"data": b"{"}, 400, "Parse error"),
        ({"data": b"\xff\xfe"}, 400, "Parse error"),
        ({"data": b"[" * 100_000}, 400, "Parse error"),
        ({"data": b" " * (settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)}, 413, "2,621,440 bytes"),
        ({"json": LIST_TOOLS | {"method": "tools/approve"}}, 200, "Method not found"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_gets_its_cause_as_json(agent, user, sent, status, cause):
    response = agent(user).send(**sent)
    assert response.status_code == status
    assert cause in json.dumps(response.json())


def test_a_subscription_is_refused_since_it_would_hold_a_thread(agent, user):
    version, method = "2026-07-28", "subscriptions/listen"
    meta = {"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}}
    body = LIST_TOOLS | {"method": method, "params": {"_meta": meta, "notifications": {"toolsListChanged": True}}}
    headers = {"MCP-Protocol-Version": version, "Mcp-Method": method, "Accept": "application/json, text/event-stream"}
    assert agent(user).send(headers=headers, json=body).json()["error"]["message"] == "Method not found"


def test_calls_at_the_same_time_each_keep_their_own_token(agent, member, transactional_db):
    names = [f"acme/app{number}" for number in range(4)]
    agents = [agent(member(Repository.objects.create(full_name=name), username=name[5:])) for name in names]
    with ThreadPoolExecutor(4) as pool:
        refusals = list(pool.map(lambda each: each.refusal("search", repo="a/b", query="c"), agents * 3))
    assert [text.rpartition("You may see: ")[2] for text in refusals] == [f"{name}." for name in names] * 3


def test_the_site_starts_without_the_sdk():
    code = "import sys, django; django.setup(); import knowledgesite.urls; print('mcp' in sys.modules)"
    code = f"import os; os.environ['DJANGO_SETTINGS_MODULE'] = 'tests.settings'; {code}"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=settings.BASE_DIR, text=True) == "False\n"
