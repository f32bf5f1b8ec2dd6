import pytest
from django.db import OperationalError


@pytest.mark.parametrize(
    ("method", "address", "host", "status", "words"),
    [
        ("GET", "/api/", "localhost", 404, "/api/v1/"),
        ("POST", "/api/v2/patterns", "localhost", 404, "/api/v1/"),
        ("DELETE", "/api/v1/patterns", "localhost", 405, "takes GET"),
        ("GET", "/api/v1/patterns?q=%00", "localhost", 400, "NUL"),
        ("GET", "/api/v1/patterns", "elsewhere.test", 400, "host"),
    ],
)
def test_a_refusal_is_json(client, db, method, address, host, status, words):
    response = client.generic(method, address, headers={"Host": host})
    assert (response.status_code, int(response["Content-Length"])) == (status, len(response.content))
    assert words in response.json()["detail"]


@pytest.mark.parametrize("debug", [False, True])
def test_a_failure_is_json_and_is_logged_but_not_shown(client, db, monkeypatch, settings, caplog, debug):
    def fail(secret):
        raise OperationalError("database is locked")

    settings.DEBUG, client.raise_request_exception = debug, False
    monkeypatch.setattr("knowledgesite.accounts.tokens.service.use", fail)
    response = client.get("/api/v1/patterns", headers={"Authorization": "Bearer any"})
    assert (response.status_code, "server's log" in response.json()["detail"]) == (500, True)
    assert "database is locked" in caplog.text


def test_a_page_keeps_its_own_error(client, db):
    assert client.get("/apiary/")["Content-Type"].startswith("text/html")
