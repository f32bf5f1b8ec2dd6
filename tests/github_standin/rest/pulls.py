from ..messages import Refusal, not_found
from ..model import PullRequest
from . import issues, shapes
from .routing import Routes

routes = Routes()


def _pull(call, number):
    pull = call.repository.numbered.get(int(number))
    if not isinstance(pull, PullRequest):
        raise not_found()
    return pull


def _submitted(comments):
    return [comment for comment in comments if not comment.is_pending]


@routes.add("GET", "~/pulls", reads="pull_requests")
def list_pulls(call):
    query, pulls = call.request.query, issues.in_state(call, call.repository.pulls)
    owner, _, branch = query.get("head", "").partition(":")
    if branch:  # Without "owner:", GitHub ignores the filter.
        is_ours = owner.lower() == call.repository.owner.login.lower()
        pulls = [pull for pull in pulls if is_ours and pull.head_ref == branch]
    if base := query.get("base"):
        pulls = [pull for pull in pulls if pull.base_ref == base]
    direction = "desc" if query.get("sort", "created") == "created" else "asc"
    return call.page(call.in_order(pulls, direction, takes_since=False), shapes.listed_pull)


@routes.add("POST", "~/pulls")
def create_pull(call):
    call.authorize("pull_requests", "write")
    payload = call.request.json
    pull = call.repository.open_pull(
        call.required("title"),
        payload.get("body") or "",
        call.request.user,
        call.required("head").rpartition(":")[2],
        call.required("base"),
        is_draft=bool(payload.get("draft")),
    )
    return shapes.pull(call, pull)


@routes.add("GET", r"~/pulls/(\d+)", reads="pull_requests")
def get_pull(call, number):
    return shapes.pull(call, _pull(call, number))


@routes.add("PATCH", r"~/pulls/(\d+)")
def update_pull(call, number):
    pull = _pull(call, number)
    issues.update(call, pull)
    return shapes.pull(call, pull)


@routes.add("PUT", r"~/pulls/(\d+)/merge")
def merge_pull(call, number):
    pull, payload = _pull(call, number), call.request.json
    call.authorize("contents", "write")
    if payload.get("sha", pull.head_sha) != pull.head_sha:
        raise Refusal(409, "Head branch was modified. Review and try the merge again.")
    message = "\n\n".join(filter(None, [payload.get("commit_title"), payload.get("commit_message")]))
    method = payload.get("merge_method", "merge")
    commit = call.repository.merge_pull(pull, method, message=message, by=call.request.user)
    return {"sha": commit.sha, "merged": True, "message": "Pull Request successfully merged"}


@routes.add("GET", r"~/pulls/(\d+)/reviews", reads="pull_requests")
def list_reviews(call, number):
    reviews = [review for review in _pull(call, number).reviews if review.is_visible_to(call.request.user)]
    return call.page(reviews, shapes.review)


@routes.add("GET", r"~/pulls/(?:(\d+)/)?comments", reads="pull_requests")
def list_inline_comments(call, number):
    pulls = [_pull(call, number)] if number else call.repository.pulls
    comments = [comment for pull in pulls for comment in _submitted(pull.inline_comments)]
    return call.page(call.in_order(comments, "asc"), shapes.inline_comment)


@routes.add("GET", r"~/pulls/(\d+)/files", reads="pull_requests")
def list_files(call, number):
    return call.page(list(_pull(call, number).changes.items()), shapes.changed_file)


@routes.add("GET", r"~/pulls/(\d+)/commits", reads="pull_requests")
def list_commits(call, number):
    return call.page(_pull(call, number).commits, shapes.commit)
