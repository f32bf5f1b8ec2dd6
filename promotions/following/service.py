"""Follows each promotion from its issue or PR into the default branch, and out of it again."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from feedback.actors import PRECEDENT
from feedback.github import Client, ItemState, Part
from feedback.models import Repository, RepositoryFile, Tree
from feedback.records import PullState
from promotions.decisions.service import announce
from promotions.models import CHANGES, UNSENT, Promotion, RulesPull, Via, Write
from promotions.outbox import queue
from promotions.proposals import bodies
from promotions.proposals.choice import rule_of
from promotions.rulefiles.locate import Location, locate_rule
from promotions.rulefiles.records import RuleFileError
from promotions.rulefiles.service import Snapshot, refresh_files
from promotions.rulefiles.stale_paths import missing_paths
from promotions.states import GONE, IN_FORCE, IN_PULL, STALLED, UNDER_WAY, WAITING, WITH_OPEN_ITEM, Move, State
from promotions.transitions import PATCH_COMMITTER, Conflict, end_retirement, move

WATCHED = STALLED | WITH_OPEN_ITEM


def follow_items(repository: Repository, client: Client) -> None:
    """Reads the state of our issues and PRs in one request."""
    promotions = list(repository.promotions.filter(state__in=WATCHED).exclude(item_number=None))
    numbers = {promotion.item_number or 0 for promotion in promotions}
    rules_pull = RulesPull.objects.filter(repository=repository).exclude(number=None).first()
    if rules_pull and rules_pull.seen_head:
        numbers.add(rules_pull.number or 0)
    states = client.issues.states(numbers) if numbers else {}
    has_ended = any(
        promotion.state not in STALLED and not _is_open(states.get(promotion.item_number or 0))
        for promotion in promotions
    )
    if has_ended and Part.CONTENTS not in repository.connection.denied_parts:
        # It may have been merged since the files were read, and would then look closed without the change.
        branch = client.contents.default_branch()
        refresh_files(repository, client, branch.head_sha if branch else "")
        follow_files(repository, states)
    for promotion in promotions:
        with suppress(Conflict), transaction.atomic():
            _follow_item(promotion, states.get(promotion.item_number or 0))
    if rules_pull and rules_pull.number in numbers:
        _follow_rules_pull(rules_pull, states.get(rules_pull.number or 0))


def follow_files(repository: Repository, items: Mapping[int, ItemState] | None = None) -> None:
    tree = Tree.objects.filter(repository=repository).first()
    if tree is None:
        return
    rows = {row.path: row for row in repository.files.all()}
    snapshot = Snapshot.of(rows.values(), tree.paths)
    # A rule that was withdrawn from the rules PR can be merged before it is taken out.
    may_land = Q(state__in=WAITING, via__in=(Via.PATCH, Via.PULL_REQUEST))
    followed = Q(state__in=UNDER_WAY | STALLED | IN_FORCE | GONE) | may_land
    for promotion in repository.promotions.filter(followed).select_related("pattern"):
        found = _locate(promotion, snapshot, rows)
        item = (items or {}).get(promotion.item_number or 0)
        state = promotion.state
        with suppress(Conflict), transaction.atomic():
            if found:
                _on_present(promotion, found, _landing_time(promotion, rows[found.path], found, item))
                gone = [] if tree.is_truncated else missing_paths(found.text, promotion.scope, tree.paths)
                Promotion.objects.filter(pk=promotion.pk).update(missing_paths=gone)
            elif promotion.path not in rows or rows[promotion.path].is_editable or rows[promotion.path].text:
                _on_absent(promotion)
            if state in WITH_OPEN_ITEM and promotion.state != state and (item is None or _is_open(item)):
                _close_item(promotion)


def _locate(promotion: Promotion, snapshot: Snapshot, rows: Mapping[str, RepositoryFile]) -> Location | None:
    """Finds the rule. Outside its target, its words count only if they carry its id or came after the decision."""
    rule = rule_of(promotion)
    decided_at = (promotion.decided_at or promotion.created_at).replace(microsecond=0)
    for path in sorted(rows, key=lambda path: (rule.id not in rows[path].text, path != promotion.path)):
        try:
            found = locate_rule({path: snapshot.files[path]}, rule)
        except RuleFileError:
            return None  # A proposal can be edited into having no words.
        written_at = rows[path].written_at(found.line) if found else None
        if found and (
            path == promotion.path or rule.id in rows[path].text or (written_at and written_at >= decided_at)
        ):
            return found
    return None


def _is_open(item: ItemState | None) -> bool:
    return item is not None and item.state == PullState.OPEN


def _follow_item(promotion: Promotion, item: ItemState | None) -> None:
    detail = f"#{promotion.item_number}" + ("" if item else " no longer exists.")
    if _is_open(item):
        if promotion.state in STALLED:
            step = Move.OPEN_ISSUE if promotion.state == State.ISSUE_CLOSED else Move.OPEN_PULL
            move(promotion, step, PRECEDENT, f"{detail} was reopened.")
    elif promotion.state == State.RETIRING:
        if Tree.objects.filter(repository=promotion.repository_id).exists():  # Otherwise a person has to say.
            end_retirement(promotion, PRECEDENT, f"#{promotion.item_number} ended without taking it out.")
    elif promotion.state == State.ISSUE_OPEN:
        move(promotion, Move.CLOSE_ISSUE, PRECEDENT, detail)
    elif promotion.state == State.PULL_OPEN and item and item.merged_at:
        dates = {"landed_at": item.merged_at, "ended_at": timezone.now(), "landed_text": promotion.rule}
        move(promotion, Move.REMOVE, PRECEDENT, f"{detail} was merged, but the rule is not in the file.", **dates)
    elif promotion.state == State.PULL_OPEN:
        move(promotion, Move.CLOSE_PULL, PRECEDENT, detail)


@transaction.atomic
def _follow_rules_pull(pull: RulesPull, item: ItemState | None) -> None:
    """Has the rules PR updated after a push to it, a change to its files, or the landing of one of its rules."""
    repository = pull.repository
    if item is None or not _is_open(item):
        RulesPull.objects.filter(pk=pull.pk, number=pull.number).update(seen_head="")  # Polls need not ask again.
        return
    blobs = dict(repository.files.filter(path__in=pull.seen_blobs).values_list("path", "blob_sha"))
    settled = repository.promotions.filter(item_number=pull.number).exclude(state__in=IN_PULL).select_related("pattern")
    is_outdated = (
        item.head_sha != pull.seen_head
        or any(blobs.get(path) != sha for path, sha in pull.seen_blobs.items())
        or any(promotion.rule_id in pull.entries for promotion in settled)
    )
    # One that has failed waits for a person, and one that backs off keeps its pause.
    if is_outdated and not repository.writes.filter(kind=Write.Kind.PULL_UPDATE, status__in=UNSENT).exists():
        queue.update_rules_pull(repository)


def _close_item(promotion: Promotion) -> None:
    """Queues the closing of the issue or PR that asked for a change which is now made. The rules PR sees to itself."""
    repository, number = promotion.repository, promotion.item_number
    if number is None or not repository.is_connected:
        return
    has_ended = repository.pulls.filter(number=number).exclude(state=PullState.OPEN).exists()
    if not (has_ended or RulesPull.objects.filter(repository=repository, number=number).exists()):
        note = bodies.landed_note(promotion.path, is_retired=promotion.state == State.RETIRED)
        queue.enqueue(repository, Write.Kind.LANDED_CLOSE, f"landed-{number}", parent_number=number, body=note)


def _landing_time(promotion: Promotion, file: RepositoryFile, found: Location, item: ItemState | None) -> datetime:
    """Dates the landing by its merged PR, or else by the line's commit, but never before the decision."""
    if item and item.merged_at:
        return item.merged_at
    merged = promotion.repository.pulls.filter(number=promotion.item_number or 0).exclude(merged_at=None).first()
    if merged and merged.merged_at:
        return merged.merged_at
    now = timezone.now()
    return min(now, max(file.written_at(found.line) or now, promotion.decided_at or promotion.created_at))


