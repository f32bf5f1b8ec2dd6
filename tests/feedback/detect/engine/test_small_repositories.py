"""A new installation's first patterns come from a handful of comments, where word statistics say little."""

import pytest

from feedback.detect.engine import detect, place
from feedback.markers import MarkerRecord
from tests.builders import LOGGER, TRANSLATE, day

LINE = "def refund(request, order):"


def markers(texts, numbers=None, code=""):
    return [
        MarkerRecord(
            f"inline:{position}:0",
            number,
            text,
            day(number),
            author="maintainer",
            category="style",
            path="src/app.py",
            code=code,
        )
        for position, (number, text) in enumerate(zip(numbers or range(len(texts)), texts, strict=True))
    ]


def groups_in(texts, **options):
    groups = detect(markers(texts, **options)).groups
    return sorted(sorted(int(member.key.split(":")[1]) for member in group.members) for group in groups)


@pytest.mark.parametrize("times", [3, 5, 6, 7])
def test_two_requests_by_one_reviewer_in_one_file_stay_apart_and_whole(times):
    texts = [*TRANSLATE[:times], *LOGGER[:5], "Rename `x` to `total`."]
    assert groups_in(texts) == [list(range(times)), list(range(times, times + 5))]


UNLIKE = [
    ("Please add a test", "Please add a changelog entry"),
    ("Please add a docstring.", "Please add type hints."),
    ("This needs a timeout.", "This needs a retry."),
    ("Please add a test for this endpoint.", "Please add a permission check for this endpoint."),
    ("テストを追加してください。", "変更履歴を追加してください。"),
]
TWO_GROUPS = [list(range(6)), list(range(6, 12))]


@pytest.mark.parametrize(("first", "second"), UNLIKE)
@pytest.mark.parametrize("code", [LINE, ""])
def test_unlike_requests_on_the_same_line_or_file_stay_apart(first, second, code):
    assert groups_in([first] * 6 + [second] * 6, code=code) == TWO_GROUPS


@pytest.mark.parametrize(
    ("first", "second"),
    [
        *UNLIKE,
        ("Please update the schema dump.", "Please update the translations."),
        ("Register this handler in the router.", "Register this handler in the docs index."),
    ],
)
def test_two_comments_on_one_line_of_each_pr_are_two_requests(first, second):
    assert groups_in([first] * 6 + [second] * 6, numbers=[*range(6)] * 2, code=LINE) == TWO_GROUPS


def test_one_request_in_many_wordings_on_the_same_line_stays_whole():
    assert groups_in(TRANSLATE, code=LINE) == [list(range(len(TRANSLATE)))]


def test_the_same_line_alone_makes_no_group():
    texts = [
        "Rename this function.",
        "This query is slow in a loop.",
        "Do not swallow the exception.",
        "The password must come from the environment.",
        "Split this up, it is too long.",
        "Update the docs too.",
    ]
    assert groups_in(texts, code=LINE) == []


def test_the_same_line_does_not_place_a_new_comment():
    *known, again, other = markers(["Please add a docstring."] * 6 + ["Please add type hints."], code=LINE)
    assert [member.key for _, member in place(detect(known).index, [again, other])] == [again.key]
