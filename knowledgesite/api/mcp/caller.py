from dataclasses import dataclass

from django.http import HttpRequest
from mcp.server.mcpserver.exceptions import ToolError

from feedback.models import Repository, Role
from feedback.storage import storable
from knowledgesite.accounts.tokens.models import Token

MOST_NAMES_OFFERED = 20


@dataclass(frozen=True)
class Caller:
    """The request that a tool is answering, and what its token may reach."""

    request: HttpRequest
    token: Token

    def repository(self, name: str) -> Repository:
        """A hidden repository gets the same error as an unknown one."""
        visible = Repository.objects.visible_to(self.token.user)
        if found := visible.known_as(storable(name).strip()):
            return found
        names = ", ".join(visible.values_list("full_name", flat=True)[:MOST_NAMES_OFFERED])
        offer = f"You may see: {names}." if names else "You have a role in none yet."
        raise ToolError(f"There is no repository {name!r} that you may see. {offer}")

    def may_answer_questions(self) -> bool:
        """In at least one repository."""
        return self.token.can_write and Repository.objects.visible_to(self.token.user, Role.MAINTAINER).exists()
