"""The fields that are more than an attribute of the model under the same name."""

from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from types import SimpleNamespace
from typing import Any

from ..clock import moment
from ..git import FOLDER, Commit
from ..messages import Refusal, not_found
from ..model import Comment, Discussion, Issue, PullRequest, PullRequestReviewThread
from ..repository import COPILOT, Repository
from .connections import Sorted, oldest_first, read_cursor

LARGEST_INT = 2**31 - 1


@dataclass
class GitObject:
    typename: str
    repository: Any
    oid: str

    @property
    def node_id(self):
        return f"{self.typename}_{self.oid}"

    @property
    def commit(self):
        # An export names commits that it does not hold, such as the parents of its oldest.
        unknown = datetime.fromtimestamp(0, UTC)
        return self.repository.git.commits.get(self.oid) or Commit(self.oid, "", (), "", unknown, unknown)

    @property
    def content(self):
        return self.repository.git.blobs[self.oid]


def _viewer(info):
    return info.context.request.user


def _actor(user):
    return None if user is None or user.login == "ghost" else user


def find_node(info, node_id, kinds=object):
    node = info.context.world.nodes.get(node_id)
    subject = node.parent if isinstance(node, Comment | PullRequestReviewThread) else node
    repository = node if isinstance(node, Repository) else getattr(subject, "repository", None)
    if node is None or not isinstance(node, kinds) or (repository and not repository.allows(_viewer(info), "read")):
        raise not_found(f"Could not resolve to a node with the global id of '{node_id}'")
    if hasattr(subject, "permission"):
        info.context.request.token.require(subject.permission)
    return node


def _nodes(_, info, ids):
    found = []
    for node_id in ids:
        try:
            found.append(find_node(info, node_id))
        except Refusal as refusal:
            found.append(refusal)  # graphql-core turns it into a null and an error.
    return found


def _rate_limit(_, info):
    quota, price = info.context.world.quota(_viewer(info), "graphql"), info.context.price
    return {
        "cost": price.points,
        "nodeCount": price.nodes,
        "limit": quota.limit,
        "used": quota.used + price.points,
        "remaining": max(0, quota.remaining - price.points),
        "resetAt": datetime.fromtimestamp(quota.reset, UTC),
    }


def _repository(_, info, owner, name):
    repository = info.context.world.repositories.get(f"{owner}/{name}".lower())
    if repository is None or not repository.allows(_viewer(info), "read"):
        raise not_found(f"Could not resolve to a Repository with the name '{owner}/{name}'.")
    return repository


def _repositories(owner, info, ownerAffiliations=None, orderBy=None):
    repositories = set(info.context.world.repositories.values())
    owned = [each for each in repositories if each.owner is owner and each.allows(_viewer(info), "read")]
    return Sorted(owned, lambda each: [each.name.lower()], bool(orderBy) and orderBy["direction"] == "DESC")


def _viewer_permission(repository, info):
    return None if info.context.request.token.is_installation else repository.role(_viewer(info)).upper()


def _is_switched_on(repository, item):
    return {Issue: repository.has_issues, Discussion: repository.has_discussions}.get(type(item), True)


def _numbered(kinds, name):
    def resolve(repository, info, number):
        item = repository.numbered.get(number)
        if not isinstance(item, kinds) or not _is_switched_on(repository, item):
            raise not_found(f"Could not resolve to {name} with the number of {number}.")
        info.context.request.token.require(item.permission)
        return item

    return resolve


def _listing(attribute, default_field="CREATED_AT", default_direction="ASC"):
    def resolve(repository, info, orderBy=None, states=None, categoryId=None, headRefName=None):
        items = info.context.request.listed(getattr(repository, attribute))
        items = [item for item in items if _is_switched_on(repository, item) and (not states or item.state in states)]
        if categoryId:
            items = [item for item in items if item.category.node_id == categoryId]
        if headRefName:
            items = [item for item in items if item.head_ref == headRefName]
        order = orderBy or {"field": default_field, "direction": default_direction}
        field = order["field"].lower()
        return Sorted(items, lambda item: [getattr(item, field).timestamp(), item.id], order["direction"] == "DESC")

    return resolve


def _suggested_actors(repository, info, capabilities):
    copilot = [repository.world.user(COPILOT)] if repository.has_copilot else []
    return copilot + repository.assignable()


def _ref(repository, info, qualifiedName):
    name = qualifiedName.removeprefix("refs/heads/")
    sha = repository.git.branches.get(name)
    return sha and {"name": name, "target": GitObject("Commit", repository, sha)}


