import base64
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime

from feedback.github import parsing
from feedback.github.errors import Action, NotFound, Refused, well_formed
from feedback.github.graph import PAGING, page_of
from feedback.github.results import Branch, CommitTree, ResultPage, TreeEntry
from feedback.github.transport import Json, Transport
from feedback.github.wire import quoted_name, quoted_path
from feedback.records import CommitRecord

READ = Action("read files and commits", "Contents")
EMPTY_REPOSITORY = 409
NO_COMMIT = "0" * 40

DEFAULT_BRANCH = """
query DefaultBranch($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { defaultBranchRef { name target { oid } } }
}"""
CREATE_COMMIT = """
mutation CreateCommit($input: CreateCommitOnBranchInput!) {
  createCommitOnBranch(input: $input) { commit { oid } }
}"""
UPDATE_REFS = """
mutation UpdateRefs($input: UpdateRefsInput!) { updateRefs(input: $input) { clientMutationId } }"""
BLAME = """
query Blame($owner: String!, $name: String!, $head: GitObjectID!, $path: String!) {
  repository(owner: $owner, name: $name) {
    object(oid: $head) { ... on Commit { blame(path: $path) { ranges { endingLine commit { committedDate } } } } }
  }
}"""
COMMITS = f"""
query Commits(
  $owner: String!, $name: String!, $head: GitObjectID!, $size: Int!, $after: String, $since: GitTimestamp
) {{
  repository(owner: $owner, name: $name) {{
    object(oid: $head) {{ ... on Commit {{
      history(first: $size, after: $after, since: $since) {{
        {PAGING} nodes {{ oid message committedDate url parents(first: 100) {{ nodes {{ oid }} }} }}
      }}
    }} }}
  }}
}}"""


class Contents:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    @well_formed()
    def default_branch(self) -> Branch | None:
        """The default branch, or None when the repository is empty."""
        return default_branch_of(self._transport.graphql(READ, DEFAULT_BRANCH, **self._transport.names)["repository"])

    @well_formed()
    def tree(self, commit_sha: str) -> CommitTree:
        tree = self._transport.rest(READ, "GET", f"/git/trees/{quoted_name(commit_sha)}", recursive=1)
        entries = tuple(
            TreeEntry(item["path"], item["mode"], item["sha"], int(item.get("size", 0)))
            for item in tree["tree"]
            if item["type"] == "blob"
        )
        return CommitTree(entries, bool(tree["truncated"]))

    @well_formed()
    def blob(self, sha: str) -> bytes:
        blob = self._transport.rest(READ, "GET", f"/git/blobs/{quoted_name(sha)}")
        content = base64.b64decode(blob["content"])
        if len(content) != blob["size"]:
            raise ValueError("part of the file is missing")
        return content

    @well_formed()
    def branch_head(self, branch: str) -> str | None:
        path = f"/git/ref/heads/{quoted_path(branch)}"
        try:
            return parsing.identifier(self._transport.rest(READ, "GET", path)["object"]["sha"])
        except NotFound:
            return None
        except Refused as error:
            if error.status != EMPTY_REPOSITORY:
                raise
            return None

    @well_formed()
    def create_branch(self, branch: str, commit_sha: str) -> None:
        """Creates a branch. Raises `Refused` when it exists, or when a ruleset forbids its name."""
        action = Action(f"create the branch {branch}", "Contents", is_write=True)
        fields = {"ref": f"refs/heads/{branch}", "sha": commit_sha}
        parsing.identifier(self._transport.rest(action, "POST", "/git/refs", fields)["object"]["sha"])

    @well_formed()
    def commit(self, changes: Mapping[str, bytes | None], *, branch: str, message: str, expected_head: str) -> str:
        """Makes one commit, which GitHub signs, and returns its sha. A path whose content is None is deleted.

        Raises `Unavailable` if the branch is no longer at `expected_head`, so that the changes are planned anew.
        """
        for path in changes:
            quoted_path(path)  # Refuses a path that leads out of its folder.
        self._refuse_default([branch])
        headline, _, body = message.partition("\n")
        fields = {
            "branch": {"repositoryNameWithOwner": self._transport.full_name, "branchName": branch},
            "expectedHeadOid": expected_head,
            "message": {"headline": headline, "body": body.strip()},
            "fileChanges": {
                "additions": [
                    {"path": path, "contents": base64.b64encode(content).decode()}
                    for path, content in changes.items()
                    if content is not None
                ],
                "deletions": [{"path": path} for path, content in changes.items() if content is None],
            },
        }
        action = Action(f"commit to the branch {branch}", "Contents", is_write=True)
        data = self._transport.graphql(action, CREATE_COMMIT, input=fields)
        return parsing.identifier(data["createCommitOnBranch"]["commit"]["oid"])

    @well_formed()
    def move_branches(self, repository_id: str, moves: Mapping[str, tuple[str, str | None]]) -> None:
        """Forces each branch from one commit to another, or to None, which deletes it. All move, or none does.

        It fails if a branch is not at its first commit, so nothing that was pushed meanwhile is lost.
        """
        self._refuse_default(moves)
        updates = [
            {"name": f"refs/heads/{name}", "beforeOid": before, "afterOid": after or NO_COMMIT, "force": True}
            for name, (before, after) in moves.items()
        ]
        action = Action(f"move the branch {next(iter(moves))}", "Contents", is_write=True)
        data = self._transport.graphql(
            action, UPDATE_REFS, input={"repositoryId": repository_id, "refUpdates": updates}
        )
        if not data["updateRefs"]:
            raise ValueError("the answer does not confirm the move")

    def _refuse_default(self, branches: Iterable[str]) -> None:
        default = self.default_branch()
        # GitHub may take these other spellings to mean the default branch.
        names = {branch.strip().removeprefix("refs/").removeprefix("heads/") for branch in branches}
        if default is None or names & {"", "HEAD", default.name}:
            raise Refused("Precedent never commits to the default branch. Use a pull request.")

    @well_formed()
    def blame(self, commit_sha: str, path: str) -> list[tuple[int, datetime]]:
        """For each run of lines that one commit wrote: its last line, and that commit's date."""
        data = self._transport.graphql(READ, BLAME, **self._transport.names, head=commit_sha, path=path)
        runs = data["repository"]["object"]["blame"]["ranges"]
        return sorted((int(run["endingLine"]), parsing.moment(run["commit"]["committedDate"])) for run in runs)

    @well_formed()
    def commits(self, head_sha: str, cursor: str, since: datetime | None, size: int) -> ResultPage[CommitRecord] | None:
        """A page of the history behind a commit, newest first. None when that commit no longer exists."""
        data = self._transport.graphql(
            READ,
            COMMITS,
            **self._transport.names,
            head=head_sha,
            size=size,
            after=cursor or None,
            since=since.astimezone(UTC).isoformat(timespec="seconds") if since else None,
        )
        head = data["repository"]["object"]
        return None if head is None else page_of(head["history"], parsing.commit)


def default_branch_of(repository: Json) -> Branch | None:
    ref = repository["defaultBranchRef"]
    return None if ref is None else Branch(ref["name"], parsing.identifier(ref["target"]["oid"]))
