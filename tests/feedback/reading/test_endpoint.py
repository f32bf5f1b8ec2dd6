import subprocess
import sys

import pytest
from django.conf import settings

from feedback.reading import endpoint
from feedback.reading.endpoint import CallFailed, Endpoint, Reply, complete
from tests.model_standin import HANG_UP, STALL, ModelStandin, Status


def test_a_reply_comes_with_the_tokens_that_the_server_counted(model):
    model.script("Hello")
    assert complete(Endpoint(model.url, "small"), "Hi") == Reply("Hello", 100)


@pytest.mark.parametrize(
    ("fault", "problem", "is_lasting"),
    [
        (HANG_UP, "could not be reached", True),
        (STALL, "in time", False),
        (Status(400), "400", False),
        (Status(401, '{"error": {"message": "bad key hunter2"}}'), "Check its key", True),
        (Status(404), "/v1", True),
        (Status(429), "rate limit", True),
        (Status(500), "500", True),
        (Status(200, "<html>", {"Content-Type": "text/html"}), "chat completion", True),
        (Status(200, "{"), "chat completion", True),
        (Status(200, '{"choices": []}'), "chat completion", True),
    ],
)
def test_a_failed_call_is_made_once_and_names_its_cause(model, monkeypatch, fault, problem, is_lasting):
    monkeypatch.setattr(endpoint, "ANSWER_SECONDS", 0.3 if fault is STALL else 60)
    model.script(fault)
    with pytest.raises(CallFailed, match=problem) as failure:
        complete(Endpoint(model.url, "small", "hunter2"), "Hi")
    assert failure.value.is_lasting == is_lasting
    assert "hunter2" not in str(failure.value)
    assert len(model.requests) == 1


def test_a_redirect_is_not_followed(model):
    with ModelStandin() as other:
        model.script(Status(307, headers={"Location": f"{other.url}/chat/completions"}))
        with pytest.raises(CallFailed, match="307"):
            complete(Endpoint(model.url, "small"), "Hi")
        assert other.requests == []


@pytest.mark.parametrize(("key", "sent"), [("", "Bearer none"), ("ours", "Bearer ours")])
def test_nothing_is_taken_from_the_environment(model, monkeypatch, key, sent):
    with ModelStandin() as other:
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "ambient")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: ambient\nX-Team: ambient")
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        complete(Endpoint(model.url, "small", key), "Hi")
        with pytest.raises(CallFailed):
            complete(Endpoint("", "small"), "Hi")
        assert other.requests == []
    assert model.requests[0].headers["authorization"] == sent
    assert "ambient" not in repr(model.requests)


@pytest.mark.parametrize(
    ("url", "name", "key", "problem"),
    [
        ("{host}", "small", "", "URL"),
        ("http://[", "small", "", "URL"),
        ("http://user:pass@{host}", "small", "", "password"),
        ("http://{host}", " ", "", "No model"),
        ("http://{host}", "small", "key\n", "line break"),
    ],
)
def test_bad_settings_are_named_and_nothing_is_sent(model, url, name, key, problem):
    with pytest.raises(CallFailed, match=problem):
        complete(Endpoint(url.format(host=model.url.removeprefix("http://")), name, key), "Hi")
    assert model.requests == []


def test_importing_does_not_load_the_client():
    check = "import sys, feedback.reading.endpoint; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=settings.BASE_DIR, check=False).returncode == 0
