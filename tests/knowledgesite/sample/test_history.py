import re
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest

from feedback.categories import CATEGORIES
from feedback.classify.markers import Conversation, Policy, find_markers_in
from feedback.records import CommentKind, CommentRecord, CommitRecord, DiscussionRecord, PullRecord, PullState
from knowledgesite.sample.history import build_history
from knowledgesite.sample.script import read_script

NOW = datetime(2026, 3, 14, 9, 30, tzinfo=UTC)


@pytest.fixture(scope="module")
def sample():
    return build_history(NOW)


@pytest.fixture(scope="module")
def threads(sample):
    return {thread.number: thread for thread in of_type(sample, PullRecord | DiscussionRecord)}


@pytest.fixture(scope="module")
def comments(sample):
    return {comment.github_id: comment for comment in of_type(sample, CommentRecord)}


@pytest.fixture(scope="module")
def asked(sample, threads, comments):
    """For each request, how many days ago each PR or discussion that drew it was opened."""
    days = {}
    for request, ids in sample.comment_ids.items():
        numbers = {comments[github_id].number for github_id in ids}
        days[request] = sorted((NOW - threads[number].created_at) / timedelta(days=1) for number in numbers)
    return days


@pytest.fixture(scope="module")
def markers(threads, comments):
    said = defaultdict(list)
    for comment in comments.values():
        said[comment.number].append(comment)
    conversations = [
        Conversation(number, thread.author, said[number], is_discussion=True, category=thread.category)
        if isinstance(thread, DiscussionRecord)
        else Conversation(number, thread.author, said[number])
        for number, thread in threads.items()
    ]
    return find_markers_in(conversations, Policy())


def of_type(sample, kind):
    return [record for record in sample.records if isinstance(record, kind)]


def test_the_same_moment_gives_the_same_history(sample):
    assert build_history(NOW) == sample


def test_everything_happened_in_the_past_year_and_links_nowhere(sample):
    for record in sample.records:
        moments = [record.committed_at] if isinstance(record, CommitRecord) else [record.created_at, record.updated_at]
        assert NOW - timedelta(days=365) <= moments[0] <= moments[-1] <= NOW
        assert record.url == ""


def test_ids_are_unique_and_numbers_follow_time(sample, threads, comments):
    assert len(comments) == len(of_type(sample, CommentRecord))
    assert [thread.number for thread in of_type(sample, PullRecord | DiscussionRecord)] == sorted(threads)
    assert all(older.created_at <= newer.created_at for older, newer in pairwise(threads.values()))


def test_comments_of_every_kind_fit_their_threads(threads, comments):
    assert {comment.kind for comment in comments.values()} == set(CommentKind)
    for comment in comments.values():
        thread = threads[comment.number]
        assert comment.created_at >= thread.created_at
        assert (comment.kind is CommentKind.DISCUSSION) == isinstance(thread, DiscussionRecord)
        if comment.kind is CommentKind.INLINE:
            assert comment.path in thread.paths
            assert comments[comment.reply_to_id or comment.review_id].number == comment.number


def test_pulls_have_their_own_titles_and_touch_files_in_the_tree(sample):
    pulls = of_type(sample, PullRecord)
    assert 600 < len({pull.title for pull in pulls}) == len(pulls) < 700
    assert {pull.state for pull in pulls} == set(PullState)
    assert {path for pull in pulls for path in pull.paths} <= set(sample.paths)


def test_about_a_third_of_pulls_come_from_coding_agents(sample):
    pulls = of_type(sample, PullRecord)
    by_agents = [pull for pull in pulls if pull.head_ref.startswith(("claude/", "codex/", "copilot/", "cursor/"))]
    assert 0.28 < len(by_agents) / len(pulls) < 0.39


def test_the_default_branch_is_one_chain_with_every_merge(sample):
    commits = of_type(sample, CommitRecord)
    assert all(child.parents == (parent.sha,) for parent, child in pairwise(commits))
    merges = {pull.merge_commit_sha for pull in of_type(sample, PullRecord) if pull.state is PullState.MERGED}
    assert merges <= {commit.sha for commit in commits}


def test_every_person_is_a_role(threads, comments):
    people = {each.author.login for each in [*threads.values(), *comments.values()] if not each.author.is_bot}
    role = re.compile(r"[a-z]+-(lead|reviewer|agent)|(developer|contributor)-\d")
    assert [login for login in people if not role.fullmatch(login)] == []


def test_no_feedback_is_said_twice_and_every_category_is_asked_for():
    script = read_script()
    recurring = [note for _, note in script.dated_notes]
    texts = Counter(note.text.casefold() for note in [*recurring, *script.one_offs])
    assert [text for text, count in texts.items() if count > 1] == []
    assert {note.category for note in recurring} == set(CATEGORIES)


def test_every_fate_has_a_story(sample):
    once = "superseded discussing snoozed rejected approved issue_open pr_open issue_closed pr_closed"
    expected = Counter([*once.split(), "edited", "removed", "retiring", "retired"], open=11, emerging=4, landed=4)
    assert Counter(story.fate for story in sample.stories) == expected


def test_each_request_had_the_evidence_that_its_fate_needs(sample, asked):
    for story in sample.stories:
        before_decision = [days for days in asked[story.request] if days > (story.decided_days_ago or 0)]
        assert (3 <= len(before_decision) <= 4) if story.fate == "emerging" else (len(before_decision) >= 5), story
        if story.fate == "open":
            assert min(asked[story.request]) < 15, story
        if story.landed_days_ago:
            assert story.landed_days_ago < story.decided_days_ago


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("translate-strings", 28, 1),
        ("regression-test", 12, 13),
        ("queue-email", 12, 7),
        ("no-personal-data-in-logs", 6, 0),
    ],
)
def test_landed_rules_fare_differently(sample, asked, name, before, after):
    landed = next(story.landed_days_ago for story in sample.stories if story.request == name)
    assert Counter(days > landed for days in asked[name]) == Counter({True: before, False: after})


def test_the_superseded_request_ends_before_its_opposite_begins(asked):
    assert min(asked["add-snapshots"]) > max(asked["no-snapshots"])


def test_one_rule_names_a_path_that_is_gone(sample):
    named = {path for story in sample.stories for path in re.findall(r"`(\w+/[\w/.]+)`", story.rule)}
    assert named - set(sample.paths) == {"shop/utils/mailer.py"}


def test_the_classifier_finds_most_of_the_requests_and_no_coverage_report(sample, markers):
    requested = set().union(*sample.comment_ids.values())
    assert len(requested & {marker.github_id for marker in markers}) > 0.85 * len(requested)
    assert "codecov[bot]" not in {marker.record.author for marker in markers}


def test_the_review_agents_tags_are_believed(markers):
    tagged = [marker for marker in markers if marker.is_tagged]
    assert {marker.provider for marker in tagged} == {"openai", "anthropic"}
    assert {marker.source for marker in tagged} == {"pr", "plan"}
