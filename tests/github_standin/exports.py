"""Fills a repository from a folder of GitHub's REST objects, adding nothing that they do not say."""

import json
from collections import Counter
from pathlib import Path

from .clock import moment
from .git import Commit
from .model import IssueComment, PullRequest, PullRequestReview, PullRequestReviewComment

ROLE_BY_ASSOCIATION = {"OWNER": "admin", "MEMBER": "write", "COLLABORATOR": "write"}
# REST calls both of these "Copilot".
COPILOT_ACCOUNTS = {175728472: "copilot-pull-request-reviewer[bot]", 198982749: "copilot-swe-agent[bot]"}
LINE_FIELDS = ("line", "original_line", "start_line", "original_start_line", "commit_id")


def load_export(repository, folder):
    folder = Path(folder)
    if not (folder / "pulls.jsonl").is_file():
        raise FileNotFoundError(f"{folder} has no pulls.jsonl")
    for row in _rows(folder, "pulls"):
        _add_pull(repository, row)
    reviews = {row["id"]: _add_review(repository, row) for row in _rows(folder, "reviews")}
    _add_inline_comments(repository, _rows(folder, "review_comments"), reviews)
    for row in _rows(folder, "issue_comments"):
        pull = _parent(repository, row)
        pull.comments.append(_text(repository, IssueComment, row, parent=pull))

    bases = Counter(pull.base_ref for pull in repository.pulls if pull.base_ref)
    repository.default_branch = max(bases, key=bases.get, default="main")
    _add_commits(repository, _rows(folder, "commits"))


def _rows(folder, name):
    path = folder / f"{name}.jsonl"
    if not path.exists():
        return []
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def _parent(repository, row):
    number = int((row.get("pull_request_url") or row["issue_url"]).rpartition("/")[2])
    if number not in repository.numbered:
        raise ValueError(f"Comment {row['id']} is on #{number}, which is not in pulls.jsonl")
    return repository.numbered[number]


def _author(repository, row):
    account = row.get("user")
    if not account:
        return None
    login = COPILOT_ACCOUNTS.get(account.get("id"), account["login"])
    user = repository.world.user(login, **{key: account[key] for key in ("id", "type") if key in account})
    role = ROLE_BY_ASSOCIATION.get(row.get("author_association"))
    if role and not repository.allows(user, role):
        repository.grant(user, role)
    return user


def _text(repository, kind, row, **values):
    created_at = moment(row.get("created_at") or row.get("submitted_at")) or values["parent"].updated_at
    text = kind(
        id=row["id"],
        node_id=row.get("node_id", ""),
        repository=repository,
        author=_author(repository, row),
        author_association=row.get("author_association") or "NONE",
        body=row.get("body") or "",
        created_at=created_at,
        updated_at=moment(row.get("updated_at")) or created_at,
        exported_url=row.get("html_url", ""),
        **values,
    )
    return repository.world.register(text)


def _add_pull(repository, row):
    head, base = row.get("head") or {}, row.get("base") or {}
    names = [label["name"] for label in row.get("labels") or ()]
    closed_at = row.get("closed_at") or row.get("merged_at")
    if row.get("state") == "closed":
        closed_at = closed_at or row["updated_at"]
    repository.numbered[row["number"]] = _text(
        repository,
        PullRequest,
        row,
        number=row["number"],
        title=row["title"],
        is_draft=bool(row.get("draft")),
        closed_at=moment(closed_at),
        merged_at=moment(row.get("merged_at")),
        merge_commit_sha=row.get("merge_commit_sha"),
        head_ref=head.get("ref", ""),
        head_sha=head.get("sha", ""),
        base_ref=base.get("ref", ""),
        base_sha=base.get("sha", ""),
        labels=[repository.label(name) or repository.add_label(name) for name in names],
    )


def _add_review(repository, row):
    pull = _parent(repository, row)
    details = {"state": row["state"], "submitted_at": moment(row.get("submitted_at"))}
    review = _text(repository, PullRequestReview, row, parent=pull, commit_id=row.get("commit_id"), **details)
    pull.reviews.append(review)
    return review


def _add_inline_comments(repository, rows, reviews):
    comments = {}
    for row in sorted(rows, key=lambda row: row["id"]):
        pull = _parent(repository, row)
        review_id, reply_to_id = row.get("pull_request_review_id"), row.get("in_reply_to_id")
        if review_id and review_id not in reviews:
            # Known by its id alone: it has no verdict and no body, and the PR does not list it.
            known = _known_by_id(review_id, row)
            reviews[review_id] = _text(
                repository, PullRequestReview, known, parent=pull, state="COMMENTED", submitted_at=None
            )
        details = {name: row.get(name) for name in LINE_FIELDS}
        details |= {"path": row.get("path") or "", "diff_hunk": row.get("diff_hunk") or ""}
        details |= {"parent": pull, "review": reviews.get(review_id), "reactions": row.get("reactions") or {}}
        if reply_to_id and reply_to_id not in comments:
            known = _known_by_id(reply_to_id, row)
            comments[reply_to_id] = _text(repository, PullRequestReviewComment, known, **details)
        comment = _text(repository, PullRequestReviewComment, row, reply_to=comments.get(reply_to_id), **details)
        comment.join_thread()
        comments[comment.id] = comment


def _known_by_id(github_id, mentioned_in):
    return {"id": github_id, "created_at": mentioned_in["created_at"]}


def _add_commits(repository, rows):
    git = repository.git
    tree = git.add_tree({})
    for row in rows:
        details = row["commit"]
        git.commits[row["sha"]] = Commit(
            sha=row["sha"],
            message=details["message"],
            parents=tuple(parent["sha"] for parent in row.get("parents", ())),
            tree=tree,
            committed_at=moment(details["committer"]["date"]),
            authored_at=moment((details.get("author") or details["committer"])["date"]),
            exported_url=row.get("html_url", ""),
        )
    parents = {parent for commit in git.commits.values() for parent in commit.parents}
    tips = sorted(git.commits.keys() - parents, key=lambda sha: git.commits[sha].committed_at, reverse=True)
    if len(tips) != 1:
        # A branch needs exactly one head. History leaves this one out, since the export does not have it.
        at = git.commits[tips[0]].committed_at if tips else moment("2000-01-01")
        tips = [git.add_commit("Start of the export", tree, tips, "standin", at, is_listed=False).sha]
    git.branches[repository.default_branch] = tips[0]
