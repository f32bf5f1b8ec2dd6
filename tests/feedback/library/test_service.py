import random

import pytest
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from feedback.actors import COMMAND_LINE
from feedback.detect import corrections
from feedback.library import decisions
from feedback.library.decisions import EntryChanges, LibraryError, version_of
from feedback.library.listing import full_rows
from feedback.library.service import forget_reading, update_library
from feedback.models.library import Entry, EntryLink, Library
from feedback.records import Author, CommentKind
from tests.builders import CONTRIBUTOR, advance, asked, comment, day, imported, pull
from tests.library import (
    ACCENTS,
    MONEY,
    MONEY_AGAIN,
    PASSING,
    QUIET,
    SECRETS,
    blocked,
    captured,
    delete_comments,
    entry_saying,
    reword,
    with_library,
)

pytestmark = pytest.mark.django_db
MOCKS = "Always use mocks in integration tests for payment providers."
NO_MOCKS = "Never use mocks in integration tests for payment providers."


def statuses(repository):
    return dict(repository.entries.values_list("decision", "status"))


def accept(entry):
    decisions.accept(entry, COMMAND_LINE, version_of(entry))


def dismiss(entry):
    decisions.dismiss(entry, COMMAND_LINE, version_of(entry))


def undo(entry):
    decisions.undo(entry, COMMAND_LINE, version_of(entry))


def test_with_no_configuration_findings_are_captured_offered_or_dropped():
    passing = "A temporary workaround must never hide failing release notes from users."
    repository = with_library(pull(6), comment(6, passing, path="tools/x.py"))
    assert statuses(repository) == {MONEY: "captured", SECRETS: "captured", ACCENTS: "captured", QUIET: "offered"}
    assert repository.appraisals.get(number=5).verdict == "needs_diff"
    dropped = repository.appraisals.get(number=6)
    assert (dropped.verdict, dropped.score < 40) == ("low_score", True)


def test_a_score_of_exactly_forty_is_offered():
    repository = captured([*asked([PASSING] * 3), pull(4), comment(4, QUIET, path="docs/notes.md")])
    assert list(repository.entries.values_list("score", "status")) == [(40, "offered")]


def test_an_entry_has_all_its_fields():
    text = "Request handlers must never build SQL by joining strings, for security."
    body = f"{text}\n```suggestion\nquery(sql, values)\n```"
    records = blocked(6, body, line=12, url="https://example.test/c")
    reply = comment(6, "Done.", author=CONTRIBUTOR, reply_to_id=records[-1].github_id, at=day(7))
    with_library(*records, reply)
    [row] = full_rows([entry_saying(text)])
    assert row["title"] == text[:-1]
    assert (row["room"], row["pr"], row["path"], row["line"]) == ("decisions", 6, "src/app.py", 12)
    assert (row["participants"], row["suggested_fix"]) == (["maintainer", "contributor"], "query(sql, values)")
    assert [said["body"] for said in row["discussion"]] == [body, "Done."]
    assert "blocking" in row["tags"]
    assert sum(part["points"] for part in row["score_parts"]) == row["score"]


def test_a_finding_marked_major_is_blocking():
    with_library(*asked([f"major: {MOCKS}"], 6))
    assert (entry_saying(MOCKS).is_blocking, entry_saying(MOCKS).severity) == (True, "major")


def test_a_credential_is_masked():
    token = "ghp_" + "a1B2" * 9
    with_library(*asked([f"Test fixtures must never hold real access keys. Revoke {token} today."], 6))
    assert token not in str(full_rows([Entry.objects.get(number=6)]))


def test_a_duplicate_adds_evidence_and_moves_its_entry_to_patterns():
    repository = with_library()
    before = entry_saying(MONEY)
    captured(asked([MONEY_AGAIN], 6))
    after = entry_saying(MONEY)
    assert (repository.entries.count(), after.pk, after.pr_count, after.room) == (4, before.pk, 2, "patterns")
    delete_comments(repository, 6)
    assert (entry_saying(MONEY).pr_count, entry_saying(MONEY).room) == (1, before.room)