def _git_object(repository, sha):
    git = repository.git
    for typename, store in {"Commit": git.commits, "Tree": git.trees, "Blob": git.blobs}.items():
        if sha in store:
            return GitObject(typename, repository, sha)
    return None


def _object(repository, info, expression=None, oid=None):
    ref, has_path, path = (oid or expression or "").partition(":")
    commit = repository.find_commit(ref)
    if not has_path:
        return _git_object(repository, commit.sha if commit else ref)
    entry = commit and repository.git.entry(commit.tree, path)
    return entry and _git_object(repository, entry.sha)


def _entries(tree, info):
    return [
        {
            "name": name,
            "mode": int(entry.mode, 8),
            "type": entry.type,
            "oid": entry.sha,
            "object": GitObject("Tree" if entry.mode == FOLDER else "Blob", tree.repository, entry.sha),
        }
        for name, entry in tree.repository.git.trees[tree.oid].items()
    ]


def _history(head, info, after, since=None, until=None, path=None):
    """A cursor names the head that its walk began at, so a push does not disturb the walk."""
    repository = head.repository
    start = read_cursor(after)[0] if after else head.oid
    commits = repository.git.log(start, moment(since), moment(until), path) if start in repository.git.commits else []
    positions = {commit.sha: index for index, commit in enumerate(commits)}
    objects = [GitObject("Commit", repository, sha) for sha in positions]
    return Sorted(objects, lambda each: [start, positions[each.oid]])


def _blame(head, info, path):
    repository = head.repository
    runs = [
        (sha, list(lines)) for sha, lines in groupby(enumerate(repository.git.blame(head.oid, path), 1), itemgetter(1))
    ]
    ranges = [
        SimpleNamespace(ending_line=lines[-1][0], commit=GitObject("Commit", repository, sha)) for sha, lines in runs
    ]
    return SimpleNamespace(ranges=ranges)


def _merge_commit(pull, info):
    if not (pull.merged and pull.merge_commit_sha):
        return None
    info.context.request.token.require("contents")
    return GitObject("Commit", pull.repository, pull.merge_commit_sha)


def _comments(attribute):
    def resolve(parent, info):
        comments = info.context.request.listed(getattr(parent, attribute))
        return oldest_first([comment for comment in comments if comment.is_visible_to(_viewer(info))])

    return resolve


def _of_first_comment(attribute):
    return lambda thread, info: getattr(thread.comments[0], attribute)


def _narrow_id(comment, info):
    return comment.id if comment.id <= LARGEST_INT else None


SHARED = {
    "id": lambda node, info: node.node_id,
    "databaseId": lambda node, info: node.id,
    "fullDatabaseId": lambda node, info: str(node.id),
    "login": lambda user, info: user.login.removesuffix("[bot]"),
    "author": lambda text, info: _actor(text.author),
    "editor": lambda text, info: _actor(text.editor),
    "viewerDidAuthor": lambda text, info: text.author is _viewer(info),
    "includesCreatedEdit": lambda text, info: bool(text.edits),
    "userContentEdits": lambda text, info: Sorted(text.edits, lambda edit: [edit.id], is_descending=True),
    "comments": _comments("comments"),
    "replies": _comments("replies"),
    "reviews": _comments("reviews"),
    "repositories": _repositories,
}

