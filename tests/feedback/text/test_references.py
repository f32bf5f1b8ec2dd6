import pytest

from feedback.text.references import References, classify_refs, extract_refs

REPOSITORY = "team/app"


@pytest.mark.parametrize(
    ("comment", "blockers", "references"),
    [
        ("Blocked by #12. See also #1", [12], [1]),
        ("Blocked by #12, see also #1", [12], [1]),
        ("Depends on #3 and #4", [3, 4], []),
        ("Depends on #3, other/repo#9, and PR #4", [3, 4], []),
        ("Depends on:\r\n- [ ] #3 (the parser)\r\n- #4 the lexer\r\n- #5\r\n\r\nSee #6", [3, 4, 5], [6]),
        ("Blocked by: #7", [7], []),
        ("**Blocked by** #7", [7], []),
        ("Can’t proceed without #7", [7], []),
        ("We cannot proceed until #7 is in", [7], []),
        ("Blocked by https://github.com/Team/App/issues/7#issuecomment-1.", [7], []),
        ("Blocked by [the parser](https://git.example.com/team/app/pull/7/files)", [7], []),
        ("Needs team/app#7", [7], []),
        ("Needs the fix from #7", [7], []),
        ("Waiting for #7", [7], []),
        ("Requires #7", [7], []),
        ("Prerequisite: #7", [7], []),
        ("#7 is a prerequisite", [7], []),
        ("#7 blocks this", [7], []),
        ("#7 must land first", [7], []),
        ("Let's do it after #7 is merged", [7], []),
        ("We have to finish #7 before we can start", [7], []),
        ("Before we can start, finish #7", [7], []),
        ("Blocked by #123456", [123456], []),
        ("Not blocked by #5 but blocked by #6", [6], [5]),
        ("Not blocked by #5", [], [5]),
        ("It doesn't depend on #5 or #6", [], [5, 6]),
        ("#5 is not a blocker", [], [5]),
        ("This blocks #7", [], [7]),
        ("This is a blocker for #7", [], [7]),
        ("This is a prerequisite of #7", [], [7]),
        ("#7 depends on this", [], [7]),
        ("We need tests. Unrelated: #9", [], [9]),
        ("We need tests like those in #9", [], [9]),
        ("It broke after #9 was merged", [], [9]),
        ("> Blocked by #9\n\nI doubt it.", [], [9]),
    ],
)
def test_blockers_are_told_from_references(comment, blockers, references):
    assert classify_refs([comment], REPOSITORY) == References(blockers, references)


@pytest.mark.parametrize(
    "comment",
    [
        "color: #123456",
        "border: 1px solid #333",
        "#12ab34",
        "#000",
        "other/repo#44",
        "Blocked by [#44](https://github.com/other/repo/issues/44)",
        "&#39;",
        "https://example.com/page#44",
        "`#44`",
        "```\n#44\n```",
        "<!-- #44 -->",
        "#" + "9" * 5000,
        None,
    ],
)
def test_a_lookalike_is_no_reference(comment):
    assert extract_refs([comment], REPOSITORY) == []


def test_each_number_comes_once_in_order_of_mention():
    assert extract_refs(["#9 and (#2)", None, "#9, GH-4"]) == [9, 2, 4]


def test_only_a_later_denial_lifts_a_block():
    assert classify_refs(["Blocked by #5", "See #5"]).blockers == [5]
    assert classify_refs(["Blocked by #5", "No longer blocked by #5"]) == References([], [5])