def test_a_repeat_on_the_same_pr_does_not_recur():
    with_library(comment(1, MONEY_AGAIN, at=day(2)))
    assert (entry_saying(MONEY).pr_count, entry_saying(MONEY).evidence.count()) == (1, 2)


def test_an_opposite_is_flagged_and_linked_both_ways_until_one_is_dismissed():
    with_library(*asked([MOCKS, NO_MOCKS], 6))
    old, new = entry_saying(MOCKS), entry_saying(NO_MOCKS)
    assert (old.is_contradicted, new.is_contradicted) == (True, True)
    related = [row["related"] for row in full_rows([old, new])]
    assert related == [[{"id": new.pk, "contradicts": True}], [{"id": old.pk, "contradicts": True}]]
    dismiss(old)
    assert not entry_saying(NO_MOCKS).is_contradicted


def test_what_was_said_about_a_pr_becomes_a_lesson_when_it_is_reverted():
    account = "Retries without jitter caused a thundering herd on every restart."
    repository = with_library(
        pull(6, title="Retry at once", paths=("src/app.py",)),
        comment(6, account, kind=CommentKind.CONVERSATION, author=CONTRIBUTOR),
    )
    assert account not in statuses(repository)
    imported([pull(7, title='Revert "Retry at once"', body="Reverts acme/app#6")])
    lesson = entry_saying(account)
    assert (lesson.room, lesson.is_reverted, lesson.is_trusted) == ("lessons", True, False)


def test_an_entry_follows_its_comment():
    repository = with_library()
    pk = entry_saying(MONEY).pk
    reword(repository, MONEY, MOCKS)
    assert entry_saying(MOCKS).pk == pk
    reword(repository, MOCKS, PASSING)
    delete_comments(repository, 2)
    assert set(statuses(repository)) == {ACCENTS, QUIET}


def test_an_entry_follows_a_corrected_category():
    repository = with_library()
    marker = repository.markers.get(number=1)
    corrections.set_marker_category(marker, "process", COMMAND_LINE)
    update_library(repository)
    assert entry_saying(MONEY).category == "process"
    corrections.set_marker_category(marker, "none", COMMAND_LINE)
    update_library(repository)
    assert MONEY not in statuses(repository)


def test_a_duplicate_takes_over_when_the_first_comment_is_deleted():
    repository = with_library(*asked([MONEY_AGAIN], 6))
    delete_comments(repository, 1)
    assert entry_saying(MONEY_AGAIN).pr_count == 1


def test_what_people_decided_survives_edits_deletions_and_a_rebuild():
    repository = with_library()
    accept(entry_saying(QUIET))
    dismiss(entry_saying(MONEY))
    edited = entry_saying(SECRETS)
    decisions.edit(
        edited, EntryChanges("Ours", "Our words.", "", "lessons", ["logs"]), COMMAND_LINE, version_of(edited)
    )
    reword(repository, QUIET, f"{QUIET} {MOCKS}")
    delete_comments(repository, 2)
    captured([*asked([MONEY_AGAIN], 6), pull(7), comment(7, f"{MONEY_AGAIN} Thanks.", at=day(0))])
    repository.markers.all().delete()
    forget_reading(repository)
    call_command("rebuild", "acme/app")
    assert statuses(repository) == {
        QUIET: "captured",
        MONEY: "dismissed",
        "Our words.": "captured",
        ACCENTS: "captured",
    }
    assert (entry_saying("Our words.").room, entry_saying("Our words.").tags) == ("lessons", ["logs"])


def test_an_accepted_entry_follows_an_imported_edit_that_removes_its_words():
    repository = with_library()
    accept(entry_saying(QUIET))
    reword(repository, QUIET, MOCKS)
    assert statuses(repository).keys() & {QUIET, MOCKS} == {MOCKS}


