import pytest

from feedback.collect.connect import connect
from feedback.collect.sync import sync
from feedback.models import Repository
from feedback.records import Author


def bodies(repository):
    return set(repository.comments.exclude(body="").values_list("body", flat=True))


def numbers(repository):
    return sorted(repository.pulls.values_list("number", flat=True))


def test_a_pull_request_is_stored_whole(origin, repository):
    pull = origin.add_pull("Add a parser", "Why", files={"a.py": "1\n", "b.py": "2\n"}, labels=["bug"])
    review = origin.add_review(pull, "Not yet", state="CHANGES_REQUESTED", author="reviewer[bot]")
    first = origin.add_inline_comment(pull, "Rename", path="a.py", line=9, start_line=7, outdated=True, review=review)
    reply = origin.add_inline_comment(pull, "Done", author=None, reply_to=first)
    origin.resolve_thread(first)
    origin.react(first, "-1")
    remark = origin.add_comment(pull, "Noise")
    origin.edit_comment(remark, "Edited", by="outsider")
    origin.minimize_comment(remark)
    origin.merge_pull(pull)

    assert sync(repository).is_finished

    stored = repository.pulls.get()
    assert (stored.state, stored.merge_commit_sha, stored.head_sha) == ("merged", pull.merge_commit_sha, pull.head_sha)
    assert (stored.paths, stored.labels, stored.commit_count, stored.changed_files) == (["a.py", "b.py"], ["bug"], 1, 2)
    comments = {comment.body: comment for comment in repository.comments.all()}
    assert comments["Not yet"].author == Author("reviewer", is_bot=True)
    assert comments["Not yet"].review_state == "CHANGES_REQUESTED"
    inline = comments["Rename"]
    assert (inline.github_id, inline.review_id, inline.is_resolved) == (first.id, review.id, True)
    assert (inline.is_outdated, inline.thumbs) == (True, -1)
    assert (inline.path, inline.start_line, inline.line) == ("a.py", 7, 9)
    assert (comments["Done"].github_id, comments["Done"].reply_to_id) == (reply.id, first.id)
    assert comments["Done"].author_login == ""
    assert (comments["Edited"].editor_login, comments["Edited"].is_minimized) == ("outsider", True)


def test_every_nested_page_is_followed(origin, repository):
    files = {f"file{n}.py": "" for n in range(101)}
    pull = origin.add_pull("Large", files=files, labels=[f"label{n}" for n in range(21)])
    discussion = origin.add_discussion()
    threads = [origin.add_inline_comment(pull, f"Thread {n}") for n in range(31)]
    posts = [origin.comment_on_discussion(discussion, f"Post {n}") for n in range(31)]
    for n in range(151):
        origin.add_comment(pull, f"Remark {n}")
    for n in range(51):
        origin.add_review(pull, f"Review {n}")
        origin.add_inline_comment(pull, f"Answer {n}", reply_to=threads[-1])
        origin.comment_on_discussion(discussion, f"Reply {n}", reply_to=posts[-1])
    sync(repository)
    assert len(bodies(repository)) == 2 * 31 + 151 + 3 * 51
    assert (len(repository.pulls.get().paths), len(repository.pulls.get().labels)) == (101, 21)


def test_a_draft_is_stored_only_once_it_is_submitted(origin, repository):
    pull = origin.add_pull("A change")
    review = origin.add_review(pull, "Summary", state="PENDING", author="standin")
    origin.add_inline_comment(pull, "Detail", author="standin", review=review)
    sync(repository)
    assert not repository.comments.exists()
    origin.submit_review(review, "COMMENTED")
    sync(repository)
    assert bodies(repository) == {"Summary", "Detail"}


def test_an_idle_poll_is_one_request_and_changes_nothing(origin, repository, add_pulls, operations):
    add_pulls(3)
    origin.add_discussion()
    sync(repository)
    revision = repository.revision
    operations()
    sync(repository)
    assert (operations(), repository.revision) == (["Overview"], revision)


def test_a_later_sync_reads_only_what_changed(github, origin, repository, add_pulls):
    add_pulls(30)
    sync(repository)
    origin.add_comment(2, "Late remark")
    github.requests.clear()
    sync(repository)
    assert "Late remark" in bodies(repository)
    assert [request.operation for request in github.requests] == ["Overview", "Pulls"]
    assert github.requests[1].json["variables"] == {"owner": "acme", "name": "app", "n0": 2}


def test_more_changes_than_fit_in_a_listing_survive_a_failed_page(github, repository, add_pulls):
    add_pulls(1)
    sync(repository)
    add_pulls(105)
    github.faults.empty(operation="PullStamps")
    assert sync(repository).error
    assert sync(repository).is_finished
    assert numbers(repository) == list(range(1, 107))


def test_the_first_sync_goes_newest_first_and_reports_progress(origin, repository, add_pulls):
    add_pulls(30)
    first = sync(repository, budget_seconds=0)
    connection = repository.connection
    assert (first.is_finished, first.error, connection.is_incomplete) == (False, "", True)
    assert numbers(repository) == list(range(6, 31))
    assert (connection.progress_done, connection.progress_total) == (25, 30)

    origin.add_comment(1, "Meanwhile, on an unread one")
    origin.add_comment(30, "Meanwhile, on a read one")
    seen = []
    assert sync(repository, on_progress=seen.append).is_finished
    assert [progress.phrase for progress in seen] == ["Reading pull requests", "Reading commits"]
    assert (len(bodies(repository)), repository.connection.progress_phrase) == (32, "")
    assert not repository.connection.is_incomplete


