import base64
from datetime import UTC, datetime

from feedback.github import parsing
from feedback.github.errors import NotFound, Refused, well_formed
from feedback.github.failures import Action
from feedback.github.fragments import PAGING
from feedback.github.graph import page_of
from feedback.github.results import Branch, Page, Tree, TreeEntry
from feedback.github.transport import Json, Transport
from feedback.github.wire import quoted_name, quoted_path
from feedback.records import CommitRecord

READ = Action("read files and commits", "Contents")
CREATE_BRANCH = Action("create a branch", "Contents", is_write=True)
COMMIT = Action("commit a file", "Contents", is_write=True)
EMPTY_REPOSITORY = 409

DEFAULT_BRANCH = """
query DefaultBranch($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) { defaultBranchRef { name target { oid } } }
}"""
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
        """None when the repository is empty."""
        return default_branch_of(self._transport.graphql(READ, DEFAULT_BRANCH, **self._transport.names)["repository"])

    @well_formed()
    def tree(self, commit_sha: str) -> Tree:
        tree = self._transport.rest(READ, "GET", f"/git/trees/{quoted_name(commit_sha)}", recursive=1)
        entries = tuple(
            TreeEntry(item["path"], item["mode"], item["sha"], int(item.get("size", 0)))
            for item in tree["tree"]
            if item["type"] == "blob"
        )
        return Tree(entries, bool(tree["truncated"]))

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
        """Refused with status 422 when the branch exists."""
        fields = {"ref": f"refs/heads/{branch}", "sha": commit_sha}
        parsing.identifier(self._transport.rest(CREATE_BRANCH, "POST", "/git/refs", fields)["object"]["sha"])

    def put_file(self, path: str, content: bytes, *, branch: str, message: str, blob_sha: str | None = None) -> str:
        """Returns the commit. `blob_sha` names the file being replaced; a stale one is refused with status 409."""
        fields = {"message": message, "content": base64.b64encode(content).decode()}
        return self._commit("PUT", path, branch, fields | ({"sha": blob_sha} if blob_sha else {}))

    def delete_file(self, path: str, *, branch: str, message: str, blob_sha: str) -> str:
        return self._commit("DELETE", path, branch, {"message": message, "sha": blob_sha})

    @well_formed()
    def blame(self, commit_sha: str, path: str) -> list[tuple[int, datetime]]:
        """For each run of lines that one commit wrote: its last line, and that commit's date."""
        data = self._transport.graphql(READ, BLAME, **self._transport.names, head=commit_sha, path=path)
        runs = data["repository"]["object"]["blame"]["ranges"]
        return sorted((int(run["endingLine"]), parsing.moment(run["commit"]["committedDate"])) for run in runs)

    @well_formed()
    def commits(self, head_sha: str, cursor: str, since: datetime | None, size: int) -> Page[CommitRecord] | None:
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

    @well_formed()
    def _commit(self, verb: str, path: str, branch: str, fields: Json) -> str:
        route = f"/contents/{quoted_path(path)}"
        default = parsing.identifier(self._transport.rest(READ, "GET", "")["default_branch"])
        # GitHub takes a missing branch, and may take these other spellings, to mean the default one.
        if branch.strip().removeprefix("refs/").removeprefix("heads/") in ("", "HEAD", default):
            raise Refused(f"Precedent never commits to the default branch, {default}. Use a pull request.")
        answer = self._transport.rest(COMMIT, verb, route, fields | {"branch": branch})
        return parsing.identifier(answer["commit"]["sha"])


def default_branch_of(repository: Json) -> Branch | None:
    ref = repository["defaultBranchRef"]
    return None if ref is None else Branch(ref["name"], parsing.identifier(ref["target"]["oid"]))
