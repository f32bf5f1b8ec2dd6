"""Plans changes on a branch that holds other people's work, where only the lines of the rules concerned may change."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import astuple, replace
from difflib import SequenceMatcher
from typing import TypedDict

from feedback.digests import digest_of
from promotions.models import Promotion
from promotions.proposals.changes import Changes, Result, in_order, plan_change
from promotions.proposals.choice import Choice, rule_of
from promotions.rulefiles.diff import git_lines
from promotions.rulefiles.editing import plan_retirement, plan_rewording
from promotions.rulefiles.locate import Location, locate_rule
from promotions.rulefiles.records import FileEdit, Rule, RuleFileError
from promotions.rulefiles.service import Snapshot
from promotions.states import State


class Written(TypedDict):
    """One rule's change as it was put on the branch. It can be undone whatever has become of its promotion."""

    key: str  # Of its write.
    path: str
    retires: bool
    text: str  # The line's words.
    replaced_line: str
    choice: str  # A digest of what was asked for. Empty until the commit is known to be there.


def choice_digest(promotion: Promotion) -> str:
    return digest_of(astuple(Choice.of(promotion)), promotion.heading)


def find_rule(snapshot: Snapshot, promotion: Promotion) -> Location | None:
    """Finds the rule in any file by its id, or in its own file by its words."""
    rule = rule_of(promotion)
    files = {path: file for path, file in snapshot.files.items() if path == promotion.path or rule.id in file.text}
    return locate_rule(files, rule)


def path_with(snapshot: Snapshot, rule_id: str) -> str | None:
    return next((path for path, file in snapshot.files.items() if f"precedent:rule {rule_id}" in file.text), None)


def plan_amendments(
    base: Snapshot, head: Snapshot, promotions: Iterable[Promotion], written: Mapping[str, Written]
) -> Changes:
    """Undoes on `head` what is `written` and no longer wanted, and writes what is new or has been changed."""
    wanted = {promotion.rule_id: promotion for promotion in in_order(promotions)}
    after, results = head, []
    for rule_id in sorted(written.keys() - wanted.keys()):
        after = _undone(base, after, rule_id, written[rule_id])
    for rule_id, promotion in wanted.items():
        try:
            # What the default branch has already is no longer this PR's change.
            if (edit := _on_base(base, promotion)) and edit.changes_nothing:
                after = _undone(base, after, rule_id, written[rule_id]) if rule_id in written else after
                results.append(Result(promotion, edit))
                continue
            start = after
            if rule_id in written and _is_outdated(after, promotion, written[rule_id]):
                start = _undone(base, after, rule_id, written[rule_id])
            after = start.with_edit(step := plan_change(start, promotion))
            results.append(Result(promotion, FileEdit(step.path, base.text_of(step.path), after.text_of(step.path))))
        except RuleFileError as error:
            results.append(Result(promotion, None, str(error)))
    edits = (FileEdit(path, head.text_of(path), after.text_of(path)) for path in sorted({*head.files, *after.files}))
    return Changes([edit for edit in edits if not edit.changes_nothing], results, after)


def _on_base(base: Snapshot, promotion: Promotion) -> FileEdit | None:
    with suppress(RuleFileError):
        return plan_change(base, promotion)
    return None


def _is_outdated(head: Snapshot, promotion: Promotion, written: Written) -> bool:
    if promotion.state == State.RETIRING or written["retires"]:
        return written["retires"] != (promotion.state == State.RETIRING)
    if written["choice"]:
        return written["choice"] != choice_digest(promotion)
    found = find_rule(head, promotion)
    return found is None or found.is_reworded or found.path != promotion.path


def _undone(base: Snapshot, head: Snapshot, rule_id: str, written: Written) -> Snapshot:
    rule = Rule(rule_id, written["text"] or rule_id)
    if written["retires"]:
        edit = plan_retirement(base.files, written["path"], rule)
        is_back = not plan_retirement(head.files, written["path"], rule).changes_nothing
        return head if is_back else _put_back(head, edit)
    path = path_with(head, rule_id)
    # A line that has landed may have been merged into the branch, and taking it out there would retire it.
    if path is None or path_with(base, rule_id):
        return head
    head = head.with_edit(plan_retirement(head.files, path, rule))
    if written["replaced_line"]:
        with suppress(RuleFileError):  # The default branch no longer has the old line either.
            return _put_back(head, plan_rewording(base.files, written["path"], written["replaced_line"], rule))
    return head


def _put_back(head: Snapshot, edit: FileEdit) -> Snapshot:
    """Restores in their place the lines that an edit of the default branch's file takes out."""
    text = head.text_of(edit.path)
    before, after, now = map(git_lines, (edit.before, edit.after, text))
    taken: set[int] = set()
    remains: set[str] = set()  # What is left of a paragraph that lost a sentence.
    for tag, start, end, first, last in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if tag != "equal":
            taken.update(range(start, end))
            remains.update(after[first:last])
    lines: list[str] = []
    for tag, start, end, first, last in SequenceMatcher(None, before, now, autojunk=False).get_opcodes():
        restored = [before[index] for index in range(start, end) if index in taken and tag != "equal"]
        lines += restored + [line for line in now[first:last] if not (restored and line in remains)]
    ended = [line if line.endswith("\n") else line + "\n" for line in lines[:-1]]
    return head.with_edit(replace(edit, before=text, after="".join(ended + lines[-1:]))) if taken else head
