import pytest

from feedback.text.chatter import drop_chatter, drop_courtesies


@pytest.mark.parametrize(
    "text",
    [
        "LGTM",
        "Done.",
        "+1",
        "🎉",
        "Looks good to me, thanks!",
        "Great tests, good coverage!",
        "Addressed your comment, thanks",
        "Thanks for fixing the typo.",
        "This is much cleaner now.",
        "Fixed in 0a1b2c3.",
    ],
)
def test_a_courtesy_is_dropped_everywhere(text):
    assert drop_courtesies(text) == ""
    assert drop_chatter(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "ACK 0a1b2c3, on two laptops.",
        "Could you rebase?",
        "CI is still failing.",
        "Merging now.",
        "@maintainer could you take a look?",
        "cc @maintainer",
        "/retest",
        "Tested locally, works as expected.",
        "Left a few comments.",
        "A couple of small nits.",
    ],
)
def test_logistics_are_dropped(text):
    assert drop_chatter(text) == ""


@pytest.mark.parametrize(
    ("text", "request_"),
    [
        ("LGTM, but please add a test.", "please add a test."),
        ("Looks good but the lock stays held.", "the lock stays held."),
        ("Thanks! Needs a rebase. Rename `a. Thanks` too.", "Rename `a. Thanks` too."),
        ("ACK 0a1b2c3\nThe flag is undocumented.\n/approve", "The flag is undocumented."),
        ("@contributor Use a set here.", "Use a set here."),
    ],
)
def test_a_request_beside_chatter_is_kept(text, request_):
    assert drop_chatter(text) == request_


@pytest.mark.parametrize(
    "text",
    [
        "Please rebase instead of merging main.",
        "Add a check so that CI fails on warnings.",
        "Merging these two functions would be simpler.",
        "Closing the file twice crashes.",
        "This does not look right.",
        "Fixed size buffers overflow here.",
        "Nice to have a test for this.",
        "Perfect forwarding is lost here.",
        "/tmp is not private.",
    ],
)
def test_a_request_that_sounds_like_chatter_is_kept(text):
    assert drop_chatter(text) == text
