import pytest

from knowledgesite.accounts.tokens import service as tokens
from tests.mcp_client import Agent


@pytest.fixture
def agent(live_server):
    """Connects an agent with a new token of this user's."""

    def connect(user, *, can_write=False, **options):
        secret = tokens.issue(user, f"Agent {user.api_tokens.count()}", can_write=can_write)
        return Agent(f"{live_server.url}/mcp", {"Authorization": f"Bearer {secret}"}, **options)

    return connect
