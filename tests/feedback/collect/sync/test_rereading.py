import pytest

from feedback.actors import Actor
from feedback.collect import store
from feedback.collect.connect import connect
from feedback.collect.sync import rereading, sync
from feedback.detect import corrections
from feedback.library.capture import CaptureAddress, capture
from feedback.models import Repository
from feedback.models.library import Entry
from feedback.records import CommentKind
from tests.builders import TRANSLATE, advance, ask_on_github, comment, places_that_hold, pull

pytestmark = pytest.mark.django_db
NAME = "Initech"


@pytest.fixture
def nothing_is_recent(monkeypatch):
    monkeypatch.setattr(rereading, "RECENT_EVERY_HOUR", 0)
    monkeypatch.setattr(rereading, "RECENT_EVERY_DAY", 0)


def bodies(repository):
    return set(repository.comments.values_list("body", flat=True))


def test_the_whole_history_is_read_again_within_a_week(
    origin, repository, add_pulls, let_pass, operations, nothing_is_recent
):
    add_pulls(4)
    sync(repository)
    origin.edit_comment(origin.item(1).comments[0], "Edited")
    origin.delete_comment(origin.item(2).comments[0])
    origin.delete(3)
    let_pass(days=5)
    operations()
    sync(repository)
    assert operations() == ["Overview"]
    let_pass(days=1)
    sync(repository)
    assert (bodies(repository), repository.pulls.count()) == ({"Edited", "Remark 4"}, 3)
    operations()
    sync(repository)
    assert operations() == ["Overview"]


def test_a_pull_request_that_comes_back_is_stored_again(origin, repository, add_pulls, let_pass):
    add_pulls(2)
    sync(repository)
    hidden, origin.numbered[1] = origin.item(1), None
    let_pass(hours=1)
    sync(repository)
    assert bodies(repository) == {"Remark 2"}
    origin.numbered[1] = hidden
    let_pass(hours=1)
    sync(repository)
    assert bodies(repository) == {"Remark 1", "Remark 2"}


def test_imported_history_beyond_the_depth_is_read_again(origin, add_pulls, day, let_pass, nothing_is_recent):
    add_pulls(4)
    origin.delete(2)
    redacted = comment(1, NAME, kind=CommentKind.CONVERSATION, github_id=origin.item(1).comments[0].id)
    store.save(Repository.objects.create(full_name="acme/app"), [pull(1), pull(2), redacted, comment(2, NAME)])
    repository = connect("acme/app", "standin", since=day(4))
    sync(repository)
    let_pass(hours=1)
    sync(repository)
    assert bodies(repository) == {"Remark 1", "Remark 4"}


def test_the_walk_keeps_its_pace_and_leaves_half_the_budget(
    github, origin, repository, add_pulls, let_pass, monkeypatch, nothing_is_recent
):
    monkeypatch.setattr(rereading, "DUE_PER_HOUR", 2)
    add_pulls(5)
    sync(repository)
    for each in origin.pulls:
        origin.delete_comment(each.comments[0])
    quota = github.quota(github.user("standin"), "graphql")
    quota.used = 2500
    let_pass(days=6)
    sync(repository)
    left = [repository.comments.count()]
    quota.used = 0
    for _ in range(3):
        let_pass(hours=1)
        sync(repository)
        left.append(repository.comments.count())
    assert left == [5, 3, 1, 0]


@pytest.mark.parametrize("how", ["edited", "deleted", "mixed"])
def test_nothing_derived_keeps_removed_words(origin, repository, let_pass, how):
    origin.grant("maintainer", "write")
    said = [f"{body} Otherwise {NAME} cannot translate it." for body in TRANSLATE[:6]]
    comments = ask_on_github(origin, said)
    origin.add_pull("Unrelated")
    advance(repository)
    pattern = repository.patterns.get()
    corrections.keep(pattern)
    (captured,) = capture(repository, CaptureAddress(1, comments[0].id), Actor("lead"), force=True)
    assert places_that_hold(NAME) >= {"Comment", "Marker", "Entry", "Pattern"}

    for index, each in enumerate(comments):
        if how == "edited" or (how == "mixed" and index < 3):
            origin.edit_comment(each, each.body.replace(NAME, "a customer"))
        elif index % 2:
            origin.delete_comment(each)
        else:
            origin.delete(index + 1)
    let_pass(hours=1)
    advance(repository)

    assert places_that_hold(NAME) == set()
    pattern.refresh_from_db()
    assert pattern.pr_count == {"edited": 6, "mixed": 3, "deleted": 0}[how]
    if how != "deleted":
        assert "tr()" in pattern.rule
        assert "a customer" in repository.entries.get(pk=captured.entry.pk).decision


def test_an_entry_that_a_person_reworded_outlives_its_comment(origin, repository, let_pass):
    (said,) = ask_on_github(origin, TRANSLATE[:1])
    advance(repository)
    (captured,) = capture(repository, CaptureAddress(1, said.id), Actor("lead"), force=True)
    Entry.objects.update(decision="Wrap each string.", edited_at=captured.entry.said_at)
    origin.delete_comment(said)
    let_pass(hours=1)
    advance(repository)
    assert (repository.markers.count(), repository.entries.get().decision) == (0, "Wrap each string.")
