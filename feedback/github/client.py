from contextlib import closing
from datetime import UTC, datetime
from typing import Self

from feedback.github import overview, parsing
from feedback.github.contents import Contents
from feedback.github.credentials import Credentials
from feedback.github.discussions import Discussions
from feedback.github.errors import Action, Forbidden, NotFound, RateLimited, well_formed
from feedback.github.graph import PAGING, every_item, page_of
from feedback.github.issues import Issues
from feedback.github.pulls import Pulls
from feedback.github.results import Budget, ListedRepository, Overview, Part, ResultPage, Stamp
from feedback.github.transport import Json, Transport
from feedback.github.wire import quoted_name

READ_PERMISSION = Action("see who has write access", "Metadata")
LIST_REPOSITORIES = Action("list the repositories", "Metadata")
SHARE_KEPT_FOR_WRITES = 0.02  # Of the hourly budget, so that an approval never waits for a first sync's limit.

CURRENT_NAME = "query CurrentName($id: ID!) { node(id: $id) { ... on Repository { nameWithOwner } } }"
REPOSITORIES = f"""
query Repositories($owner: String!, $after: String) {{
  repositoryOwner(login: $owner) {{
    repositories(first: 100, after: $after, ownerAffiliations: [OWNER], orderBy: {{field: NAME, direction: ASC}}) {{
      {PAGING} nodes {{ nameWithOwner description isPrivate isArchived isFork pushedAt }}
    }}
  }}
}}"""


class Client:
    """GitHub's API for one repository. It sends each request once, waits out no limit, and is not thread-safe."""

    def __init__(
        self,
        credentials: Credentials,
        api_url: str,
        full_name: str,
        *,
        timeout: float = 30,
        seconds_between_writes: float = 1,
        is_read_only: bool = False,
    ) -> None:
        self._transport = Transport(credentials, api_url, full_name, timeout, seconds_between_writes)
        self._transport.is_read_only = is_read_only
        self.issues = Issues(self._transport)
        self.discussions = Discussions(self._transport)
        self.pulls = Pulls(self._transport)
        self.contents = Contents(self._transport)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._transport.close()

    @property
    def budget(self) -> Budget | None:
        """The scarcer of the REST and GraphQL budgets, as last seen. None if the server has named neither."""
        return min(self._transport.budgets.values(), key=lambda budget: budget.remaining, default=None)

    def keep_budget_for_writes(self) -> None:
        """Raises `RateLimited` when only the share of the budget that is kept for writes is left."""
        budget = self.budget
        if budget and budget.remaining < budget.limit * SHARE_KEPT_FOR_WRITES and budget.resets_at > datetime.now(UTC):
            raise RateLimited(budget.resets_at)

    def overview(self, node_id: str = "") -> Overview:
        """Reads the repository's details. Given `node_id`, it follows a rename even if another has taken the name."""
        try:
            found = overview.read_overview(self._transport)
        except NotFound:
            if not (node_id and self._follow(node_id)):
                raise
            found = overview.read_overview(self._transport)
        else:
            if node_id and found.node_id != node_id:
                if not self._follow(node_id):
                    raise NotFound(
                        f"{found.full_name} is now another repository than the one that was connected, which has been "
                        "deleted or is hidden from these credentials. Restore access to it, or remove it here and "
                        "connect the new one."
                    )
                found = overview.read_overview(self._transport)
        self._transport.full_name = found.full_name
        return found

    def stamps(self, part: Part, cursor: str) -> ResultPage[Stamp]:
        """Continues a listing in `Overview.latest`."""
        return overview.read_stamps(self._transport, part, cursor)

    @well_formed()
    def can_write(self, login: str) -> bool:
        """Whether the account with this handle may write. Raises `Forbidden` when GitHub will not say."""
        try:
            answer = self._transport.rest(READ_PERMISSION, "GET", f"/collaborators/{quoted_name(login)}/permission")
        except NotFound:
            # A hidden repository gets the same 404 as an unknown person, and that must raise.
            parsing.identifier(self._transport.rest(overview.READ, "GET", "")["node_id"])
            return False
        return parsing.identifier(answer["permission"]) in ("admin", "maintain", "write")

    @well_formed()
    def _follow(self, node_id: str) -> bool:
        try:
            node = self._transport.graphql(overview.READ, CURRENT_NAME, id=node_id)["node"]
        except (NotFound, Forbidden):
            return False
        self._transport.full_name = parsing.identifier(node["nameWithOwner"])
        return True


def repositories_of(
    credentials: Credentials, api_url: str, owner: str, *, timeout: float = 30
) -> list[ListedRepository]:
    """The repositories of an organisation or user that the credentials can see, by name."""
    with closing(Transport(credentials, api_url, owner, timeout, 0)) as transport, well_formed():

        def read_page(cursor: str | None) -> ResultPage[ListedRepository]:
            found = transport.graphql(LIST_REPOSITORIES, REPOSITORIES, owner=owner, after=cursor)["repositoryOwner"]
            if found is None:
                raise NotFound(f"GitHub has no organisation or user called {owner}. Check the name.")
            return page_of(found["repositories"], _listed_repository)

        return list(every_item(read_page))


def _listed_repository(node: Json) -> ListedRepository:
    return ListedRepository(
        full_name=parsing.identifier(node["nameWithOwner"]),
        description=node["description"] or "",
        is_private=bool(node["isPrivate"]),
        is_archived=bool(node["isArchived"]),
        is_fork=bool(node["isFork"]),
        pushed_at=parsing.optional_moment(node["pushedAt"]),
    )
