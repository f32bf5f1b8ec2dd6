from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest

from feedback.classify.markers import Conversation, Policy, find_markers, find_markers_in
from feedback.records import Author, CommentKind, CommentRecord
from feedback.text.tags import format_tag

INLINE, REVIEW, CONVERSATION, DISCUSSION = CommentKind
MAINTAINER = Author("maintainer", association="MEMBER")
CONTRIBUTOR = Author("contributor", association="CONTRIBUTOR")
OUTSIDER = Author("outsider")
RABBIT = Author.of("coderabbitai[bot]")
REQUEST = "Please add a test for the empty list."
TAG = format_tag("architecture", 0.67, "openai", "pr")


def comment(body, kind=CONVERSATION, author=MAINTAINER, github_id=1, **fields):
    at = datetime(2025, 1, 1, tzinfo=UTC) + timedelta(minutes=github_id)
    return CommentRecord(kind, github_id, 7, author, body, at, at, **fields)


def markers(*comments, policy=None, author=CONTRIBUTOR, **fields):
    return find_markers(Conversation(7, author, comments, **fields), policy or Policy())


@pytest.mark.parametrize("kind", [INLINE, REVIEW, CONVERSATION])
def test_untagged_feedback_is_classified(kind):
    [marker] = markers(comment(f"Thanks! {REQUEST}", kind))
    assert (marker.provider, marker.source, marker.is_tagged) == ("human", "pr", False)
    record = marker.record
    assert (record.key, record.number, record.text, record.category) == (f"{kind}:1:0", 7, REQUEST, "testing")
    assert record.author == "maintainer"


@pytest.mark.parametrize(
    "record",
    [
        comment(REQUEST, INLINE, Author("Contributor"), reply_to_id=9),
        comment("LGTM", REVIEW),
        comment("Done", INLINE, reply_to_id=9),
        comment("Great tests, good coverage!", INLINE),
        comment("", REVIEW, review_state="CHANGES_REQUESTED"),
        comment("Coverage fell. Please add tests.", author=Author.of("codecov[bot]")),
        comment("Coverage fell. Please add tests.", author=Author("codecov-commenter")),
        comment(f"<!-- size-report -->\n{REQUEST}"),
        comment(REQUEST + TAG, INLINE, is_pending=True),
        comment(REQUEST + TAG, is_minimized=True),
        comment(f'{REQUEST}\n<!-- precedent:write id="1" -->'),
        comment(f"> {TAG}"),
        comment("Thank you, the test should do it now.", INLINE, RABBIT, reply_to_id=9),
        comment("I ran into the same thing with the tests last week.", INLINE, reply_to_id=9),
    ],
    ids=lambda record: record.body[:30],
)
def test_not_feedback(record):
    assert markers(record) == []


@pytest.mark.parametrize("body", ["Is this needed?", "Why 3?", "The caller already holds the lock."])
def test_whatever_opens_a_thread_is_a_request(body):
    assert [marker.record.text for marker in markers(comment(body, INLINE))] == [body]


def test_a_suggestion_alone_is_feedback():
    record = comment("nit:\n```suggestion\nb = 2\n```", INLINE, path="a.py", diff_hunk="@@ -1 +1 @@\n+b=2", line=1)
    [record] = [marker.record for marker in markers(record)]
    assert (record.text, record.severity, record.path) == ("", "nit", "a.py")
    assert (record.code, record.suggestion) == ("b=2", "b = 2")


def test_a_patch_on_a_line_is_a_suggestion():
    [marker] = markers(comment("```diff\n-b=2\n+b = 2\n```", INLINE, diff_hunk="+other"))
    assert (marker.record.code, marker.record.suggestion) == ("b=2", "b = 2")


def test_a_reviewers_reply_can_be_feedback():
    [marker] = markers(comment(REQUEST, INLINE, reply_to_id=9))
    assert marker.record.is_reply


def test_a_deleted_account_is_not_an_unknown_author():
    assert len(markers(comment(REQUEST, INLINE, Author()), author=Author())) == 1


def test_on_an_unknown_pr_only_those_who_open_threads_are_reviewers():
    found = markers(
        comment(REQUEST, INLINE),
        comment("Should I add a test for one item too?", INLINE, CONTRIBUTOR, 2, reply_to_id=1),
        comment("Please add that test as well.", INLINE, MAINTAINER, 3, reply_to_id=1),
        author=Author(),
    )
    assert [marker.github_id for marker in found] == [1, 3]


@pytest.mark.parametrize(
    ("author", "editor", "policy", "is_believed"),
    [
        (MAINTAINER, None, Policy(), True),
        (OUTSIDER, None, Policy(), False),
        (MAINTAINER, None, Policy(writers=frozenset()), False),
        (OUTSIDER, None, Policy(writers=frozenset({"Outsider"})), True),
        (OUTSIDER, None, Policy(own_login="OUTSIDER"), True),
        (Author.of("agent[bot]"), None, Policy(trusted_logins=frozenset({"agent[bot]"})), True),
        (Author("agent"), None, Policy(trusted_logins=frozenset({"agent[bot]"})), False),
        (Author(), None, Policy(), False),
        (MAINTAINER, OUTSIDER, Policy(), False),
        (MAINTAINER, Author("maintainer"), Policy(), True),
    ],
)
def test_a_tag_is_believed_only_from_the_trusted(author, editor, policy, is_believed):
    found = markers(comment(TAG, author=author, editor=editor), policy=policy)
    assert [marker.is_tagged for marker in found] == [True] * is_believed


