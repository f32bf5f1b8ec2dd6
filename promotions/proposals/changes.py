"""Plans the changes of many promotions at once, for the rules PR, the Files page and the patch alike."""

from collections.abc import Iterable
from dataclasses import dataclass

from promotions.models import Promotion
from promotions.proposals.choice import Choice, rule_of
from promotions.proposals.service import plan_edit
from promotions.rulefiles.editing import plan_retirement
from promotions.rulefiles.records import FileEdit, RuleFileError
from promotions.rulefiles.service import Snapshot
from promotions.states import State


@dataclass(frozen=True)
class Result:
    """What one promotion does to the files as the ones before it left them. Without an edit, `problem` says why."""

    promotion: Promotion
    edit: FileEdit | None
    problem: str = ""


@dataclass(frozen=True)
class Changes:
    edits: list[FileEdit]  # One for each file that changes, by path.
    results: list[Result]  # One for each promotion, in the order applied.
    after: Snapshot


def in_order(promotions: Iterable[Promotion]) -> list[Promotion]:
    """Sorts promotions as a person arranged them. The rest follow, in the order of their decisions."""
    return sorted(
        promotions, key=lambda each: (each.position is None, each.position, each.decided_at or each.created_at, each.pk)
    )


def plan_changes(snapshot: Snapshot, promotions: Iterable[Promotion]) -> Changes:
    """Takes out the rules that are retiring and writes the others. A rule that cannot be written stops no other."""
    after, results = snapshot, []
    for promotion in in_order(promotions):
        try:
            edit = plan_change(after, promotion)
        except RuleFileError as error:
            results.append(Result(promotion, None, str(error)))
        else:
            results.append(Result(promotion, edit))
            after = after.with_edit(edit)
    paths = sorted({result.edit.path for result in results if result.edit})
    edits = (FileEdit(path, snapshot.text_of(path), after.text_of(path)) for path in paths)
    return Changes([edit for edit in edits if not edit.changes_nothing], results, after)


def plan_change(snapshot: Snapshot, promotion: Promotion) -> FileEdit:
    if promotion.state == State.RETIRING:
        return plan_retirement(snapshot.files, promotion.path, rule_of(promotion))
    return plan_edit(snapshot, Choice.of(promotion), promotion.rule_id, promotion.heading)