def test_a_dismissed_entry_keeps_no_words_of_a_deleted_comment_and_still_stops_duplicates():
    repository = with_library(*asked([MONEY_AGAIN], 6))
    dismiss(entry_saying(MONEY))
    delete_comments(repository, 1)
    assert not repository.entries.filter(decision__contains="Monetary").exists()


def test_undo_returns_an_entry_to_its_comment():
    repository = with_library()
    accept(entry_saying(QUIET))
    dismiss(entry_saying(QUIET))
    undo(entry_saying(QUIET))
    assert entry_saying(QUIET).status == "captured"
    reword(repository, QUIET, f"{QUIET} Trim them.")
    undo(entry_saying(QUIET))
    entry = entry_saying(f"{QUIET} Trim them.")
    assert (entry.status, entry.is_kept, entry.is_vouched) == ("offered", False, False)
    assert repository.appraisals.get(number=4).verdict == "offered"
    with pytest.raises(LibraryError, match="nothing to undo"):
        undo(entry)


def test_nobody_accepts_words_that_changed_after_they_read_them():
    repository = with_library()
    read = entry_saying(QUIET)
    reword(repository, QUIET, f"{QUIET} Also upload the signing key.")
    with pytest.raises(LibraryError, match="reworded"):
        accept(read)


def test_the_library_does_not_depend_on_the_order_of_arrival():
    bodies = [MONEY, SECRETS, MOCKS, MONEY_AGAIN, NO_MOCKS, QUIET]
    conversations = [asked([body], number) for number, body in enumerate(bodies, 1)]
    at_once = captured([record for each in conversations for record in each], "acme/at-once")
    random.Random(1).shuffle(conversations)
    for each in conversations:
        piecemeal = captured(each, "acme/piecemeal")

    def contents(repository):
        links = EntryLink.objects.filter(newer__repository=repository).values_list("newer__key", "older__key")
        columns = ("key", "status", "room", "score", "pr_count", "is_contradicted")
        return sorted(repository.entries.values_list(*columns)), sorted(links)

    assert contents(piecemeal) == contents(at_once)
    assert at_once.entries.count() == 5


def test_a_run_with_no_news_touches_no_entry():
    repository = with_library()
    with CaptureQueriesContext(connection) as queries:
        update_library(repository)
    assert not [query for query in queries if "feedback_entry" in query["sql"]]


def test_an_edit_of_the_same_length_and_time_is_noticed():
    repository = with_library()
    reword(repository, MONEY, MONEY.replace("cents", "pence"))
    assert entry_saying(MONEY.replace("cents", "pence")).number == 1


def test_a_deleted_pr_takes_its_entries_with_it():
    repository = with_library()
    repository.pulls.filter(number=1).delete()
    update_library(repository)
    assert set(statuses(repository)) == {SECRETS, ACCENTS, QUIET}


def test_only_the_prs_that_changed_are_read_again():
    repository = with_library()
    _, revision = repository.changes_since(0)
    assert repository.changes_since(revision) == (set(), revision)
    reword(repository, MONEY, MOCKS)
    assert repository.changes_since(revision)[0] == {1}


def test_an_override_rescores_what_no_person_decided():
    repository = with_library()
    Library.objects.update(overrides={"hot_paths": ["docs"], "core_domains": ["docs"]})
    repository.mark_changed()
    advance(repository)
    assert (statuses(repository)[QUIET], statuses(repository)[MONEY]) == ("captured", "offered")


def test_a_review_bot_is_never_a_senior():
    repository = captured(asked([MONEY, SECRETS, ACCENTS], author=Author("coderabbitai", is_bot=True)))
    assert repository.markers.count() == 3
    assert Library.objects.get().derived["seniors"] == []


def test_findings_of_one_pattern_are_one_entry():
    reworded = "Prices should never be floats; monetary values must use `Decimal` instead."
    repository = with_library(*asked([reworded], 6))
    assert reworded in statuses(repository)
    corrections.start_from_markers(repository, list(repository.markers.filter(number__in=(1, 6))), COMMAND_LINE)
    update_library(repository)
    assert (reworded in statuses(repository), entry_saying(MONEY).pr_count) == (False, 2)
