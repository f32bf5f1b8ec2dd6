import json
import shlex
import tomllib

import pytest
from django.test import Client

from feedback.models import Repository, Role
from knowledgesite.accounts.tokens.models import Token
from knowledgesite.web.agents.snippets import snippets_for


@pytest.fixture
def repository(db):
    return Repository.objects.create(full_name="acme/app")


def settings_in(claude, codex, cursor, copilot):
    """The address and the header in each snippet, as its own parser reads them."""
    *_, address, flag, header = shlex.split(claude)
    assert flag == "--header"
    toml = tomllib.loads(codex)["mcp_servers"]["precedent"]
    servers = [json.loads(text)["mcpServers"]["precedent"] for text in (cursor, copilot)]
    return {
        (address, header.removeprefix("Authorization: ")),
        (toml["url"], toml["http_headers"]["Authorization"]),
        *((server["url"], server["headers"]["Authorization"]) for server in servers),
    }


@pytest.mark.parametrize("address", ["http://[::1]:8000/mcp", "https://a.example/$(x) `y` 'z\"\\\n/é😀/mcp"])
def test_values_stay_text_in_every_format(address):
    assert settings_in(*(each.text for each in snippets_for(address, "a'b\"c"))) == {(address, "Bearer a'b\"c")}


def test_without_javascript_the_page_makes_a_token_that_works_as_pasted(page_as, live_server, member, repository):
    page = page_as(member(repository), java_script_enabled=False)
    page.goto("/library/guidance/")
    page.get_by_role("navigation", name="Main").get_by_role("link", name="Connect your agent").click()
    page.get_by_role("button", name="Create the token").click()
    texts = []
    for name in ("Codex", "Cursor", "GitHub Copilot", "Claude Code"):
        page.locator("summary", has_text=name).click()
        texts.append(page.locator("details[open] pre").inner_text())
    [(address, bearer)] = settings_in(texts[3], *texts[:3])
    assert address == f"{live_server.url}/mcp"
    ping = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
    assert page.request.post(address, data=ping, headers={"Authorization": bearer}).json()["result"] == {}
    assert not Token.objects.get().can_write
    assert "`acme/app`" in page.locator("#line").inner_text()
    assert bearer[-12:] not in page.locator("#line").inner_text()

    page.goto("/connect/")
    assert bearer[-12:] not in page.content()
    assert page.get_by_label("Name").input_value() == "Coding agent 2"


@pytest.mark.parametrize(("role", "can_write"), [(Role.VIEWER, False), (Role.MAINTAINER, True)])
def test_only_a_maintainer_is_offered_a_token_that_may_write(member, repository, role, can_write):
    client = Client()
    client.force_login(member(repository, role))
    assert ('name="can_write"' in client.get("/connect/").text) == can_write
    created = client.post("/connect/", {"name": "<b>Mine</b>", "can_write": "on"})
    assert "no-store" in created["Cache-Control"]
    assert "&lt;b&gt;Mine" in created.text
    assert Token.objects.get().can_write == can_write


def test_the_line_names_a_repository_only_when_one_is_meant(admin_client, repository):
    Repository.objects.create(full_name="acme/other")
    assert "`acme/other`" in admin_client.get("/connect/?repo=acme/other").context["line"]
    assert "acme" not in admin_client.get("/connect/").context["line"]
