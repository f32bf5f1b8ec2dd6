import pytest

from feedback.drafting import imperative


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
    `Decimal` would be safer than `float` =>> Use `Decimal` instead of `float`.
    Why `float` instead of `Decimal`? =>> Use `Decimal` instead of `float`.
    `utcnow` -> `now` =>> Use `now` instead of `utcnow`.
    use load_config() and settings.DEBUG =>> Use `load_config()` and `settings.DEBUG`.
    Prefer `maybe. this? here` in names =>> Prefer `maybe. this? here` in names.
""")
def test_requests_lose_their_hedges_and_question_form(comment, wording):
    assert imperative(comment) == wording


@table("""
    Error messages should be translated. =>> Translate error messages.
    Shouldn't constants be uppercase? =>> Make constants uppercase.
    Fixtures should live in `conftest.py` =>> Put fixtures in `conftest.py`.
    Handlers must return a response =>> Make handlers return a response.
    this should be `Decimal` =>> Use `Decimal`.
    Missing docstring =>> Include a docstring.
    `utcnow` is deprecated in favour of `now` =>> Use `now` instead of `utcnow`.
    This cast is redundant. =>> Remove redundant casts.
    Please lock this table =>> Lock tables.
    Sets are faster than lists =>> Use sets instead of lists.
    This is a good candidate for a dataclass =>> Use a dataclass.
    Payments should go through the gateway =>> Send payments through the gateway.
    Please escape this value =>> Escape values.
    Remove this function =>> Remove the function.
    This loop is slow. Could you simplify it? =>> Simplify the loop.
    Can we make this `private`? =>> Make the code `private`.
    typo =>> Check the spelling of names, comments and documentation.
""")
def test_statements_about_the_code_become_orders(comment, wording):
    assert imperative(comment) == wording


@table("""
    Please don't log passwords =>> Do not log passwords.
    we never log passwords =>> Do not log passwords.
    I don't think we should log passwords. =>> Do not log passwords.
    I don't think passwords should be logged =>> Do not log passwords.
    Passwords shouldn’t be logged. =>> Do not log passwords.
    I'd rather not log passwords =>> Do not log passwords.
    I'd suggest not logging passwords =>> Do not log passwords.
    It would be better not to log passwords =>> Do not log passwords.
    No need to log passwords here =>> Do not log passwords.
    Don't print, log or store passwords =>> Do not print, log or store passwords.
    Don't forget to log failures =>> Log failures.
    Why don't we log failures? =>> Log failures.
    `utcnow` is deprecated =>> Do not use `utcnow`.
    Logging passwords is dangerous =>> Avoid logging passwords.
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
    assert not imperative(comment).startswith(("Log", "Make", "Currently", "Really"))


@pytest.mark.parametrize(
    "comment", ["", "  ", "?", "👍", "Why?", "9f8e7d6c5b4a", "Looks good, thanks!", "https://example.test/a"]
)
def test_a_comment_that_asks_for_nothing_has_no_wording(comment):
    assert imperative(comment) == ""


def test_another_language_is_left_in_its_own_words():
    assert imperative("bitte keine Passwörter protokollieren") == "Bitte keine Passwörter protokollieren."


def test_a_credential_never_reaches_a_wording():
    assert "ghp_" not in imperative("Please remove `ghp_" + "a1B2" * 9 + "` from the settings")
