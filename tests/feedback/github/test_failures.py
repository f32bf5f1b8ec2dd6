from datetime import UTC, datetime, timedelta

import pytest

from feedback.github import (
    AccessToken,
    BadCredentials,
    Client,
    Forbidden,
    GitHubError,
    NotFound,
    RateLimited,
    Refused,
    Renamed,
    Unavailable,
    transport,
)

CALLS = {
    "REST read": lambda api: list(api.issues.recent()),
    "REST write": lambda api: api.issues.create("Title", "Body"),
    "GraphQL read": lambda api: api.overview(),
    "GraphQL write": lambda api: api.discussions.comment("D_1", "Body"),
}
every_call = pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)


@every_call
@pytest.mark.parametrize(
    ("fault", "arguments", "expected"),
    [
        ("status", [401], BadCredentials),
        ("status", [403], Forbidden),
        ("status", [404], NotFound),
        ("status", [307], Renamed),
        ("status", [422], Refused),
        ("status", [408], Unavailable),
        ("status", [502], Unavailable),
        ("status", [200], Unavailable),
        ("drop", [], Unavailable),
        ("empty", [], Unavailable),
        ("truncate", [], Unavailable),
        ("rate_limit", [403], RateLimited),
        ("rate_limit", [429], RateLimited),
        ("rate_limit", [200], RateLimited),
        ("secondary_rate_limit", [403], RateLimited),
    ],
)
def test_each_failure_has_its_error_and_is_sent_once(github, api, call, fault, arguments, expected):
    getattr(github.faults, fault)(*arguments)
    with pytest.raises(GitHubError) as raised:
        call(api)
    assert type(raised.value) is expected
    assert len(github.requests) == 1


def test_a_timeout_and_a_closed_port_are_unavailable(github, client_as):
    github.faults.timeout()
    with pytest.raises(Unavailable, match="did not answer within 1 s"):
        client_as(timeout=1).overview()
    github.stop()
    with pytest.raises(Unavailable, match=r"connection to 127\.0\.0\.1 failed"):
        client_as().overview()


def test_partial_data_is_never_returned(github, origin, api):
    for _ in range(4):
        origin.add_discussion()
    github.faults.partial()
    with pytest.raises(Unavailable, match="Resource limits"):
        list(api.discussions.recent())


@pytest.mark.parametrize(
    ("fault", "options", "seconds"),
    [
        ("rate_limit", {"status": 200, "seconds": 900, "error_type": "RATE_LIMIT"}, 900),
        ("rate_limit", {"status": 429, "seconds": 900}, 900),
        ("rate_limit", {"seconds": -500}, 1),
        ("rate_limit", {"seconds": 10**11}, 7200),
        ("secondary_rate_limit", {"seconds": 300}, 300),
        ("secondary_rate_limit", {"seconds": None}, 60),
    ],
)
def test_a_rate_limit_says_when_to_come_back(github, api, fault, options, seconds):
    getattr(github.faults, fault)(**options)
    before = datetime.now(UTC)
    with pytest.raises(RateLimited) as raised:
        api.overview()
    assert before - timedelta(seconds=1) <= raised.value.retry_at - timedelta(seconds=seconds) <= datetime.now(UTC)


def test_a_write_to_a_renamed_repository_is_not_a_success(origin, api):
    origin.rename("acme/renamed")
    with pytest.raises(Renamed):
        api.issues.create("Title", "Body")
    assert origin.issues == []


def test_a_write_that_was_stored_before_the_failure_is_not_repeated(github, origin, api):
    github.faults.stored_then(502)
    with pytest.raises(Unavailable):
        api.issues.create("Title", "Body")
    assert len(origin.issues) == 1


def test_a_missing_permission_is_named(github, client_as):
    github.add_user("maintainer", token="limited", lacks=["issues:write"])
    with pytest.raises(Forbidden, match="write access to Issues"):
        client_as("limited").issues.create("Title", "Body")


def test_single_sign_on_is_explained(github, api):
    github.faults.status(403, headers={"x-github-sso": "required"})
    with pytest.raises(Forbidden, match="Configure SSO"):
        api.overview()


def test_no_message_holds_the_token(github, client_as):
    secret = "a-token-that-must-stay-hidden"
    github.faults.status(400, message=f"Cannot use {secret}\0")
    with pytest.raises(Refused, match=r"Cannot use \[token\]”") as raised:
        client_as(secret).overview()
    assert secret not in f"{raised.value} {AccessToken(secret)!r}"


@pytest.mark.parametrize("secret", ["", "two words", "line\nbreak", "curly’quote"])
def test_a_token_must_fit_in_a_header(secret):
    with pytest.raises(BadCredentials, match="not a GitHub token"):
        AccessToken(secret)


def test_only_real_writes_are_spaced(monkeypatch, client_as):
    waits = []
    monkeypatch.setattr(transport.time, "sleep", waits.append)
    api = client_as(seconds_between_writes=1000)
    api.issues.create("First", "")
    waits.clear()
    api.overview()
    api.issues.states([1])
    assert waits == []
    api.issues.create("Second", "")
    assert waits == [pytest.approx(1000, abs=100)]


def test_enterprise_server_is_reached_over_both_apis(github, origin):
    api = Client(AccessToken("standin"), github.enterprise_url, "acme/app", seconds_between_writes=0)
    assert api.overview().full_name == "acme/app"
    assert api.issues.create("Title", "Body").number == 1
