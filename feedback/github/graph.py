"""What the GraphQL operations share: their fragments, paging, and reading several numbered items in one request."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import TypeVar

from feedback.github.errors import Action
from feedback.github.results import ResultPage
from feedback.github.transport import Json, Transport
from feedback.storage import batched

T = TypeVar("T")

LARGEST_NUMBER = 2**31 - 1  # GraphQL's Int. People write larger ones after a "#".
NUMBERS_PER_REQUEST = 100
PAGING = "totalCount pageInfo { hasNextPage endCursor }"
ITEM = "__typename id number url title body createdAt updatedAt closed author { __typename login }"

# First pages are sized so that 25 PRs cost about 9 points and few PRs need a second request.
FRAGMENTS = {
    "Text": """Comment {
        id body createdAt updatedAt lastEditedAt authorAssociation
        author { __typename login } editor { __typename login }
    }""",
    "Review": "PullRequestReview { ...Text fullDatabaseId url state submittedAt isMinimized }",
    "Remark": "IssueComment { ...Text fullDatabaseId url isMinimized }",
    "Inline": """PullRequestReviewComment {
        ...Text fullDatabaseId url state isMinimized path originalLine originalStartLine diffHunk
        replyTo { fullDatabaseId } pullRequestReview { fullDatabaseId }
        outdated reactionGroups { content reactors { totalCount } }
    }""",
    "Thread": f"PullRequestReviewThread {{ id isResolved comments(first: 20) {{ {PAGING} nodes {{ ...Inline }} }} }}",
    "PullWithoutDiff": f"""PullRequest {{
        ...Text number title url state isDraft closedAt mergedAt mergeCommit {{ oid }}
        headRefOid headRefName baseRefName
        labels(first: 20) {{ {PAGING} nodes {{ name }} }}
        reviews(first: 50) {{ {PAGING} nodes {{ ...Review }} }}
        comments(first: 50) {{ {PAGING} nodes {{ ...Remark }} }}
        reviewThreads(first: 30) {{ {PAGING} nodes {{ ...Thread }} }}
    }}""",
    "Pull": f"""PullRequest {{
        ...PullWithoutDiff changedFiles commits {{ totalCount }} files(first: 100) {{ {PAGING} nodes {{ path }} }}
    }}""",
    "Reply": "DiscussionComment { ...Text databaseId url isMinimized deletedAt }",
    "Post": f"DiscussionComment {{ ...Reply replies(first: 20) {{ {PAGING} nodes {{ ...Reply }} }} }}",
    "Opening": "Discussion { ...Text number title url closed closedAt category { name } }",
    "Talk": f"Discussion {{ ...Opening comments(first: 30) {{ {PAGING} nodes {{ ...Post }} }} }}",
    "Revision": "UserContentEdit { editedAt deletedAt diff editor { __typename login } }",
}


@dataclass(frozen=True, slots=True)
class Nested:
    """A connection inside a node, which may hold more than came with that node."""

    parent_type: str
    field: str
    selection: str
    page_size: int = 100


def page_of(connection: Json, parse: Callable[[Json], T]) -> ResultPage[T]:
    items = tuple(parse(node) for node in connection["nodes"])
    cursor = _next_cursor(connection)
    if cursor and not items:
        raise ValueError("an empty page before the end")
    return ResultPage(items, cursor, int(connection["totalCount"]))


def every_item(read_page: Callable[[str | None], ResultPage[T]]) -> Iterator[T]:
    page = read_page(None)
    yield from page.items
    while page.next_cursor:
        page = read_page(page.next_cursor)
        yield from page.items


def every_node(transport: Transport, action: Action, parent: Json, nested: Nested) -> tuple[list[Json], bool]:
    """All of a nested connection's nodes, and whether they are as many as GitHub counts."""
    document = with_fragments(f"""
        query More{nested.parent_type}{nested.field[0].upper()}{nested.field[1:]}($id: ID!, $after: String) {{
          node(id: $id) {{ ... on {nested.parent_type} {{
            {nested.field}(first: {nested.page_size}, after: $after) {{ {PAGING} nodes {{ {nested.selection} }} }}
          }} }}
        }}""")
    connection = parent[nested.field]
    nodes = list(connection["nodes"])
    cursors = set()
    while cursor := _next_cursor(connection):
        connection = transport.graphql(action, document, id=parent["id"], after=cursor)["node"][nested.field]
        if cursor in cursors or not connection["nodes"]:
            raise ValueError("a promised page is missing")
        cursors.add(cursor)
        nodes += connection["nodes"]
    shown = [node for node in nodes if node is not None]
    return shown, len(shown) >= connection["totalCount"]


def by_number(
    transport: Transport,
    action: Action,
    operation: str,
    numbers: Collection[int],
    *,
    may_be_denied: Collection[str] = (),
    **selections: str,
) -> Iterator[Json]:
    """Asks each of the repository's fields in `selections` for each number, and yields the nodes that exist.

    `may_be_denied` names fields to do without, should the credentials not be allowed to read them.
    """

    def is_expected(error: Json) -> bool:
        path = error.get("path") or []
        if error.get("type") == "FORBIDDEN":
            return len(path) > 1 and str(path[-1]).partition("_")[0] in may_be_denied
        return error.get("type") == "NOT_FOUND" and len(path) == 2

    possible = sorted({number for number in numbers if 0 < number <= LARGEST_NUMBER})
    for batch in batched(possible, NUMBERS_PER_REQUEST):
        variables = {f"n{i}": number for i, number in enumerate(batch)}
        declarations = "".join(f", ${variable}: Int!" for variable in variables)
        fields = {
            f"{field}_{variable}": f"{field}(number: ${variable}) {{ {selection} }}"
            for variable in variables
            for field, selection in selections.items()
        }
        body = " ".join(f"{alias}: {field}" for alias, field in fields.items())
        document = with_fragments(f"""
            query {operation}($owner: String!, $name: String!{declarations}) {{
              repository(owner: $owner, name: $name) {{ {body} }}
            }}""")
        data, errors = transport.graphql_tolerating(is_expected, action, document, **transport.names, **variables)
        absent = {error["path"][1] for error in errors if len(error["path"]) == 2}
        for alias in fields:
            if alias not in absent:
                yield dict(data["repository"][alias])


def _next_cursor(connection: Json) -> str:
    paging = connection["pageInfo"]
    if paging["hasNextPage"] and not paging["endCursor"]:
        raise ValueError("a next page without a cursor")
    return str(paging["endCursor"]) if paging["hasNextPage"] else ""


def with_fragments(operation: str) -> str:
    """Appends the fragments that the operation uses, and no others, which GraphQL forbids."""
    used: dict[str, str] = {}
    texts = [operation]
    while texts:
        for name in re.findall(r"\.\.\.(\w+)", texts.pop()):
            if name not in used:
                used[name] = f"fragment {name} on {FRAGMENTS[name]}"
                texts.append(FRAGMENTS[name])
    return "\n".join([operation, *used.values()])
