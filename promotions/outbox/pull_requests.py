"""Puts a rule on a branch of its own and opens a pull request. Each step first checks whether it is done."""

from feedback.github import Refused, Unavailable
from feedback.models import RepositoryFile
from promotions.outbox.attempt import Attempt, Receipt, Unneeded
from promotions.outbox.blockers import wait_for_blockers
from promotions.proposals.choice import Choice
from promotions.proposals.service import full_body, plan_edit
from promotions.rulefiles.editing import plan_retirement
from promotions.rulefiles.records import FileEdit
from promotions.rulefiles.service import Snapshot, fetch_files

STALE_FILE = 409


def send_pull_request(attempt: Attempt) -> Receipt:
    write, client = attempt.write, attempt.client
    branch = f"precedent/{'retire' if write.retires else 'rule'}-{write.key.replace('-pull-request', '')}"
    for pull in client.pulls.find(branch):
        return Receipt(pull.url, pull.number)
    wait_for_blockers(attempt)
    default = client.contents.default_branch()
    if default is None:
        raise Refused("The repository is empty, so there is no branch to start from. Push a first commit and retry.")
    # The edit is planned anew on the file as it is now, which may not be as it was in the preview.
    edit, files = _plan(attempt, default.head_sha)
    if edit.changes_nothing:
        raise Unneeded(" ".join(edit.notes))
    head = client.contents.branch_head(branch)
    if head is None:
        attempt.send(lambda: client.contents.create_branch(branch, default.head_sha))
    elif head != default.head_sha:
        edit, files = _plan(attempt, head)
    if not edit.changes_nothing:
        _commit(attempt, branch, edit, files[edit.path].blob_sha if edit.before is not None else "")
    body = full_body(write, attempt.promotion)
    created = attempt.send(lambda: client.pulls.create(write.title, body, head=branch, base=default.name))
    return Receipt(created.url, created.number)


def _plan(attempt: Attempt, commit_sha: str) -> tuple[FileEdit, dict[str, RepositoryFile]]:
    promotion = attempt.promotion
    entries = attempt.client.contents.tree(commit_sha).entries
    files = fetch_files(promotion.repository, attempt.client, entries, [promotion.custom_path])
    snapshot = Snapshot.of(files.values(), [entry.path for entry in entries])
    choice = Choice.of(promotion)
    if attempt.write.retires:
        return plan_retirement(snapshot.files, promotion.path, choice.as_rule(promotion.rule_id)), files
    return plan_edit(snapshot, choice, promotion.rule_id), files


def _commit(attempt: Attempt, branch: str, edit: FileEdit, blob_sha: str) -> None:
    contents, message, after = attempt.client.contents, attempt.write.title, edit.after
    try:
        if after is None:
            attempt.send(lambda: contents.delete_file(edit.path, branch=branch, message=message, blob_sha=blob_sha))
        else:
            content, sha = after.encode(), blob_sha or None
            attempt.send(lambda: contents.put_file(edit.path, content, branch=branch, message=message, blob_sha=sha))
    except Refused as error:
        if error.status == STALE_FILE:
            raise Unavailable(f"{edit.path} changed while it was being edited. The edit will be made again.") from error
        raise
