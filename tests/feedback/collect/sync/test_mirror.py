from dataclasses import replace
from datetime import timedelta

import pytest

from feedback.classify import service as classification
from feedback.collect import store
from feedback.collect.connect import client_for
from feedback.collect.sync import reread, sync
from feedback.github import GitHubError


@pytest.fixture
def synced(origin, repository, add_pulls):
    add_pulls(3)
    origin.comment_on_discussion(origin.add_discussion(), "Post")
    sync(repository)
    return repository


def bodies(repository):
    return set(repository.comments.values_list("body", flat=True))


def read_again(repository, *numbers):
    with client_for(repository) as client:
        return reread(repository, client, numbers)


def test_edits_are_stored_and_what_is_deleted_is_removed(origin, synced):
    origin.edit_comment(origin.item(1).comments[0], "Edited")
    origin.delete_comment(origin.item(2).comments[0])
    origin.delete(3)
    origin.delete(4)
    assert read_again(synced, 1, 2, 3, 4, 99) == set()
    assert bodies(synced) == {"Edited"}
    assert (synced.pulls.count(), synced.discussions.count()) == (2, 0)


def test_an_older_export_brings_back_nothing_that_was_deleted(origin, synced):
    comments = synced.comments.exclude(pull=None).order_by("number")
    export = [each.to_record() for each in (*synced.pulls.all(), *comments)]
    said = comments[0].to_record()
    origin.delete_comment(origin.item(2).comments[0])
    origin.delete(3)
    read_again(synced, 2, 3)
    assert store.save(synced, export) == 0
    assert (bodies(synced), synced.pulls.count()) == ({"Remark 1", "Post"}, 2)

    later = replace(said, github_id=9001, body="Later", created_at=said.created_at + timedelta(days=9))
    store.save(synced, [later, replace(said, github_id=9002, number=77, body="Never read")])
    assert bodies(synced) == {"Remark 1", "Post", "Later", "Never read"}


def test_discussions_that_are_switched_off_stay_and_are_reported(origin, synced):
    origin.has_discussions = False
    assert read_again(synced, 1, 4) == {4}
    assert "Post" in bodies(synced)


def test_pull_requests_that_all_vanish_at_once_stay_and_are_reported(origin, synced):
    for number in (1, 2, 3):
        origin.delete(number)
    assert read_again(synced, 1, 2) == {1, 2}
    assert synced.pulls.count() == 3


@pytest.mark.parametrize("fault", ["partial", "empty", "truncate", "drop"])
def test_a_broken_answer_removes_nothing(github, origin, synced, fault):
    origin.delete(1)
    getattr(github.faults, fault)(operation="Pulls", skip=1, times=None)
    with pytest.raises(GitHubError):
        read_again(synced, 1)
    assert len(bodies(synced)) == 4


def test_another_repository_under_the_same_name_is_not_read(github, origin, synced):
    origin.rename("acme/old")
    github.add_repository("acme/app").add_pull("Unrelated")
    read_again(synced, 1, 2)
    assert (synced.pulls.get(number=1).title, len(bodies(synced))) == ("Change 1", 4)


def test_an_edit_read_during_classification_is_not_lost(origin, repository, monkeypatch):
    said = origin.add_inline_comment(origin.add_pull("A change"), "Please add a test for Initech.")
    sync(repository)
    origin.edit_comment(said, "Please add a test for this.")
    find_markers_in = classification.find_markers_in

    def find_while_reading(*arguments):
        read_again(repository, 1)
        return find_markers_in(*arguments)

    monkeypatch.setattr(classification, "find_markers_in", find_while_reading)
    classification.classify_repository(repository)
    assert repository.markers.get().text == "Please add a test for this."
