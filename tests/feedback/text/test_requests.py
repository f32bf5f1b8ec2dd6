import pytest

from feedback.text.requests import requests_in


def imperative(comment):
    return next((request.text for request in requests_in(comment)), "")


def table(text):
    rows = [tuple(cell.strip() for cell in line.split("=>>")) for line in text.strip().splitlines()]
    return pytest.mark.parametrize(("comment", "wording"), rows)


@table("""
    nit: please use `Decimal` for prices here =>> Use `Decimal` for prices.
    **suggestion (non-blocking):** sort the keys :) =>> Sort the keys.
    @maintainer I think we should probably validate the currency too =>> Validate the currency.
    Could you add a timeout to every request? =>> Add a timeout to every request.
    Shouldn't we close the cursor? =>> Close the cursor.
    In commit 1a2b3c4d "cart: add totals", please sort once =>> Sort once.
    Why not use a set? =>> Use a set.
    Would it make sense to cache exchange rates? =>> Cache exchange rates.
    Let's debounce search input. =>> Debounce search input.
    What about moving prices to a table and dropping the constants? =>> Move prices to a table and drop the constants.
    Thanks! It would be cleaner to return a tuple, wdyt? =>> Return a tuple.
    When a job fails, we should log its id. =>> When a job fails, log its id.
    Please debounce the search input handler =>> Debounce the search input handler.
    nit: `Decimal` instead of `float` =>> Use `Decimal` instead of `float`.
    this should be `Decimal` =>> Use `Decimal`.
    use load_config() and settings.DEBUG =>> Use `load_config()` and `settings.DEBUG`.
    Prefer `maybe. this? here` in names =>> Prefer `maybe. this? here` in names.
""")
def test_requests_lose_their_hedges_and_question_form(comment, wording):
    assert imperative(comment) == wording


@table("""
    Error messages should be translated. =>> Error messages should be translated.
    I think fixtures should live in `conftest.py` =>> Fixtures should live in `conftest.py`.
    Passwords shouldn’t be logged here. =>> Passwords shouldn't be logged.
    Please escape this value =>> Escape this value.
""")
def test_a_request_keeps_the_reviewers_words(comment, wording):
    assert imperative(comment) == wording


@table("""
    Please don't log passwords =>> Do not log passwords.
    we never log passwords =>> Do not log passwords.
    I don't think we should log passwords. =>> Do not log passwords.
    I'd rather not log passwords =>> Do not log passwords.
    It would be better not to log passwords =>> Do not log passwords.
    No need to log passwords here =>> Do not log passwords.
    Don't print, log or store passwords =>> Do not print, log or store passwords.
    Don't forget to log failures =>> Log failures.
    Why don't we log failures? =>> Log failures.
    Use mocks, but not in integration tests =>> Use mocks, but not in integration tests.
    Avoid mocks (unless the service is remote) =>> Avoid mocks (unless the service is remote).
""")
def test_polarity_and_exceptions_survive(comment, wording):
    assert imperative(comment) == wording


@pytest.mark.parametrize(
    "comment",
    [
        "I'm not sure we should log passwords",
        "Should we really log passwords?",
        "Can we not log passwords?",
        "I don't think passwords should be logged",
        "Nothing should log passwords",
        "No handler should log passwords",
        "We could log passwords, but I wouldn't.",
        "We could log passwords, but that is a bad idea.",
        "I don't think it would be good to log passwords",
        "Why do we log passwords?",
        "This could log passwords",
        "We log passwords here!",
        "We currently log passwords",
        "Bad idea: log passwords",
        "Do you log passwords?",
        "Should the handler log passwords?",
    ],
)
def test_a_doubt_or_complaint_is_never_turned_into_its_opposite(comment):
    assert imperative(comment) == ""


@pytest.mark.parametrize(
    "comment", ["", "  ", "?", "👍", "Why?", "9f8e7d6c5b4a", "Looks good, thanks!", "https://example.test/a"]
)
def test_a_comment_that_asks_for_nothing_has_no_wording(comment):
    assert imperative(comment) == ""


def test_a_credential_never_reaches_a_wording():
    assert "ghp_" not in imperative("Please remove `ghp_" + "a1B2" * 9 + "` from the settings")