@pytest.mark.django_db
def test_the_depth_is_kept_and_can_be_deepened(origin, add_pulls, day, operations):
    add_pulls(103)
    origin.commit_files({"a": ""}, "Old", at=day(50))
    origin.commit_files({"b": ""}, "New", at=day(102))
    repository = connect("acme/app", "standin", since=day(101))
    sync(repository)
    assert (numbers(repository), repository.commits.get().message) == ([101, 102, 103], "New")
    assert "PullStamps" not in operations()

    repository = connect("acme/app", "standin", since=day(2))
    assert repository.connection.is_incomplete
    sync(repository)
    assert (numbers(repository), repository.commits.count()) == (list(range(2, 104)), 2)
    assert operations().count("Pulls") == 4


def test_edits_and_deletions_are_found_by_reading_again(origin, repository, add_pulls, let_pass):
    add_pulls(26)
    discussion = origin.add_discussion()
    post = origin.comment_on_discussion(discussion, "Post")
    sync(repository)
    origin.edit_comment(origin.item(26).comments[0], "Edited")
    origin.delete_comment(origin.item(25).comments[0])
    origin.delete_comment(origin.item(1).comments[0])
    origin.comment_on_discussion(discussion, "Reply", reply_to=post)
    origin.delete_comment(post)
    watched = {"Edited", "Reply", "Post", "Remark 26", "Remark 25", "Remark 1"}

    let_pass(hours=1)
    sync(repository)
    assert bodies(repository) & watched == {"Edited", "Reply", "Remark 1"}
    let_pass(days=1)
    sync(repository)
    assert bodies(repository) & watched == {"Edited", "Reply"}


def test_a_failed_nested_page_deletes_nothing(github, origin, repository, let_pass):
    pull = origin.add_pull("A change")
    for n in range(51):
        origin.add_comment(pull, f"Remark {n}")
    sync(repository)
    origin.add_comment(pull, "One more")
    fault = github.faults.partial(operation="MorePullRequestComments", times=None)
    sync(repository)
    assert "pull request #1" in repository.connection.notices[0]
    assert len(bodies(repository)) == 51
    fault.release()
    let_pass(minutes=5)
    sync(repository)
    assert len(bodies(repository)) == 52


def test_a_discussion_that_vanishes_is_removed(origin, repository, let_pass):
    origin.comment_on_discussion(origin.add_discussion(), "Post")
    sync(repository)
    origin.delete(1)
    let_pass(hours=1)
    assert sync(repository).is_finished
    assert (bodies(repository), repository.discussions.count()) == (set(), 0)


def test_a_page_that_fails_is_halved(github, repository, add_pulls):
    add_pulls(25)
    github.faults.status(502, operation="Pulls", times=2)
    assert sync(repository).is_finished
    sizes = [len(request.json["variables"]) - 2 for request in github.requests if request.operation == "Pulls"]
    assert (sizes, len(numbers(repository))) == ([25, 12, 6, 7, 8, 4], 25)


def test_a_pull_request_whose_diff_fails_is_read_without_it(github, origin, repository, operations, let_pass):
    origin.add_comment(origin.add_pull("Huge", files={"a.py": ""}), "Remark")
    fault = github.faults.broken_item(1, field="changedFiles")
    assert sync(repository).is_finished
    assert (bodies(repository), repository.pulls.get().paths, repository.connection.notices) == ({"Remark"}, [], [])
    operations()
    sync(repository)
    assert operations() == ["Overview"]

    fault.release()
    let_pass(days=1)
    sync(repository)
    assert repository.pulls.get().paths == ["a.py"]

    github.faults.broken_item(1, field="changedFiles")
    origin.add_comment(1, "Later")
    sync(repository)
    assert (bodies(repository), repository.pulls.get().paths) == ({"Remark", "Later"}, ["a.py"])


def test_what_always_fails_is_skipped_named_and_tried_later(
    github, origin, repository, add_pulls, operations, let_pass
):
    add_pulls(3)
    fault = github.faults.broken_item(2)
    result = sync(repository)
    assert (result.is_finished, result.error, numbers(repository)) == (True, "", [1, 3])
    assert "keeps failing to serve pull request #2" in repository.connection.notices[0]
    operations()
    sync(repository)
    assert operations() == ["Overview"]

    fault.release()
    let_pass(minutes=5)
    sync(repository)
    assert (numbers(repository), repository.connection.notices) == ([1, 2, 3], [])


def test_an_outage_is_an_error_and_skips_nothing(github, repository, add_pulls):
    add_pulls(6)
    fault = github.faults.status(502, operation="Pulls", times=None)
    assert "could not read pull requests" in sync(repository).error
    assert (repository.commits.exists(), repository.connection.notices) == (True, [])
    fault.release()
    assert sync(repository).is_finished
    assert len(numbers(repository)) == 6


def test_settings_changed_during_a_sync_are_kept(origin, repository):
    origin.is_private = True
    sync(repository, on_progress=lambda progress: Repository.objects.update(threshold=9))
    assert (repository.threshold, repository.is_private) == (9, True)
