from collections.abc import Collection, Iterator, Sequence

from feedback.github import parsing
from feedback.github.errors import Action, NotFound, Refused, well_formed
from feedback.github.graph import ITEM, by_number
from feedback.github.results import CreatedComment, CreatedIssue, Item, ItemKind, ItemState
from feedback.github.transport import Json, Transport
from feedback.github.wire import quoted_name
from feedback.records import CommentKind, CommentRecord, PullState

MAX_LABEL_DESCRIPTION = 100

READ = Action("read issues", "Issues")
READ_STATES = Action("read issues and pull requests", "Issues and Pull requests")
CREATE = Action("create an issue", "Issues", is_write=True)
CREATE_LABEL = Action("create a label", "Issues", is_write=True)
CLOSE = Action("close an issue or pull request", "Issues and Pull requests", is_write=True)
COMMENT = Action("post a comment", "Issues and Pull requests", is_write=True)


class Issues:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    @well_formed()
    def create(self, title: str, body: str, labels: Sequence[str] = (), assignees: Sequence[str] = ()) -> CreatedIssue:
        fields = {"title": title, "body": body, "labels": list(labels), "assignees": list(assignees)}
        issue = self._transport.rest(CREATE, "POST", "/issues", fields)
        return CreatedIssue(
            int(issue["number"]),
            issue["html_url"],
            parsing.identifier(issue["node_id"]),
            tuple(label["name"] for label in issue.get("labels") or ()),
            tuple(user["login"] for user in issue.get("assignees") or ()),
        )

    @well_formed()
    def close(self, item: Item, why: str = "not_planned") -> None:
        """Closes an issue or a PR. Only an issue takes a reason."""
        path, reason = ("pulls", {}) if item.kind is ItemKind.PULL else ("issues", {"state_reason": why})
        answer = self._transport.rest(CLOSE, "PATCH", f"/{path}/{item.number:d}", {"state": "closed", **reason})
        parsing.identifier(answer["node_id"])

    @well_formed()
    def ensure_label(self, name: str, color: str = "ededed", description: str = "") -> None:
        """Creates the label, unless it exists."""
        if self._has_label(name):
            return
        fields = {"name": name, "color": color, "description": description[:MAX_LABEL_DESCRIPTION]}
        try:
            parsing.identifier(self._transport.rest(CREATE_LABEL, "POST", "/labels", fields)["node_id"])
        except Refused:
            if not self._has_label(name):
                raise

    def recent(self, state: str = "all", **filters: str) -> Iterator[Item]:
        """Lists issues without PRs, newest first. Pages are read as they are needed."""
        with well_formed():
            for issue in self._transport.rest_pages(READ, "/issues", state=state, direction="desc", **filters):
                if "pull_request" not in issue:
                    yield parsing.rest_item(ItemKind.ISSUE, issue)

    @well_formed()
    def items(self, numbers: Collection[int]) -> dict[int, Item]:
        """Reads issues, PRs and discussions by number, which does not lag as lists do.

        Those that are unknown, or that the credentials may not read, are absent.
        """
        pull = f"{ITEM} headRefName isCrossRepository"
        selections = {
            "issueOrPullRequest": f"... on Issue {{ {ITEM} }} ... on PullRequest {{ {pull} }}",
            "discussion": ITEM,
        }
        nodes = by_number(self._transport, READ_STATES, "Items", numbers, may_be_denied=selections, **selections)
        return {item.number: item for item in map(parsing.item, nodes)}

    @well_formed()
    def comment(self, number: int, body: str) -> CreatedComment:
        """Posts a comment on an issue or a PR."""
        item = self._transport.rest(COMMENT, "POST", f"/issues/{number:d}/comments", {"body": body})
        return CreatedComment(item["html_url"], parsing.identifier(item["node_id"]))

    @well_formed()
    def comments(self, number: int) -> list[CommentRecord]:
        """Lists the comments on an issue or a PR, oldest first."""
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
        """Reads the states of issues, PRs and discussions, a hundred to a request. Unknown numbers are absent."""
        closing = "number closed closedAt"
        nodes = by_number(
            self._transport,
            READ_STATES,
            "States",
            numbers,
            may_be_denied=["discussion"],
            issueOrPullRequest=f"... on Issue {{ {closing} }} ... on PullRequest {{ {closing} mergedAt headRefOid }}",
            discussion=closing,
        )
        return {int(node["number"]): _state(node) for node in nodes}

    def _has_label(self, name: str) -> bool:
        try:
            return bool(self._transport.rest(READ, "GET", f"/labels/{quoted_name(name)}")["name"])
        except NotFound:
            return False


def _state(node: Json) -> ItemState:
    merged_at = parsing.optional_moment(node.get("mergedAt"))
    if not node["closed"] and not merged_at:
        return ItemState(PullState.OPEN, None, None, node.get("headRefOid", ""))
    state = PullState.MERGED if merged_at else PullState.CLOSED
    return ItemState(state, parsing.optional_moment(node["closedAt"]), merged_at)
