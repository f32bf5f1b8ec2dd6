from collections.abc import Collection, Iterator

from feedback.github import parsing
from feedback.github.errors import Action, well_formed
from feedback.github.graph import Nested, by_number, every_node
from feedback.github.results import Created, FetchedConversation, Item, ItemKind
from feedback.github.transport import Json, Transport

READ = Action("read pull requests", "Pull requests")
CREATE = Action("open a pull request", "Pull requests", is_write=True)
EDIT = Action("edit a pull request", "Pull requests", is_write=True)

LABELS = Nested("PullRequest", "labels", "name")
FILES = Nested("PullRequest", "files", "path")
REVIEWS = Nested("PullRequest", "reviews", "...Review")
REMARKS = Nested("PullRequest", "comments", "...Remark")
THREADS = Nested("PullRequest", "reviewThreads", "...Thread")
THREAD_COMMENTS = Nested("PullRequestReviewThread", "comments", "...Inline")


class Pulls:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    @well_formed()
    def create(self, title: str, body: str, *, head: str, base: str) -> Created:
        item = self._transport.rest(
            CREATE, "POST", "/pulls", {"title": title, "body": body, "head": head, "base": base}
        )
        return Created(int(item["number"]), item["html_url"], parsing.identifier(item["node_id"]))

    @well_formed()
    def edit(self, number: int, title: str, body: str) -> None:
        answer = self._transport.rest(EDIT, "PATCH", f"/pulls/{number:d}", {"title": title, "body": body})
        parsing.identifier(answer["node_id"])

    def recent(self, state: str = "all") -> Iterator[Item]:
        """Lists PRs, newest first. Pages are read as they are needed."""
        with well_formed():
            for pull in self._transport.rest_pages(READ, "/pulls", state=state, direction="desc"):
                yield parsing.rest_item(ItemKind.PULL, pull)

    @well_formed()
    def conversations(self, numbers: Collection[int], *, with_diff: bool = True) -> list[FetchedConversation]:
        """Reads PRs whole, leaving out those that GitHub does not find. Some can be read only without their diff."""
        selection = "...Pull" if with_diff else "...PullWithoutDiff"
        # Credentials that may not read contents can still read a PR, without its merge commit.
        nodes = by_number(self._transport, READ, "Pulls", numbers, may_be_denied=["mergeCommit"], pullRequest=selection)
        return [self._conversation(node) for node in nodes]

    def _conversation(self, node: Json) -> FetchedConversation:
        labels = self._all(node, LABELS)[0] if node["labels"] else []
        files = self._all(node, FILES)[0] if node.get("files") else []  # Null for a diff too large for GitHub.
        record = parsing.pull(node, labels, files)

        reviews, has_all_reviews = self._all(node, REVIEWS)
        remarks, has_all_remarks = self._all(node, REMARKS)
        threads, has_all_threads = self._all(node, THREADS)
        is_complete = has_all_reviews and has_all_remarks and has_all_threads
        comments = [parsing.review(review, record.number) for review in _submitted(reviews)]
        comments += [parsing.conversation_comment(remark, record.number) for remark in remarks]
        for thread in threads:
            inline, has_all_inline = self._all(thread, THREAD_COMMENTS)
            is_complete &= has_all_inline
            comments += [parsing.inline_comment(c, record.number, thread["isResolved"]) for c in _submitted(inline)]
        return FetchedConversation(record, tuple(comments), is_complete)

    def _all(self, parent: Json, nested: Nested) -> tuple[list[Json], bool]:
        return every_node(self._transport, READ, parent, nested)


def _submitted(nodes: list[Json]) -> list[Json]:
    """GitHub shows the token's owner their own drafts."""
    return [node for node in nodes if node["state"] != "PENDING"]
