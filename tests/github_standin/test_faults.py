from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from github import GithubException, RateLimitExceededException
from requests import RequestException

ISSUES = 'query Issues { repository(owner: "acme", name: "app") { issues(first: 9) { nodes { number } } } }'


@pytest.mark.parametrize(
    ("fault", "error", "stored"),
    [
        (("status", 503), GithubException, 0),
        (("rate_limit", 403), RateLimitExceededException, 0),
        (("rate_limit", 429), GithubException, 0),
        (("secondary_rate_limit",), RateLimitExceededException, 0),
        (("drop",), RequestException, 0),
        (("timeout", 0.01), RequestException, 0),
        (("truncate",), RequestException, 1),
        (("stored_then", 502), GithubException, 1),
        (("stored_then_drop",), RequestException, 1),
    ],
)
def test_a_fault_strikes_the_chosen_write(github, repository, remote, fault, error, stored):
    getattr(github.faults, fault[0])(*fault[1:], method="POST", path="/issues", skip=1)
    remote.create_issue("Before")
    with pytest.raises(error):
        remote.create_issue("Struck")
    remote.create_issue("After")
    assert len(repository.issues) == 2 + stored


def test_a_hanging_write_is_stored_and_blocks_no_one_else(github, remote, connect):
    fault = github.faults.stored_then_hang(method="POST")
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(remote.create_issue, "Title")
        assert fault.reached.wait(30)
        assert connect().get_repo("acme/app").get_issue(1).title == "Title"
        assert not sending.done()
        fault.release()
        assert sending.result().number == 1


def test_a_list_lags(github, remote):
    github.faults.lag(times=2)
    assert list(remote.get_issues()) == []
    remote.create_issue("Title")
    assert [len(list(remote.get_issues())) for _ in range(3)] == [0, 0, 1]


def test_graphql_faults(github, repository, ask, connect):
    repository.add_issue()
    repository.add_issue()
    github.faults.rate_limit(200, error_type="RATE_LIMIT", operation="Issues")
    github.faults.partial(operation="Issues")
    github.faults.empty(operation="Issues")
    assert "errors" not in ask("{ viewer { login } }")
    assert ask(ISSUES)["errors"][0]["type"] == "RATE_LIMIT"
    half = ask(ISSUES)
    assert half["data"]["repository"]["issues"]["nodes"] == [{"number": 1}, None]
    assert half["errors"][0]["path"] == ["repository", "issues", "nodes", 1]
    with pytest.raises(TypeError):
        connect().requester.graphql_query(ISSUES, {})


def test_random_faults_repeat_with_their_seed(github, remote):
    def run(seed):
        github.faults.clear()
        github.requests.clear()
        github.faults.at_random(seed, rate=0.5, seconds=0)
        for _ in range(20):
            with suppress(GithubException, RequestException):
                remote.requester.requestJsonAndCheck("GET", "/user")
        return [request.fault for request in github.requests]

    assert run(1) == run(1) != run(2)
