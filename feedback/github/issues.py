from collections.abc import Collection, Iterator, Sequence

from feedback.github import parsing
from feedback.github.errors import NotFound, Refused, well_formed
from feedback.github.failures import Action
from feedback.github.graph import by_number
from feedback.github.results import CreatedComment, CreatedIssue, Issue, ItemState
from feedback.github.transport import Json, Transport
from feedback.github.wire import quoted_name
from feedback.records import CommentKind, CommentRecord, PullState

COPILOT = "copilot-swe-agent[bot]"  # As an assignee.
MAX_LABEL_DESCRIPTION = 100

READ = Action("read issues", "Issues")
READ_STATES = Action("read issues and pull requests", "Issues and Pull requests")
CREATE = Action("create an issue", "Issues", is_write=True)
CREATE_LABEL = Action("create a label", "Issues", is_write=True)
COMMENT = Action("post a comment", "Issues and Pull requests", is_write=True)


class Issues:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    @well_formed()
    def create(self, title: str, body: str, labels: Sequence[str] = (), assignees: Sequence[str] = ()) -> CreatedIssue:
        fields = {"title": title, "body": body, "labels": list(labels), "assignees": list(assignees)}
        issue = _issue(self._transport.rest(CREATE, "POST", "/issues", fields))
        return CreatedIssue(issue.number, issue.url, issue.node_id, issue.labels, issue.assignees)

    @well_formed()
    def ensure_label(self, name: str, color: str = "ededed", description: str = "") -> None:
        """Leaves an existing label as it is."""
        if self._has_label(name):
            return
        fields = {"name": name, "color": color, "description": description[:MAX_LABEL_DESCRIPTION]}
        try:
            parsing.identifier(self._transport.rest(CREATE_LABEL, "POST", "/labels", fields)["node_id"])
        except Refused:
            if not self._has_label(name):
                raise

    def recent(self) -> Iterator[Issue]:
        """Open and closed, newest first, without PRs. Pages are read as they are needed."""
        with well_formed():
            for item in self._transport.rest_pages(READ, "/issues", state="all", sort="created", direction="desc"):
                if "pull_request" not in item:
                    yield _issue(item)

    @well_formed()
    def comment(self, number: int, body: str) -> CreatedComment:
        """On an issue or a PR."""
        item = self._transport.rest(COMMENT, "POST", f"/issues/{number:d}/comments", {"body": body})
        return CreatedComment(item["html_url"], parsing.identifier(item["node_id"]))

    @well_formed()
    def comments(self, number: int) -> list[CommentRecord]:
        """Oldest first."""
        return [
            CommentRecord(
                CommentKind.CONVERSATION,
                int(item["id"]),
                number,
                updated_at=parsing.moment(item["updated_at"]),
                **parsing.rest_text(item),
            )
            for item in self._transport.rest_pages(READ, f"/issues/{number:d}/comments")
        ]

    @well_formed()
    def states(self, numbers: Collection[int]) -> dict[int, ItemState]:
        """Of any mix of issues, PRs and discussions, in one request per hundred. Unknown numbers are absent."""
        closing = "number closed closedAt"
        nodes = by_number(
            self._transport,
            READ_STATES,
            "States",
            numbers,
            may_be_denied="discussion",
            issueOrPullRequest=f"... on Issue {{ {closing} }} ... on PullRequest {{ {closing} mergedAt }}",
            discussion=closing,
        )
        return {int(node["number"]): _state(node) for node in nodes}

    def _has_label(self, name: str) -> bool:
        try:
            return bool(self._transport.rest(READ, "GET", f"/labels/{quoted_name(name)}")["name"])
        except NotFound:
            return False


def _issue(item: Json) -> Issue:
    return Issue(
        **parsing.rest_text(item),
        number=int(item["number"]),
        title=item["title"],
        is_closed=item["state"] == "closed",
        labels=tuple(label["name"] for label in item.get("labels") or ()),
        assignees=tuple(user["login"] for user in item.get("assignees") or ()),
    )


def _state(node: Json) -> ItemState:
    merged_at = parsing.optional_moment(node.get("mergedAt"))
    if not node["closed"] and not merged_at:
        return ItemState(PullState.OPEN, None, None)
    state = PullState.MERGED if merged_at else PullState.CLOSED
    return ItemState(state, parsing.optional_moment(node["closedAt"]), merged_at)