RESOLVERS = {
    "Query.rateLimit": _rate_limit,
    "Query.viewer": lambda _, info: _viewer(info),
    "Query.node": lambda _, info, id: find_node(info, id),
    "Query.nodes": _nodes,
    "Query.repository": _repository,
    "Query.repositoryOwner": lambda _, info, login: info.context.world.users.get(login.lower()),
    # An App's viewer is the one bot that is typed as a User, and it keeps its suffix.
    "User.login": lambda user, info: user.login,
    "Repository.nameWithOwner": lambda repository, info: repository.full_name,
    "Repository.isEmpty": lambda repository, info: not repository.git.branches,
    "Repository.pushedAt": lambda repository, info: (head := repository.find_commit()) and head.committed_at,
    "Repository.hasIssuesEnabled": lambda repository, info: repository.has_issues,
    "Repository.hasDiscussionsEnabled": lambda repository, info: repository.has_discussions,
    "Repository.viewerPermission": _viewer_permission,
    "Repository.defaultBranchRef": lambda repository, info: _ref(repository, info, repository.default_branch),
    "Repository.ref": _ref,
    "Repository.object": _object,
    "Repository.pullRequest": _numbered(PullRequest, "a PullRequest"),
    "Repository.issue": _numbered(Issue, "an Issue"),
    "Repository.issueOrPullRequest": _numbered(Issue | PullRequest, "an issue or pull request"),
    "Repository.discussion": _numbered(Discussion, "a Discussion"),
    "Repository.pullRequests": _listing("pulls"),
    "Repository.issues": _listing("issues"),
    "Repository.discussions": _listing("discussions", "UPDATED_AT", "DESC"),
    "Repository.discussionCategories": lambda repository, info: (
        repository.categories.values() if repository.has_discussions else ()
    ),
    "Repository.label": lambda repository, info, name: repository.label(name),
    "Repository.labels": lambda repository, info: repository.labels.values(),
    "Repository.assignableUsers": lambda repository, info: repository.assignable(),
    "Repository.suggestedActors": _suggested_actors,
    "PullRequest.isCrossRepository": lambda pull, info: False,
    "PullRequest.headRefName": lambda pull, info: pull.head_ref,
    "PullRequest.headRefOid": lambda pull, info: pull.head_sha,
    "PullRequest.baseRefName": lambda pull, info: pull.base_ref,
    "PullRequest.baseRefOid": lambda pull, info: pull.base_sha,
    "PullRequest.mergeCommit": _merge_commit,
    "PullRequest.changedFiles": lambda pull, info: len(pull.changes),
    "PullRequest.files": lambda pull, info: [{"path": path} for path in pull.changes],
    "PullRequest.commits": lambda pull, info: [
        {"commit": GitObject("Commit", pull.repository, commit.sha)} for commit in pull.commits
    ],
    "PullRequest.reviewThreads": lambda pull, info: oldest_first(
        [thread for thread in pull.threads if thread.comments[0].is_visible_to(_viewer(info))]
    ),
    "PullRequestReview.databaseId": _narrow_id,
    "PullRequestReviewComment.databaseId": _narrow_id,
    "PullRequestReviewComment.state": lambda comment, info: "PENDING" if comment.is_pending else "SUBMITTED",
    "PullRequestReviewComment.outdated": lambda comment, info: comment.line is None,
    "PullRequestReviewComment.pullRequestReview": lambda comment, info: comment.review,
    "PullRequestReviewComment.reactionGroups": lambda comment, info: [
        {"content": content, "reactors": [None] * comment.reactions.get(name, 0)}
        for name, content in (("+1", "THUMBS_UP"), ("-1", "THUMBS_DOWN"))
    ],
    "ReactionGroup.reactors": lambda group, info: group["reactors"],
    "PullRequestReviewThread.isOutdated": lambda thread, info: thread.comments[0].line is None,
    "PullRequestReviewThread.path": _of_first_comment("path"),
    "PullRequestReviewThread.line": _of_first_comment("line"),
    "PullRequestReviewThread.originalLine": _of_first_comment("original_line"),
    "PullRequestReviewThread.startLine": _of_first_comment("start_line"),
    "PullRequestReviewThread.originalStartLine": _of_first_comment("original_start_line"),
    "Commit.url": lambda each, info: each.commit.exported_url or f"{each.repository.url}/commit/{each.oid}",
    "Commit.message": lambda each, info: each.commit.message,
    "Commit.messageHeadline": lambda each, info: each.commit.message.partition("\n")[0],
    "Commit.authoredDate": lambda each, info: each.commit.authored_at,
    "Commit.committedDate": lambda each, info: each.commit.committed_at,
    "Commit.parents": lambda each, info: [GitObject("Commit", each.repository, sha) for sha in each.commit.parents],
    "Commit.history": _history,
    "Commit.blame": _blame,
    "Tree.entries": _entries,
    "Blob.byteSize": lambda blob, info: len(blob.content),
    "Blob.isBinary": lambda blob, info: b"\0" in blob.content,
    "Blob.text": lambda blob, info: None if b"\0" in blob.content else blob.content.decode(errors="replace"),
}

GUARDS = {
    "Query.repository": "metadata",
    "Repository.defaultBranchRef": "contents",
    "Repository.ref": "contents",
    "Repository.object": "contents",
    "Repository.pullRequest": "pull_requests",
    "Repository.pullRequests": "pull_requests",
    "Repository.issue": "issues",
    "Repository.issues": "issues",
    "Repository.discussion": "discussions",
    "Repository.discussions": "discussions",
    "Repository.discussionCategories": "discussions",
}
