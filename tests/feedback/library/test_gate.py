import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback.library.gate import admit
from feedback.library.statements import LONGEST_TITLE

LASTING = "Handlers must never open their own database connection."


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (LASTING, LASTING[:-1]),
        ("Never store passwords in plaintext.", "Never store passwords in plaintext"),
        ("I think migrations must be reversible on every backend.", "Migrations must be reversible on every backend"),
        ("Why is this here? Jobs should only read orders from replicas.", "Jobs should only read orders from replicas"),
        ("This is wrong: cache keys must include the tenant id.", "Cache keys must include the tenant id"),
        ("A .env file must never be committed (see above).", "A `.env` file must never be committed"),
        ("macOS paths must be compared without case.", "macOS paths must be compared without case"),
    ],
)
def test_what_stands_without_its_diff_gives_the_title(text, title):
    assert admit(text).title == title


@pytest.mark.parametrize("is_weighty", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "Same here.",
        "This should be moved up a bit.",
        "It must always be the other way round.",
        "Should handlers never open their own connection?",
        "We could always move the loop into a helper function.",
        "Otherwise readers must scroll past the whole table.",
        "I never understood why tests need a database.",
        "The second argument must match the line above.",
    ],
)
def test_a_passing_remark_needs_its_diff_even_when_it_blocks(text, is_weighty):
    assert admit(text, is_weighty=is_weighty).refusal == "needs_diff"


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("Verify webhook signatures before parsing a payload.", "Verify webhook signatures before parsing a payload"),
        (
            "This breaks login for accounts created through single sign-on providers.",
            "The change breaks login for accounts created through single sign-on providers",
        ),
    ],
)
def test_less_is_asked_of_a_finding_that_blocked(text, title):
    assert admit(text).refusal == "needs_diff"
    assert admit(text, is_weighty=True).title == title


@pytest.mark.parametrize(
    ("text", "severity", "refusal"),
    [
        (LASTING, "nit", "nit"),
        (f"{LASTING} Out of scope, though.", "", "out_of_scope"),
        (f"{LASTING} Fine to fix in a follow-up.", "", "out_of_scope"),
    ],
)
def test_only_blocking_and_in_scope_findings_are_scored(text, severity, refusal):
    assert admit(text, severity).refusal == refusal
    assert admit(text, severity, is_weighty=True).refusal is None


PIECES = st.sampled_from([*LASTING.split(), "`", "`x`", "(", ")", ":", "- ", ", so", "this", "ǂ9", "\n", "?", ".a"])


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(PIECES | st.text(max_size=3), max_size=25).map(" ".join), st.booleans())
def test_any_text_gets_a_refusal_or_a_short_title(text, is_weighty):
    admission = admit(text, is_weighty=is_weighty)
    assert bool(admission.title) != bool(admission.refusal)
    assert len(admission.title) <= LONGEST_TITLE + len("change")
    assert "\n" not in admission.title
