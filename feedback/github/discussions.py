from collections.abc import Collection, Iterator

from feedback.github import parsing
from feedback.github.errors import Action, Refused, well_formed
from feedback.github.graph import ITEM, PAGING, Nested, by_number, every_item, every_node, page_of
from feedback.github.results import (
    Category,
    Created,
    CreatedComment,
    Edit,
    FetchedConversation,
    Item,
    ResultPage,
    WholeDiscussion,
)
from feedback.github.transport import Json, Transport
from feedback.records import CommentRecord

READ = Action("read discussions", "Discussions")
CREATE = Action("create a discussion", "Discussions", is_write=True)
COMMENT = Action("comment on a discussion", "Discussions", is_write=True)
CHANGE = Action("change a discussion", "Discussions", is_write=True)

POSTS = Nested("Discussion", "comments", "...Post", page_size=50)
REPLIES = Nested("DiscussionComment", "replies", "...Reply")
REVISIONS = Nested("Discussion", "userContentEdits", "...Revision")
KEPT_REVISIONS = 100  # GitHub drops older ones beyond this.

CATEGORIES = """
query Categories($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) {
    id hasDiscussionsEnabled discussionCategories(first: 100) { nodes { id name } }
  }
}"""
RECENT = f"""
query RecentDiscussions($owner: String!, $name: String!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    discussions(first: 50, after: $after, orderBy: {{field: CREATED_AT, direction: DESC}}) {{
      {PAGING} nodes {{ {ITEM} }}
    }}
  }}
}}"""
CREATE_DISCUSSION = """
mutation CreateDiscussion($input: CreateDiscussionInput!) {
  createDiscussion(input: $input) { discussion { id number url } }
}"""
ADD_COMMENT = """
mutation AddDiscussionComment($input: AddDiscussionCommentInput!) {
  addDiscussionComment(input: $input) { comment { id url } }
}"""
CLOSE = """
mutation CloseDiscussion($input: CloseDiscussionInput!) {
  changed: closeDiscussion(input: $input) { discussion { id } }
}"""
REOPEN = """
mutation ReopenDiscussion($input: ReopenDiscussionInput!) {
  changed: reopenDiscussion(input: $input) { discussion { id } }
}"""


class Discussions:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    @well_formed()
    def create(self, category: str, title: str, body: str) -> Created:
        """Creates a discussion. `category` is a name, in any letter case."""
        repository = self._transport.graphql(READ, CATEGORIES, **self._transport.names)["repository"]
        if not repository["hasDiscussionsEnabled"]:
            raise Refused(switched_off_advice(self._transport.full_name), 410)
        ids = {known.name: known.node_id for known in categories_of(repository)}
        matching = [node_id for name, node_id in ids.items() if name.casefold() == category.casefold()]
        if not matching:
            raise Refused(missing_category_advice(category, ids))
        fields = {"repositoryId": repository["id"], "categoryId": matching[0], "title": title, "body": body}
        node = self._transport.graphql(CREATE, CREATE_DISCUSSION, input=fields)["createDiscussion"]["discussion"]
        return Created(int(node["number"]), node["url"], parsing.identifier(node["id"]))

    def recent(self) -> Iterator[Item]:
        """Lists open and closed discussions, newest first. Pages are read as they are needed."""
        return every_item(self._recent_page)

    @well_formed()
    def read(self, numbers: Collection[int]) -> dict[int, WholeDiscussion]:
        """Reads discussions with their comments and edits, mostly in one request. Unknown numbers are absent."""
        selection = f"...Talk stateReason userContentEdits(first: 20) {{ {PAGING} nodes {{ ...Revision }} }}"
        nodes = by_number(self._transport, READ, "WholeDiscussions", numbers, discussion=selection)
        return {int(node["number"]): self._whole(node) for node in nodes}

    @well_formed()
    def conversations(self, numbers: Collection[int]) -> list[FetchedConversation]:
        nodes = by_number(self._transport, READ, "Discussions", numbers, discussion="...Talk")
        return [FetchedConversation(parsing.discussion(node), *self._comments(node)) for node in nodes]

    @well_formed()
    def comment(self, node_id: str, body: str) -> CreatedComment:
        data = self._transport.graphql(COMMENT, ADD_COMMENT, input={"discussionId": node_id, "body": body})
        node = data["addDiscussionComment"]["comment"]
        return CreatedComment(node["url"], parsing.identifier(node["id"]))

    def close(self, node_id: str, reason: str = "RESOLVED") -> None:
        self._change(CLOSE, discussionId=node_id, reason=reason)

    def reopen(self, node_id: str) -> None:
        self._change(REOPEN, discussionId=node_id)

    @well_formed()
    def _change(self, mutation: str, **fields: str) -> None:
        parsing.identifier(self._transport.graphql(CHANGE, mutation, input=fields)["changed"]["discussion"]["id"])

    @well_formed()
    def _recent_page(self, cursor: str | None) -> ResultPage[Item]:
        data = self._transport.graphql(READ, RECENT, **self._transport.names, after=cursor)
        return page_of(data["repository"]["discussions"], parsing.item)

    def _comments(self, node: Json) -> tuple[tuple[CommentRecord, ...], bool]:
        number = int(node["number"])
        posts, is_complete = every_node(self._transport, READ, node, POSTS)
        comments = []
        for post in posts:
            replies, has_all_replies = every_node(self._transport, READ, post, REPLIES)
            is_complete &= has_all_replies
            # A deleted comment stays in the list, emptied, for as long as it has replies.
            if not post["deletedAt"]:
                comments.append(parsing.discussion_comment(post, number))
            comments += [parsing.discussion_comment(reply, number, post["databaseId"]) for reply in replies]
        return tuple(sorted(comments, key=lambda comment: (comment.created_at, comment.github_id))), is_complete

    def _whole(self, node: Json) -> WholeDiscussion:
        revisions: list[Json] = []
        has_all = True
        if node["userContentEdits"] is not None:
            revisions, has_all = every_node(self._transport, READ, node, REVISIONS)
        # GitHub lists the newest first, which settles the order of edits made within one second.
        edits = sorted(map(_edit, reversed(revisions)), key=lambda edit: edit.edited_at)
        is_complete = has_all and len(edits) < KEPT_REVISIONS and (bool(edits) or not node["lastEditedAt"])
        is_reopened = node["stateReason"] == "REOPENED"
        return WholeDiscussion(
            parsing.discussion(node), self._comments(node)[0], tuple(edits), is_complete, is_reopened
        )


def categories_of(repository: Json) -> tuple[Category, ...]:
    return tuple(Category(node["id"], node["name"]) for node in repository["discussionCategories"]["nodes"])


def switched_off_advice(full_name: str) -> str:
    return (
        f"Discussions are switched off in {full_name}. To discuss promotions there, tick Discussions under "
        "Settings → General → Features on GitHub. Everything else works without them."
    )


def missing_category_advice(category: str, existing: Collection[str]) -> str:
    choice = f", or choose one of these in the repository's settings here: {', '.join(existing)}" if existing else ""
    return (
        f"There is no discussion category called “{category}”, and GitHub's API cannot create one. On GitHub, open "
        f"Discussions, click the pencil beside Categories and choose New category{choice}."
    )


def _edit(node: Json) -> Edit:
    text = None if node["deletedAt"] else node["diff"]
    return Edit(parsing.actor(node["editor"]), parsing.moment(node["editedAt"]), text)
