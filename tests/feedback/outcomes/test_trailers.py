import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback.outcomes import is_revert_of, parse_revert_trailer

SHA = "0123456789abcdef0123456789abcdef01234567"
seeded = settings(derandomize=True, deadline=None, max_examples=60)
shas = st.text("0123456789abcdef", min_size=7, max_size=40)


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        (f'Revert "A"\n\nThis reverts commit {SHA}.', [SHA]),
        ("Undo both\n\nThis reverts commit aaaaaaa.\nThis reverts commit bbbbbbb.", ["aaaaaaa", "bbbbbbb"]),
        ("Undo both\r\n\r\nThis reverts commit aaaaaaa.\r\nThis reverts commit bbbbbbb\r\n", ["aaaaaaa", "bbbbbbb"]),
        (f"Undo\n\nThis reverts commit {SHA}, reversing\nchanges made to bbbbbbb.", [SHA]),
        ("  * This reverts commit ABCDEF1.\nThis reverts commit abcdef1.", ["abcdef1"]),
        ("This reverts commit abc123.", None),
        ("This reverts commit abcdef1xyz.", None),
        (f"This reverts commit {SHA}0.", None),
        ("This reverts commit <sha>.", None),
        (f'Git writes "This reverts commit {SHA}." for you.', None),
        (f"> This reverts commit {SHA}.", None),
        ("", None),
        (None, None),
    ],
)
def test_trailers(message, expected):
    assert parse_revert_trailer(message) == expected


@pytest.mark.parametrize("other", [SHA[:6], "", None, "f" + SHA[1:], SHA[:7] + "f", SHA + "z"])
def test_another_commit_or_too_few_digits_do_not_match(other):
    assert not is_revert_of(f"This reverts commit {SHA}.", other)


@seeded
@given(st.lists(shas, min_size=1, max_size=5, unique=True), st.sampled_from(["\n", "\r\n"]), st.text())
def test_every_trailer_is_read_whatever_precedes_it(named, line_end, subject):
    message = line_end.join([subject, "", *(f"This reverts commit {sha}." for sha in named)])
    assert parse_revert_trailer(message) == named


@seeded
@given(shas, st.integers(7, 40))
def test_short_matches_full_either_way_round_in_any_case(sha, length):
    assert is_revert_of(f"This reverts commit {sha.upper()}.", sha[:length])
    assert is_revert_of(f"This reverts commit {sha[:length]}.", sha.upper())


@seeded
@given(shas, st.text("abc xyz'\"", max_size=30))
def test_the_phrase_inside_prose_is_no_trailer(sha, words):
    assert parse_revert_trailer(f"It says {words}This reverts commit {sha}.") is None
