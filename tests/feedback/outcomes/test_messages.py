import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback.outcomes import parse_revert_trailer
from feedback.outcomes.messages import parse_commit, parse_pull
from feedback.outcomes.titles import quotes_in, title_key

NAMES = ["acme/app", "acme/Former"]
seeded = settings(derandomize=True, deadline=None, max_examples=80)
titles = st.lists(st.sampled_from(["Add", "parser", "fix:", "`x()`", "größe", '"quoted"']), min_size=1, max_size=6)
PIECES = ["Revert", "Reapply", "reverts", "This", "commit", "part of", '"', " ", "\n", "#7", "(#8)", "abcdef1", "<!--"]


def said(title="Tidy up", body=""):
    parsed = parse_pull(title, body, "", NAMES)
    return [
        ("reapply" if claim.is_reapply else "partial" if claim.is_partial else "whole", claim.number or claim.sha)
        for claim in parsed.claims
    ]


@pytest.mark.parametrize(
    "body",
    [
        "Reverts acme/app#7",
        "Reverts ACME/former#7, as it broke sign-in.",
        "Reverts https://github.com/acme/app/pull/7/files",
        "Reverts [the cache](https://ghe.example.com/acme/app/pull/7)",
        "- **Reverts** GH-7",
        "Sign-in broke. This PR reverts #7 until that is fixed.",
        "Reverts the faulty PR #7",
        "Reverts the changes from #7",
        "This is a revert of #7",
        "Temporarily revert #7.",
        "This reverts\r\nhttps://github.com/acme/app/pull/7",
        "<!-- Say why. -->\nReverts #7",
        "## Summary\r\n\r\nSign-in broke.\r\n\r\nReverts #7\r\n\r\n## Rollback plan\r\nRevert #8",
        "This PR:\n- reverts #7\n- adds a test",
        "This backs out #7.",
        "Rolls back PR #7",
    ],
)
def test_a_body_that_reverts(body):
    assert said(body=body) == [("whole", 7)]


@pytest.mark.parametrize(
    "body",
    [
        "Reverts a part of #7",
        "Partially reverts #7",
        "This is a partial revert of #7",
        "Reverts #7 (except for the docs)",
        "Reverts #7, but keeps the tests",
        "Reverts the timeout change in #7",
    ],
)
def test_a_body_that_reverts_a_part(body):
    assert said(body=body) == [("partial", 7)]


@pytest.mark.parametrize(
    "body",
    [
        "Reverts other/app#7",
        "Reverts https://github.com/other/app/pull/7",
        "Reverts https://github.com/acme/app/issues/7",
        "We should revert #7.",
        "This does not revert #7.",
        "Revert #7 once this is released.",
        "Revert #7?",
        "Reverting #7 would also help.",
        "- [ ] Revert #7",
        "It was reverted in #7.",
        "Reverted in #7.",
        "Reverted by #7.",
        "Reverts to the behaviour of #7",
        "> Reverts #7",
        "```\nReverts #7\n```",
        "<!--\nReverts #7\n-->",
        "<details><summary>Release notes</summary>\n\n- Revert #7\n</details>",
        "Reverts #99999999999999999999",
        "Builds on #7.\n\n### How to roll back\n\nRevert #7 and redeploy.",
        "Builds on #7.\n\nRevert #7.",
        "Rollback plan: Revert #7",
        "Rollback: revert PR #7",
        "Roll back #7 if the error rate rises.",
        "**Alternatives considered**\n1. Reverting #7\n2. Doing nothing",
        "Options:\n- Reverts #7, which loses the feature",
        "## What if it fails?\nReverting #7.",
        "We had a choice of two things here.\n- Revert #7\n- Patch it",
        "## 2.1.0\n\n* This reverts commit abcdef1.",
        "## What's Changed\n* Revert #7 by @octocat in #8",
    ],
)
def test_a_body_that_reverts_nothing(body):
    assert said(body=body) == []


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("fix: revert #7 and #8, fix #9", [("whole", 7), ("whole", 8)]),
        ("Keep the old name (reverts #7)", [("whole", 7)]),
        ("Revert abcdef1", [("whole", "abcdef1")]),
        ("Reapply #7", [("reapply", 7)]),
        ("Revert the revert of #7", [("reapply", 7)]),
        ("Fix the crash after reverting #7", []),
        ("Don't revert #7", []),
        ("SHOP-12 Revert #7", [("whole", 7)]),
        ("Backed out changeset abcdef1", [("whole", "abcdef1")]),
        ("Rollback of PR #7", [("whole", 7)]),
        ("Roll back to PR #7", []),
        ("Rollback support for PR #7", []),
        ('Revert "fix: revert #7"', []),
    ],
)
def test_titles_that_name_a_change(title, expected):
    assert said(title) == expected


@pytest.mark.parametrize("body", ["## Summary\nRevert #7\n## Alternatives\nRevert #8", "## Related\nReverts #7"])
def test_a_title_that_speaks_of_a_revert_bears_out_its_description(body):
    assert said("Revert the cache", body) == [("whole", 7)]
    assert said("Tune the cache", body) == []


def test_a_merge_commit_gives_its_branch_and_title():
    parsed = parse_commit('Merge pull request #9 from acme/revert-7-cache\n\nRevert "Add a cache"', NAMES)
    assert (parsed.branch.number, parsed.branch.original) == (7, "cache")
    assert [quote.key for quote in parsed.quotes] == ["add a cache"]


@seeded
@given(titles.map(" ".join), st.lists(st.sampled_from(["Revert", "Reapply"]), min_size=1, max_size=6))
def test_nesting_is_counted_and_the_title_recovered(title, verbs):
    nested = f"{title} (#7)"
    for number, verb in enumerate(verbs, 8):
        nested = f'{verb} "{nested}" (#{number})'
    innermost = quotes_in(nested)[-1]
    assert (innermost.key, innermost.number) == (title_key(title), 7)
    assert innermost.depth == len(verbs) + verbs.count("Reapply")


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=30).map("".join))
def test_any_text_is_read_and_only_what_it_holds_is_named(text):
    for claim in parse_commit(text, NAMES).claims:
        assert str(claim.number or claim.sha) in text.lower()


@seeded
@given(st.lists(st.text("0123456789abcdef", min_size=7, max_size=40), min_size=1, max_size=4, unique=True))
def test_the_message_parser_agrees_with_the_trailer_parser(shas):
    message = "Undo\r\n\r\n" + "\r\n".join(f"This reverts commit {sha}." for sha in shas)
    assert [claim.sha for claim in parse_commit(message, NAMES).claims] == parse_revert_trailer(message)


@pytest.mark.parametrize(
    "piece", ['Revert "', "revert ", ". Reverts a", "<!--", "(", "a/", "[a]", "a: ", "-", " ", "[revert]("]
)
def test_a_trailer_is_found_before_a_very_long_run(piece):
    message = f"{piece * 500}\n\nThis reverts commit abcdef1.\n{piece * 20_000}".replace("<!--", "x", 500)
    assert [claim.sha for claim in parse_commit(message, NAMES).claims] == ["abcdef1"]