def test_a_tag_counts_on_its_authors_own_pr_and_overrules_the_classifier():
    [marker] = markers(comment(f"{REQUEST}\n{TAG}"), author=MAINTAINER)
    assert (marker.record.text, marker.record.category, marker.record.confidence) == (REQUEST, "architecture", 0.67)
    assert marker.provider == "openai"


def test_a_lone_tag_takes_the_text_of_its_review_in_whatever_order_they_come():
    comments = [
        comment("Rename the helper.", REVIEW),
        comment(REQUEST, REVIEW, github_id=2),
        comment(TAG, github_id=3),
        comment("Document the flag in the README.", REVIEW, github_id=4),
    ]
    found = markers(*comments)
    assert [(marker.github_id, marker.is_tagged) for marker in found] == [(1, False), (3, True), (4, False)]
    assert found[1].record.text == REQUEST
    assert all(markers(*order) == found for order in permutations(comments))


def test_a_lone_tag_after_a_wordless_review_takes_its_inline_comment():
    review = comment("", REVIEW, github_id=2, review_state="CHANGES_REQUESTED")
    [marker] = markers(comment(REQUEST, INLINE, review_id=2), review, comment(TAG, github_id=3))
    assert (marker.record.text, marker.is_tagged) == (REQUEST, True)


def test_each_distinct_tag_is_a_marker():
    found = markers(comment(f"{REQUEST}\n{TAG}\n{TAG}\n{format_tag('naming', 1, 'openai', 'pr')}"))
    assert [(marker.position, marker.record.category) for marker in found] == [(0, "architecture"), (2, "naming")]


def test_a_tag_with_an_unknown_category_leaves_the_comment_to_us():
    [marker] = markers(comment(REQUEST + TAG.replace("architecture", "vibes")))
    assert (marker.record.category, marker.is_tagged) == ("testing", False)


def test_the_tag_that_we_post_does_not_count_again_but_our_accounts_review_does():
    review = comment(REQUEST, REVIEW, review_state="CHANGES_REQUESTED")
    posted = comment(format_tag("testing", 0.9, "human", "pr", review_id=1), github_id=2)
    found = markers(review, posted, policy=Policy(own_login="maintainer"))
    assert [(marker.github_id, marker.is_tagged) for marker in found] == [(1, False)]


@pytest.mark.parametrize("body", [REQUEST, f"Rename the helper. {TAG}"])
def test_categories_gate_capture(body):
    assert markers(comment(body, INLINE), policy=Policy(categories=("naming", "security"))) == []


@pytest.mark.parametrize("body", ['<!-- loreli:promotion status="pending" -->', '<!-- precedent:write id="1" -->'])
def test_promotions_and_our_own_prs_give_nothing(body):
    assert markers(comment(REQUEST + TAG), body=body) == []


def test_untagged_plans_count_only_in_the_configured_category():
    untagged, tagged = comment(REQUEST, DISCUSSION), comment(f"Split the module. {TAG}", DISCUSSION, github_id=2)
    assert [marker.source for marker in markers(untagged, is_discussion=True, category="loreli")] == ["plan"]
    assert [marker.github_id for marker in markers(untagged, tagged, is_discussion=True, category="Ideas")] == [2]


@pytest.mark.parametrize(
    ("author", "providers"),
    [
        (Author.of("claude[bot]"), ["anthropic"]),
        (Author("claude"), ["human"]),
        (Author("Copilot"), ["github"]),
        (Author.of("House-Reviewer[bot]"), ["house-reviewer"]),
        (Author.of("stale[bot]"), []),
        (Author("release-bot"), []),
        (Author("abbot"), ["human"]),
    ],
)
def test_the_provider_is_human_or_a_review_bots_vendor(author, providers):
    found = markers(comment(REQUEST, INLINE, author), policy=Policy(review_bots=frozenset({"house-reviewer[bot]"})))
    assert [marker.provider for marker in found] == providers


def test_a_finding_in_both_summary_and_inline_comment_is_one_marker():
    summary = comment(f"## Walkthrough\nAdds a list.\n## Issues\n- {REQUEST}\n- Rename `x` to `count`.", REVIEW, RABBIT)
    inline = comment(f"_⚠️ Potential issue_ | _🟠 Major_\n\n**{REQUEST}**\n<!-- generated -->", INLINE, RABBIT, 2)
    found = [(marker.record.key, marker.record.text, marker.record.severity) for marker in markers(summary, inline)]
    assert found == [("review:1:1", "Rename `x` to `count`.", ""), ("inline:2:0", REQUEST, "major")]


def test_a_marker_follows_an_edit_and_keeps_its_key():
    record = comment(REQUEST, INLINE)
    [before], [after] = markers(record), markers(replace(record, body="Rename this to follow the naming convention."))
    assert (after.record.key, after.record.category) == (before.record.key, "naming")


def test_a_batch_gives_what_each_conversation_gives():
    pull = Conversation(7, CONTRIBUTOR, [comment(REQUEST, INLINE)])
    plan = Conversation(8, CONTRIBUTOR, [comment(REQUEST, DISCUSSION, github_id=2)], True, category="Loreli")
    found = find_markers_in(iter([pull, plan]), Policy())
    assert found == find_markers(pull, Policy()) + find_markers(plan, Policy())
    assert [marker.source for marker in found] == ["pr", "plan"]


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("Bitte füge einen Test für die leere Liste hinzu.", 1),
        ("请为空列表添加一个测试。", 1),
        ("Vielen Dank, sieht gut aus!", 0),
    ],
)
def test_a_request_in_another_language_is_feedback_outside_the_diff_too(body, count):
    assert len(markers(comment(body))) == count
