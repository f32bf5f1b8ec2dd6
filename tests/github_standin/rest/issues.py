"""Issues, their comments and labels. To these routes a pull request is an issue too."""

from ..messages import Refusal, Response, check_text, invalid, not_found
from ..model import Issue, PullRequest
from ..repository import COPILOT
from . import shapes
from .routing import Routes

routes = Routes()


def _require_issues(call):
    if not call.repository.has_issues:
        raise Refusal(410, "Issues are disabled for this repo")


def _issue(call, number):
    item = call.repository.numbered.get(int(number), False)
    if item is None:
        raise Refusal(410, "This issue was deleted")
    if not isinstance(item, Issue | PullRequest):
        raise not_found()
    if isinstance(item, Issue):
        _require_issues(call)
    call.require_read(item.permission)
    return item


def _all(call):
    repository = call.repository
    return repository.pulls + (repository.issues if repository.has_issues else [])


def in_state(call, items):
    state = call.request.query.get("state", "open")
    return [item for item in items if state == "all" or item.closed == (state == "closed")]


def _label_names(labels):
    return [label["name"] if isinstance(label, dict) else label for label in labels]


def _assignees(call):
    payload, repository = call.request.json, call.repository
    allowed = {user.login.lower(): user for user in repository.assignable()}
    if repository.has_copilot and not call.request.token.is_installation:
        allowed[COPILOT] = call.world.user(COPILOT)
    logins = payload.get("assignees") or ([payload["assignee"]] if payload.get("assignee") else [])
    if COPILOT in logins:
        for permission in ("actions", "contents", "issues", "pull_requests"):
            call.request.token.require(permission, write=True)
    return [allowed.get(login.lower()) for login in logins]


def _labels_and_assignees(call):
    """What the request sets of the two, which is nothing without push access."""
    payload, changes = call.request.json, {}
    if not call.repository.allows(call.request.user, "write"):
        return changes
    if "labels" in payload:
        changes["labels"] = _label_names(payload["labels"] or [])
    if "assignees" in payload or "assignee" in payload:
        changes["assignees"] = _assignees(call)
        if None in changes["assignees"]:
            raise invalid("Issue", "assignees")
    return changes


@routes.add("GET", "~/issues", reads="issues")
def list_issues(call):
    query, items = call.request.query, in_state(call, _all(call))
    if creator := query.get("creator"):
        items = [item for item in items if item.author and item.author.login.lower() == creator.lower()]
    if labels := query.get("labels"):
        wanted = {call.repository.label(name) for name in labels.split(",")}
        items = [item for item in items if wanted <= set(item.labels)]
    return call.page(call.in_order(items, "desc"), shapes.issue)


@routes.add("POST", "~/issues")
def create_issue(call):
    call.authorize("issues")
    _require_issues(call)
    title, body = call.required("title"), call.request.json.get("body") or ""
    issue = call.repository.add_issue(title, body, author=call.request.user, **_labels_and_assignees(call))
    return shapes.issue(call, issue)


@routes.add("GET", r"~/issues/(\d+)")
def get_issue(call, number):
    return shapes.issue(call, _issue(call, number))


def update(call, item):
    payload, repository, user = call.request.json, call.repository, call.request.user
    call.authorize(item.permission, "triage", author=item.author)
    state = payload.get("state")
    if state not in (None, "open", "closed") or (state == "open" and item.state == "MERGED"):
        raise invalid(item.typename, "state")
    changes = _labels_and_assignees(call)
    repository.edit(item, payload.get("body"), title=payload.get("title"), by=user)
    if "labels" in changes:
        repository.set_labels(item, changes["labels"])
    if "assignees" in changes:
        item.assignees = changes["assignees"]
        repository.touch(item)
    if state == "open" and item.closed:
        repository.reopen(item)
    elif state == "closed" and not item.closed:
        if isinstance(item, Issue):
            repository.close_issue(item, reason=payload.get("state_reason") or "completed", by=user)
        else:
            repository.close_pull(item, by=user)


@routes.add("PATCH", r"~/issues/(\d+)")
def update_issue(call, number):
    item = _issue(call, number)
    update(call, item)
    return shapes.issue(call, item)


@routes.add("POST", r"~/issues/(\d+)/assignees")
def add_assignees(call, number):
    item = _issue(call, number)
    call.authorize(item.permission)
    if call.repository.allows(call.request.user, "write"):
        item.assignees += [user for user in _assignees(call) if user and user not in item.assignees]
        call.repository.touch(item)
    return shapes.issue(call, item)


@routes.add("GET", "~/issues/comments", reads="issues")
def list_all_comments(call):
    comments = [comment for item in _all(call) for comment in item.comments]
    return call.page(call.in_order(comments, "asc"), shapes.issue_comment)


@routes.add("GET", r"~/issues/comments/(\d+)", reads="issues")
def get_comment(call, comment_id):
    for item in _all(call):
        for comment in item.comments:
            if comment.id == int(comment_id):
                return shapes.issue_comment(call, comment)
    raise not_found()


@routes.add("GET", r"~/issues/(\d+)/comments")
def list_comments(call, number):
    # This list is always oldest first, whatever is asked for.
    comments = sorted(call.in_order(_issue(call, number).comments, "asc"), key=lambda comment: comment.id)
    return call.page(comments, shapes.issue_comment)


@routes.add("POST", r"~/issues/(\d+)/comments")
def create_comment(call, number):
    item = _issue(call, number)
    call.authorize(item.permission)
    body = call.required("body")
    check_text("IssueComment", body=body)
    if not body.strip():
        raise invalid("IssueComment", "body", "custom", "Body cannot be blank")
    return shapes.issue_comment(call, call.repository.add_comment(item, body, author=call.request.user))


@routes.add("GET", "~/labels")
def list_labels(call):
    return call.page(list(call.repository.labels.values()), shapes.label)


@routes.add("GET", "~/labels/(.+)")
def get_label(call, name):
    label = call.repository.label(name)
    if label is None:
        raise not_found()
    return shapes.label(call, label)


@routes.add("POST", "~/labels")
def create_label(call):
    call.authorize("issues", "write")
    payload = call.request.json
    label = call.repository.add_label(call.required("name"), payload.get("color", "ededed"), payload.get("description"))
    return shapes.label(call, label)


@routes.add("GET", r"~/issues/(\d+)/labels")
def list_labels_of_issue(call, number):
    return call.page(_issue(call, number).labels, shapes.label)


@routes.add("POST", r"~/issues/(\d+)/labels")
def add_labels(call, number):
    item, payload = _issue(call, number), call.request.json
    call.authorize(item.permission, "triage")
    names = _label_names(payload.get("labels", []) if isinstance(payload, dict) else payload)
    call.repository.set_labels(item, item.label_names + names)
    return Response(200, [shapes.label(call, label) for label in item.labels])
