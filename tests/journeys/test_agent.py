"""An agent against `serve` itself, whose workers turn its answers into a pattern."""

import json
import re

import pytest

from tests.builders import rest_export
from tests.installation import Installation, first_administrator, submit
from tests.mcp_client import Agent
from tests.model_standin import AMOUNTS, MONEY
from tests.servers import wait_until


@pytest.mark.slow
def test_an_agent_is_connected_and_reads_a_repository(tmp_path):
    with Installation(tmp_path) as installation:
        (tmp_path / "export.json").write_text(json.dumps(rest_export(AMOUNTS)))
        installation.run("import_history", "acme/app", "export.json")
        server = installation.serve()
        session = first_administrator(server)
        connect, reading = f"{server.address}/connect/", f"{server.address}/repositories/1/reading/"
        csrf = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', session.get(connect).text)[1]
        page = session.post(connect, {"csrfmiddlewaretoken": csrf, "name": "Reader", "can_write": "on"})
        agent = Agent(f"{server.address}/mcp", {"Authorization": re.search(r"Bearer precedent_\w+", page.text)[0]})

        assert reading in agent.refusal("next_question", repo="acme/app")
        submit(session, reading, reading, way="agent")
        assert len(agent.read_all("acme/app")) == 2

        patterns = f"{server.address}/api/v1/patterns?status=open"
        wait_until(lambda: MONEY in session.get(patterns, headers=agent.headers).text, "the model's rule")
        assert "No rule is in force" in agent.call("checklist", repo="acme/app", diff="--- a/a\n+++ b/a\n@@\n+b")
        assert "Traceback" not in server.output
