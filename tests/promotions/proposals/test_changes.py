from datetime import UTC, datetime
from itertools import count

from feedback.models import Pattern
from promotions.models import Promotion
from promotions.proposals.changes import plan_changes
from promotions.rulefiles.records import RepoFile
from promotions.rulefiles.service import Snapshot
from promotions.states import State

NUMBERS = count(1)


def waiting(rule, target="agents", **fields):
    number = next(NUMBERS)
    pattern, moment = Pattern(fingerprint=f"{number:08x}0000"), datetime(2026, 1, 1, tzinfo=UTC)
    return Promotion(pk=number, pattern=pattern, rule=rule, target=target, created_at=moment, **fields)


def line(promotion):
    return f"- {promotion.rule} <!-- precedent:rule {promotion.rule_id} -->\n"


def snapshot(texts):
    return Snapshot({path: RepoFile(path, text) for path, text in texts.items()}, list(texts), is_read=True)


def test_rules_are_written_in_their_order_and_under_their_headings():
    last, plain = waiting("Last.", heading="Tests"), waiting("Plain.")
    second, first = waiting("Second.", heading="tests", position=2), waiting("First.", heading="Tests", position=1)
    theirs = waiting("Theirs.", heading="Style")
    before = "# App\n\n## Style\n\nKeep to these.\n\n## Build\n"
    [edit] = plan_changes(snapshot({"AGENTS.md": before}), [last, plain, second, first, theirs]).edits
    assert edit.before == before
    assert edit.after == (
        f"# App\n\n## Style\n\nKeep to these.\n\n{line(theirs)}\n## Build\n\n"
        f"## Tests <!-- precedent:heading -->\n\n{line(first)}{line(second)}{line(last)}\n"
        f"## Rules from code review <!-- precedent:section -->\n\n{line(plain)}"
    )


def test_one_bad_rule_stops_no_other():
    old = waiting("Old.", path="REVIEW.md", state=State.RETIRING)
    gone = waiting("Sharp.", custom_path="AGENTS.md", replaced_line="Not there.")
    sharp = waiting("Be brief.", custom_path="AGENTS.md", replaced_line="Write well.")
    there, new = waiting("Be kind."), waiting("New.", "gemini")
    files = {"AGENTS.md": "- Write well.\n- Be kind.\n", "REVIEW.md": f"# R <!-- precedent:file -->\n\n{line(old)}"}
    changes = plan_changes(snapshot(files), [old, gone, sharp, there, new])
    assert {edit.path: edit.after for edit in changes.edits} == {
        "AGENTS.md": f"{line(sharp)}- Be kind.\n",
        "GEMINI.md": f"# Rules from code review <!-- precedent:file -->\n\n{line(new)}",
        "REVIEW.md": None,
    }
    assert [result.promotion for result in changes.results if "no longer has" in result.problem] == [gone]
    assert [result.promotion for result in changes.results if result.edit and result.edit.changes_nothing] == [there]


def test_a_file_that_a_retirement_empties_can_take_a_new_rule():
    old, new = waiting("Old.", path="AGENTS.md", state=State.RETIRING), waiting("New.")
    heading = "# Rules from code review <!-- precedent:file -->\n\n"
    [edit] = plan_changes(snapshot({"AGENTS.md": heading + line(old)}), [old, new]).edits
    assert (edit.before, edit.after) == (heading + line(old), heading + line(new))
