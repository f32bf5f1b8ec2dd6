import pytest

PULLS = """query Pulls($size: Int, $after: String) { repository(owner: "acme", name: "app") {
  pullRequests(first: $size, after: $after, orderBy: {field: UPDATED_AT, direction: DESC}) {
    pageInfo { hasNextPage endCursor } nodes { number author { __typename login } }
} } }"""
CREATE = "mutation($input: CreateDiscussionInput!) { createDiscussion(input: $input) { discussion { number } } }"
NESTED = """query($size: Int) { rateLimit { cost nodeCount } repository(owner: "acme", name: "app") {
  pullRequests(first: $size) { nodes {
    reviews(first: 30) { nodes { id } } comments(first: 30) { nodes { id } }
    reviewThreads(first: 30) { nodes { comments(first: 20) { nodes { %s } } } }
} } } }"""


def pulls(answer):
    return answer["data"]["repository"]["pullRequests"]


def test_an_update_during_a_walk_shifts_nothing_else(repository, ask):
    for day in range(1, 6):
        repository.add_pull(at=f"2024-01-0{day}")
    first = pulls(ask(PULLS, size=2))
    repository.add_comment(2, "Moves to the front.")
    rest = pulls(ask(PULLS, size=5, after=first["pageInfo"]["endCursor"]))
    assert [node["number"] for node in first["nodes"] + rest["nodes"]] == [5, 4, 3, 1]
    assert not rest["pageInfo"]["hasNextPage"]


@pytest.mark.parametrize("size", [None, 0, 101])
def test_page_sizes_are_enforced(repository, ask, size):
    assert "PAGINATION" in ask(PULLS, size=size)["errors"][0]["type"]


def test_queries_are_priced_and_limited(repository, ask):
    assert ask(NESTED % "id", size=25)["data"]["rateLimit"] == {"cost": 8, "nodeCount": 17_275}
    too_many = ask(NESTED % "userContentEdits(first: 100) { nodes { id } }", size=25)
    assert too_many["errors"][0]["type"] == "MAX_NODE_LIMIT_EXCEEDED"


def test_bots_have_their_suffix_only_in_rest(repository, remote, ask):
    repository.add_pull(author="lint[bot]")
    assert pulls(ask(PULLS, size=1))["nodes"][0]["author"] == {"__typename": "Bot", "login": "lint"}
    assert remote.get_pull(1).user.login == "lint[bot]"


def test_only_some_changes_move_updated_at(repository, ask):
    pull = repository.add_pull()
    comment = repository.add_inline_comment(pull, "Rename this.")
    before = pull.updated_at
    ask(PULLS, size=1)
    repository.edit_comment(comment, "Rename that.")
    repository.minimize_comment(comment)
    repository.delete_comment(comment)
    assert pull.updated_at == before < comment.updated_at
    repository.add_review(pull, state="APPROVED")
    assert pull.updated_at > before


def test_a_pending_review_is_shown_only_to_its_author(repository, ask):
    pull = repository.add_pull()
    repository.add_review(pull, "Mine", state="PENDING", author="standin")
    repository.add_review(pull, "Theirs", state="PENDING")
    query = "query($id: ID!) { node(id: $id) { ... on PullRequest { reviews(first: 5) { nodes { body } } } } }"
    assert ask(query, id=pull.node_id)["data"]["node"]["reviews"]["nodes"] == [{"body": "Mine"}]


def test_a_discussion_keeps_its_edits_and_its_deleted_parents(repository, ask):
    discussion = repository.add_discussion(body="First")
    repository.edit_discussion(discussion, "Second", by="outsider")
    parent = repository.comment_on_discussion(discussion, "Parent")
    repository.comment_on_discussion(discussion, "Reply", reply_to=parent)
    repository.delete_comment(parent)
    query = """query($ids: [ID!]!) { nodes(ids: $ids) { ... on Discussion {
      userContentEdits(first: 5) { nodes { diff editor { login } } }
      comments(first: 5) { nodes { deletedAt replies(first: 5) { nodes { body } } } }
    } } }"""
    answer = ask(query, ids=[discussion.node_id, "unknown"])
    found, unknown = answer["data"]["nodes"]
    edits = [(edit["diff"], edit["editor"]["login"]) for edit in found["userContentEdits"]["nodes"]]
    assert edits == [("Second", "outsider"), ("First", "maintainer")]
    assert found["comments"]["nodes"][0]["deletedAt"]
    assert found["comments"]["nodes"][0]["replies"]["nodes"] == [{"body": "Reply"}]
    assert (unknown, answer["errors"][0]["type"]) == (None, "NOT_FOUND")


@pytest.mark.parametrize(
    ("lacks", "category", "body", "error"),
    [
        ([], "General", "Text", None),
        (["discussions:write"], "General", "Text", "FORBIDDEN"),
        ([], "Announcements", "Text", "FORBIDDEN"),
        ([], "General", "x" * 65_537, "UNPROCESSABLE"),
    ],
    ids=["allowed", "token", "role", "length"],
)
def test_creating_a_discussion(github, repository, ask, lacks, category, body, error):
    github.add_user("contributor", token="theirs", lacks=lacks)
    ids = {"repositoryId": repository.node_id, "categoryId": repository.categories[category].node_id}
    answer = ask(CREATE, token="theirs", input={**ids, "title": "Title", "body": body})
    assert [each["type"] for each in answer.get("errors", [])] == ([error] if error else [])
    assert len(repository.discussions) == (0 if error else 1)
