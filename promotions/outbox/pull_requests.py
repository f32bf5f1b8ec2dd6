"""Puts a rule on a branch of its own and opens a pull request. Each step first checks whether it is done."""

from django.conf import settings

from feedback.github import Item, ItemKind, Refused, Unavailable
from promotions.outbox import lookup
from promotions.outbox.attempt import Attempt, Receipt, Unneeded
from promotions.outbox.blockers import wait_for_blockers
from promotions.outbox.rereading import drop_stale_text
from promotions.proposals.choice import Choice
from promotions.proposals.service import full_body, plan_edit
from promotions.rulefiles.editing import plan_retirement
from promotions.rulefiles.records import FileEdit
from promotions.rulefiles.service import Snapshot, fetch_files

ALREADY_EXISTS = "already exists"  # In GitHub's refusal of a second branch or open PR of the same name.


def send_pull_request(attempt: Attempt) -> Receipt:
    write, client = attempt.write, attempt.client
    pulls = lookup.candidates(attempt, ItemKind.PULL)
    if existing := lookup.already_sent(attempt, pulls) or lookup.adopt_change(attempt, pulls):
        return existing
    head = _choose_branch(attempt, pulls)
    branch = _branch(attempt)
    if existing := _open_from(branch, pulls):
        return existing
    wait_for_blockers(attempt)
    drop_stale_text(attempt)
    default = client.contents.default_branch()
    if default is None:
        raise Refused("The repository is empty, so there is no branch to start from. Push a first commit and retry.")
    # The edit is planned anew on the file as it is now, which may not be as it was in the preview.
    edit = _plan(attempt, default.head_sha)
    if edit.changes_nothing:
        raise Unneeded(" ".join(edit.notes))
    if head is None:
        head = default.head_sha
        _create_branch(attempt, branch, head)
    elif head != default.head_sha:
        edit = _plan(attempt, head)
    if not edit.changes_nothing:
        changes = {edit.path: None if edit.after is None else edit.after.encode()}
        attempt.send(lambda: client.contents.commit(changes, branch=branch, message=write.title, expected_head=head))
    return _open(attempt, branch, default.name)


def _branch(attempt: Attempt) -> str:
    write = attempt.write
    return f"{settings.BRANCH_PREFIX}{'retire' if write.retires else 'rule'}-{write.key.replace('-pull-request', '')}"


def _choose_branch(attempt: Attempt, pulls: list[Item]) -> str | None:
    """Moves an untried write past any branch that an earlier decision left. Returns its branch's head, if any."""
    lookup.avoid_used_key(attempt, pulls)
    while (head := attempt.client.contents.branch_head(_branch(attempt))) and not attempt.write.sent_as:
        attempt.take_next_key()
    return head


def _open_from(branch: str, pulls: list[Item]) -> Receipt | None:
    """Finds the open PR from our branch, whoever opened it."""
    ours = (pull for pull in pulls if pull.head_ref == branch and not pull.is_closed)
    return next((Receipt(pull.url, pull.number) for pull in ours), None)


def _plan(attempt: Attempt, commit_sha: str) -> FileEdit:
    promotion = attempt.promotion
    entries = attempt.client.contents.tree(commit_sha).entries
    files = fetch_files(promotion.repository, attempt.client, entries, [promotion.custom_path])
    snapshot = Snapshot.of(files.values(), [entry.path for entry in entries])
    choice = Choice.of(promotion)
    if attempt.write.retires:
        return plan_retirement(snapshot.files, promotion.path, choice.as_rule(promotion.rule_id))
    return plan_edit(snapshot, choice, promotion.rule_id)


def _create_branch(attempt: Attempt, branch: str, commit_sha: str) -> None:
    try:
        attempt.send(lambda: attempt.client.contents.create_branch(branch, commit_sha))
    except Refused as error:
        if ALREADY_EXISTS in str(error):
            raise Unavailable(f"The branch {branch} exists, but GitHub does not show it yet.") from error
        advice = "If a ruleset or another branch forbids that name, set PRECEDENT_BRANCH_PREFIX to one that is allowed."
        raise Refused(f"{error} {advice}", error.status) from error


def _open(attempt: Attempt, branch: str, base: str) -> Receipt:
    write, body = attempt.write, full_body(attempt.write, attempt.promotion)
    try:
        created = attempt.send(lambda: attempt.client.pulls.create(write.title, body, head=branch, base=base))
    except Refused as error:
        if ALREADY_EXISTS not in str(error):
            raise
        attempt.update(may_exist=True)
        if existing := _open_from(branch, lookup.candidates(attempt, ItemKind.PULL)):
            return existing
        raise Unavailable(f"A pull request from {branch} exists, but GitHub does not show it yet.") from error
    return Receipt(created.url, created.number)
