"""The model as REST's JSON."""

from urllib.parse import quote

from ..clock import stamp
from ..model import PullRequest

PERMISSION_ROLES = {"admin": "admin", "maintain": "maintain", "push": "write", "triage": "triage", "pull": "read"}


def user(call, account):
    if account is None:
        return None
    return {
        "login": account.login,
        "id": account.id,
        "node_id": account.node_id,
        "type": account.type,
        "url": f"{call.request.base_url}/users/{quote(account.login)}",
        "html_url": account.url,
    }


def permissions(repository, account):
    return {name: repository.allows(account, role) for name, role in PERMISSION_ROLES.items()}


def collaborator(call, account):
    role = call.repository.role(account)
    return user(call, account) | {"role_name": role, "permissions": permissions(call.repository, account)}


def repository(call, item):
    shape = {
        "id": item.id,
        "node_id": item.node_id,
        "name": item.name,
        "full_name": item.full_name,
        "owner": user(call, item.owner),
        "url": call.url_of(item),
        "html_url": item.url,
        "description": None,
        "private": item.is_private,
        "visibility": "private" if item.is_private else "public",
        "fork": False,
        "archived": item.is_archived,
        "disabled": False,
        "has_issues": item.has_issues,
        "has_discussions": item.has_discussions,
        "default_branch": item.default_branch,
    }
    token = call.request.token
    if token:
        # An App's access is not a role, so GitHub reports none.
        granted = permissions(item, token.user)
        shape["permissions"] = dict.fromkeys(granted, False) if token.is_installation else granted
    return shape


def label(call, item):
    return {
        "id": item.id,
        "node_id": item.node_id,
        "url": f"{call.url}/labels/{quote(item.name)}",
        "name": item.name,
        "color": item.color,
        "description": item.description,
    }


def _text(call, item):
    return {
        "id": item.id,
        "node_id": item.node_id,
        "html_url": item.url,
        "user": user(call, item.author),
        "author_association": item.author_association,
        "body": item.body,
        "created_at": stamp(item.created_at),
        "updated_at": stamp(item.updated_at),
    }


def _conversation(call, item):
    assignees = [user(call, account) for account in item.assignees]
    return _text(call, item) | {
        "number": item.number,
        "title": item.title,
        "body": item.body or None,
        "state": "closed" if item.closed else "open",
        "closed_at": stamp(item.closed_at),
        "labels": [label(call, each) for each in item.labels],
        "assignee": assignees[0] if assignees else None,
        "assignees": assignees,
    }


def issue(call, item):
    shape = _conversation(call, item) | {
        "url": f"{call.url}/issues/{item.number}",
        "repository_url": call.url,
        "comments": len(item.comments),
        "state_reason": item.state_reason and item.state_reason.lower(),
        "closed_by": user(call, item.closed_by),
    }
    if isinstance(item, PullRequest):
        address = f"{call.url}/pulls/{item.number}"
        shape["pull_request"] = {"url": address, "html_url": item.url, "merged_at": stamp(item.merged_at)}
    return shape


def listed_pull(call, item):
    owner, home = call.repository.owner.login, repository(call, call.repository)
    return _conversation(call, item) | {
        "url": f"{call.url}/pulls/{item.number}",
        "issue_url": f"{call.url}/issues/{item.number}",
        "draft": item.is_draft,
        "merged_at": stamp(item.merged_at),
        "merge_commit_sha": item.merge_commit_sha,
        "head": {"ref": item.head_ref, "sha": item.head_sha, "label": f"{owner}:{item.head_ref}", "repo": home},
        "base": {"ref": item.base_ref, "sha": item.base_sha, "label": f"{owner}:{item.base_ref}", "repo": home},
    }


def pull(call, item):
    return listed_pull(call, item) | {
        "merged": item.merged,
        "merged_by": user(call, item.merged_by),
        "comments": len(item.comments),
        "review_comments": len(item.inline_comments),
        "commits": len(item.commits),
        "changed_files": len(item.changes),
    }


def issue_comment(call, item):
    return _text(call, item) | {
        "url": f"{call.url}/issues/comments/{item.id}",
        "issue_url": f"{call.url}/issues/{item.parent.number}",
        "minimized": {"reason": "outdated"} if item.is_minimized else None,
    }


def review(call, item):
    shape = _text(call, item) | {
        "state": item.state,
        "commit_id": item.commit_id,
        "pull_request_url": f"{call.url}/pulls/{item.parent.number}",
    }
    del shape["created_at"], shape["updated_at"]
    if item.submitted_at:
        shape["submitted_at"] = stamp(item.submitted_at)
    return shape


def inline_comment(call, item):
    copied = ("path", "diff_hunk", "line", "original_line", "start_line", "original_start_line", "commit_id")
    shape = _text(call, item) | {name: getattr(item, name) for name in copied}
    shape["url"] = f"{call.url}/pulls/comments/{item.id}"
    shape["pull_request_url"] = f"{call.url}/pulls/{item.parent.number}"
    shape["pull_request_review_id"] = item.review and item.review.id
    if item.reply_to:
        shape["in_reply_to_id"] = item.reply_to.id
    return shape


def git_commit(call, item):
    return {
        "sha": item.sha,
        "url": f"{call.url}/git/commits/{item.sha}",
        "html_url": item.exported_url or f"{call.repository.url}/commit/{item.sha}",
        "message": item.message,
        "author": {"name": item.author, "date": stamp(item.authored_at)},
        "committer": {"name": item.author, "date": stamp(item.committed_at)},
        "tree": {"sha": item.tree, "url": f"{call.url}/git/trees/{item.tree}"},
        "parents": [{"sha": sha, "url": f"{call.url}/git/commits/{sha}"} for sha in item.parents],
    }


def commit(call, item):
    inner = git_commit(call, item)
    outer = {name: inner.pop(name) for name in ("sha", "html_url", "parents")}
    return outer | {"url": f"{call.url}/commits/{item.sha}", "commit": inner}


def changed_file(call, change):
    path, (before, after) = change
    status = "modified" if before and after else "added" if after else "removed"
    return {"filename": path, "status": status, "sha": (after or before).sha}