def _on_present(promotion: Promotion, found: Location, landed_at: datetime) -> None:
    place = {"path": found.path, "landed_line": found.line, "landed_text": found.text}
    is_new_wording = found.text != promotion.landed_text
    if promotion.state not in IN_FORCE:
        was_discussing = promotion.state == State.DISCUSSING
        committer = PATCH_COMMITTER if promotion.via == Via.PATCH else "whoever merged it"
        decided_by = promotion.decided_by if promotion.state not in WAITING else committer
        dates = {"landed_at": promotion.landed_at or landed_at, "ended_at": None, "decided_by": decided_by}
        move(promotion, Move.LAND, PRECEDENT, f"In {found.path}, on line {found.line}.", **place, **dates)
        queue.cancel(promotion.writes.filter(kind__in=CHANGES), "The rule is in the file already.")
        if was_discussing:
            announce(promotion)
    if found.is_reworded and (promotion.state == State.LANDED or (promotion.state == State.EDITED and is_new_wording)):
        move(promotion, Move.EDIT, PRECEDENT, f"It now reads “{found.text}”", **place)
    elif not found.is_reworded and promotion.state == State.EDITED:
        move(promotion, Move.LAND, PRECEDENT, "It has its approved wording again.", **place)
    Promotion.objects.filter(pk=promotion.pk).update(**place)


def _on_absent(promotion: Promotion) -> None:
    if promotion.state in IN_FORCE:
        step = Move.FINISH_RETIRING if promotion.state == State.RETIRING else Move.REMOVE
        move(
            promotion,
            step,
            PRECEDENT,
            f"It is no longer in {promotion.path}.",
            ended_at=timezone.now(),
            missing_paths=[],
        )
        queue.cancel(promotion.writes.filter(kind__in=CHANGES), "The rule is out of the file already.")
