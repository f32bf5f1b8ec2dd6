"""Answers that are valid JSON with status 200, and still leave something out."""

import pytest

from feedback.collect.sync import sync

END = {"hasNextPage": False, "endCursor": None}


@pytest.fixture
def alter_next(github, monkeypatch):
    answer = github.answer
    changes = {}

    def altered_answer(request):
        response = answer(request)
        if change := changes.pop(request.operation, None):
            change(response.content)
        return response

    monkeypatch.setattr(github, "answer", altered_answer)
    return changes.__setitem__


def first_pull(content):
    return content["data"]["repository"]["pullRequest_n0"]


def test_a_listing_shorter_than_its_count_deletes_nothing(origin, repository, add_pulls, alter_next):
    add_pulls(1)
    sync(repository)
    origin.set_labels(1, ["bug"])
    alter_next("Pulls", lambda content: first_pull(content)["comments"].update(nodes=[None]))
    sync(repository)
    assert (repository.pulls.get().labels, repository.comments.count()) == (["bug"], 1)


@pytest.mark.parametrize(
    ("operation", "change"),
    [
        ("Overview", lambda content: content["data"]["pull_requests"]["listed"].update(nodes=[], pageInfo=END)),
        ("Overview", lambda content: content["data"]["pull_requests"]["listed"].update(nodes=[None])),
        ("Commits", lambda content: content["data"]["repository"].update(object=None)),
        ("Commits", lambda content: content["data"]["repository"]["object"]["history"].update(nodes=[])),
    ],
)
def test_what_an_answer_left_out_is_read_next_time(repository, add_pulls, alter_next, operation, change):
    add_pulls(1)
    alter_next(operation, change)
    assert sync(repository).error
    assert sync(repository).is_finished
    assert (repository.comments.count(), repository.commits.count()) == (1, 1)


@pytest.mark.parametrize(
    "change",
    [
        lambda content: content["data"]["repository"].update(pullRequest_n0=None),
        lambda content: first_pull(content).pop("reviews"),
        lambda content: content.update(errors=[{"type": "NOT_FOUND", "path": ["repository", "pullRequest_n0"]}]),
    ],
)
def test_a_pull_request_that_one_answer_left_out_is_asked_for_again(origin, repository, add_pulls, alter_next, change):
    add_pulls(1)
    sync(repository)
    origin.add_comment(1, "Later")
    alter_next("Pulls", change)
    assert sync(repository).is_finished
    assert repository.comments.count() == 2


def test_an_empty_last_page_is_not_taken_for_the_end(repository, add_pulls, alter_next):
    add_pulls(101)
    nothing = {"nodes": [], "pageInfo": END, "totalCount": 0}
    alter_next("PullStamps", lambda content: content["data"]["repository"].update(listed=nothing))
    assert "empty page" in sync(repository).error
    assert sync(repository).is_finished
    assert repository.pulls.count() == 101


def test_a_denied_merge_commit_does_not_cost_the_pull_request(origin, repository, alter_next):
    def deny(content):
        first_pull(content)["mergeCommit"] = None
        content["errors"] = [{"type": "FORBIDDEN", "path": ["repository", "pullRequest_n0", "mergeCommit"]}]

    origin.merge_pull(origin.add_pull("A change", files={"a.py": ""}))
    alter_next("Pulls", deny)
    assert sync(repository).is_finished
    assert (repository.pulls.get().state, repository.pulls.get().merge_commit_sha) == ("merged", "")
