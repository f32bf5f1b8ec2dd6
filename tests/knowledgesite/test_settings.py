import os
import re
import runpy
import subprocess
import sys
import threading
import warnings

import pytest
import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from django.conf import settings as django_settings
from django.core.exceptions import ImproperlyConfigured
from django.core.handlers.wsgi import WSGIRequest
from django.test import Client
from waitress import create_server

from knowledgesite.accounts.throttle import client_address
from knowledgesite.runtime import checks
from knowledgesite.runtime.serving import waitress_options
from tests.installation import Installation

SOURCES = ("settings.py", "environment.py")
PUBLIC = "https://precedent.example.com"
OAUTH = {"GITHUB_OAUTH_CLIENT_ID": "id", "GITHUB_OAUTH_CLIENT_SECRET": "hunter2"}


@pytest.fixture
def load(monkeypatch, tmp_path):
    """Evaluates settings.py anew, with these variables set."""

    def run(**variables):
        for name, value in {"PRECEDENT_HOME": str(tmp_path), **variables}.items():
            monkeypatch.setenv(name, value)
        return runpy.run_module("knowledgesite.settings")

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # That it is imported already.
        yield run


@pytest.fixture
def production(load, settings, db):
    for name, value in load(PRECEDENT_URL=PUBLIC).items():
        if name.startswith(("SECURE_", "CSRF_", "SESSION_", "ALLOWED_", "PROXY_", "PRECEDENT_URL")):
            setattr(settings, name, value)


def manage(*arguments, **variables):
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "knowledgesite.settings", **variables}
    command = [sys.executable, django_settings.BASE_DIR / "manage.py", *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("variables", "hint"),
    [
        ({"PRECEDENT_URL": "precedent.example.com"}, "PRECEDENT_URL is not an address"),
        ({"PRECEDENT_URL": "https://example.com:99999"}, "PRECEDENT_URL is not an address"),
        ({"PRECEDENT_URL": "https://example.com/precedent"}, "cannot have a path"),
        ({"PRECEDENT_URL": "https://example.com?a=b"}, "cannot have a path"),
        ({"PRECEDENT_URL": "https://me:hunter2@example.com"}, "must name a host"),
        ({"PRECEDENT_URL": "https://*.example.com"}, "must name a host"),
        ({"GITHUB_API_URL": "http://127.0.0.1 /api"}, "GITHUB_API_URL is not an address"),
        ({"REDIS_URL": "amqp://me:hunter2@localhost"}, "redis://localhost:6379/0"),
        ({"DATABASE_URL": "mysql://me:hunter2@localhost/precedent"}, "postgres://user"),
        ({"DATABASE_URL": "postgres://me:hunter2@localhost"}, "postgres://user"),
        ({"DATABASE_URL": "postgres://me:hunter2/x@localhost/precedent"}, "percent-encoded"),
        ({"DATABASE_URL": "postgres://me:hunter2@localhost:port/precedent"}, "postgres://user"),
        ({"DATABASE_URL": "sqlite://:memory:"}, "postgres://user"),
        ({"PRECEDENT_TIME_ZONE": "Mars/Olympus"}, "Europe/Berlin"),
        ({"PRECEDENT_TIME_ZONE": "Europe"}, "Europe/Berlin"),
        ({"PRECEDENT_TIME_ZONE": "../UTC"}, "Europe/Berlin"),
        ({"PRECEDENT_LOG_LEVEL": "loud"}, "DEBUG, INFO"),
        ({"PRECEDENT_DEBUG": "maybe"}, "true or false"),
        ({"PRECEDENT_DEBUG": "true", "PRECEDENT_URL": PUBLIC}, "Unset one"),
        ({"PRECEDENT_PROXIES": "-1"}, "whole number"),
        ({"SECRET_KEY": "hunter2"}, "at least 32"),
        ({"SECRET_KEY": "ab" * 30}, "random"),
        ({"GITHUB_APP_ID": "1"}, "Set GITHUB_APP_PRIVATE_KEY too"),
        ({"GITHUB_APP_PRIVATE_KEY": "hunter2"}, "Set GITHUB_APP_ID too"),
        ({"GITHUB_APP_ID": "1", "GITHUB_APP_PRIVATE_KEY": "hunter2.pem"}, "not to its path"),
        (OAUTH, "Set GITHUB_OAUTH_ORGANISATIONS too"),
        (OAUTH | {"GITHUB_OAUTH_ORGANISATIONS": ","}, "acme,acme-labs"),
        (OAUTH | {"GITHUB_OAUTH_ORGANISATIONS": "acme/app"}, "acme,acme-labs"),
        ({"PRECEDENT_MODEL_URL": "http://127.0.0.1:9/v1"}, "Set PRECEDENT_MODEL too"),
        ({"PRECEDENT_MODEL_KEY": "hunter2"}, "Set PRECEDENT_MODEL_URL and PRECEDENT_MODEL too"),
    ],
)
def test_a_wrong_setting_is_refused_with_a_hint_and_without_its_secret(load, variables, hint):
    with pytest.raises(ImproperlyConfigured) as raised:
        load(**variables)
    assert hint in str(raised.value)
    assert "hunter2" not in str(raised.value)
    assert "\n" not in str(raised.value)


def test_start_up_stops_with_one_line():
    result = manage("serve", PRECEDENT_TIME_ZONE="Mars/Olympus")
    assert (result.returncode, result.stdout) == (1, "")
    assert result.stderr.splitlines() == [
        "Configuration error: PRECEDENT_TIME_ZONE must be a time zone, such as Europe/Berlin, not 'Mars/Olympus'."
    ]


def test_values_are_taken_as_people_write_them(load):
    pem = rsa.generate_private_key(65537, 2048).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    )
    loaded = load(
        PRECEDENT_URL="HTTPS://Precedent.Example.com:443/",
        PRECEDENT_LOG_LEVEL="info",
        DATABASE_URL="postgres://me:p%2Fss@127.0.0.1:9/precedent",
        GITHUB_APP_ID="1",
        GITHUB_APP_PRIVATE_KEY=pem.decode().replace("\n", "\\n"),
        GITHUB_OAUTH_ORGANISATIONS="acme, acme-labs",
        **OAUTH,
    )
    assert loaded["CSRF_TRUSTED_ORIGINS"] == [PUBLIC]
    assert loaded["LOGGING"]["root"]["level"] == "INFO"
    assert loaded["DATABASES"]["default"]["PASSWORD"] == "p/ss"
    assert loaded["GITHUB_APP_PRIVATE_KEY"] == pem.decode()
    assert loaded["GITHUB_OAUTH_ORGANISATIONS"] == ["acme", "acme-labs"]


def test_the_generated_key_is_private_and_kept(load, tmp_path):
    assert load()["SECRET_KEY"] == load()["SECRET_KEY"]
    assert (tmp_path / "secret-key").stat().st_mode & 0o777 == 0o600


def test_without_tls_no_forwarded_header_is_believed(load):
    loaded = load(PRECEDENT_URL="http://precedent.example.com")
    assert (loaded["PROXY_COUNT"], loaded["SECURE_SSL_REDIRECT"], loaded["SESSION_COOKIE_SECURE"]) == (0, False, False)
    assert "SECURE_PROXY_SSL_HEADER" not in loaded


def test_check_deploy_is_clean_in_the_production_shape():
    servers = {"DATABASE_URL": "postgres://me:password@127.0.0.1:9/precedent", "REDIS_URL": "redis://127.0.0.1:9/0"}
    result = manage("check", "--deploy", "--fail-level=DEBUG", PRECEDENT_URL=PUBLIC, **servers)
    assert (result.returncode, result.stderr) == (0, "")
    assert "no issues (2 silenced)" in result.stdout


def test_check_deploy_warns_of_plain_http(settings):
    assert checks.credentials_travel_encrypted() == []
    settings.MODEL_URL, settings.MODEL_KEY = "http://models.example.com/v1", "key"
    found = checks.public_address() + checks.credentials_travel_encrypted()
    assert [warning.id for warning in found] == ["precedent.W001", "precedent.W002"]


@pytest.mark.parametrize(
    "headers",
    [{"Host": "precedent.example.com", "X-Forwarded-Proto": "https"}, {"Host": "127.0.0.1:8000"}],
    ids=["a proxy that forwards its headers", "one that forwards none"],
)
def test_behind_tls_one_can_sign_in_with_secure_cookies(production, django_user_model, headers):
    django_user_model.objects.create_superuser("owner", password="a long password")
    client = Client(enforce_csrf_checks=True, headers=headers | {"Origin": PUBLIC})
    page = client.get("/accounts/sign-in/")
    form = {"username": "owner", "password": "a long password", "csrfmiddlewaretoken": page.context["csrf_token"]}
    assert page["Strict-Transport-Security"] == "max-age=31536000"
    assert client.post("/accounts/sign-in/", form).url == "/"
    assert [cookie["secure"] for cookie in client.cookies.values()] == [True, True, True]


def test_plain_http_through_the_proxy_is_redirected(production, client):
    response = client.get("/inbox/?q=1", headers={"Host": "127.0.0.1:8000", "X-Forwarded-Proto": "http"})
    assert (response.status_code, response.url) == (301, f"{PUBLIC}/inbox/?q=1")


@pytest.mark.parametrize("host", ["localhost:8000", "192.0.2.7:8000", "web:8000"])
def test_a_health_check_needs_neither_tls_nor_our_host_name(production, client, host):
    response = client.get("/healthz", headers={"Host": host, "X-Forwarded-Proto": "http"})
    assert response["Content-Type"] == "application/json"


def test_metrics_can_be_scraped_directly_but_not_over_the_proxys_plain_http(production, client, settings):
    settings.METRICS_TOKEN = "a token for metrics"
    headers = {"Host": "web:8000", "Authorization": "Bearer a token for metrics"}
    assert client.get("/metrics", headers=headers).status_code == 200
    assert client.get("/metrics", headers=headers | {"X-Forwarded-Proto": "http"}).url == f"{PUBLIC}/metrics"


def test_any_other_page_refuses_a_strange_host(production, client):
    assert client.get("/accounts/sign-in/", headers={"Host": "web:8000"}).status_code == 400


def test_the_web_server_passes_on_what_the_proxy_says(production):
    def application(environ, start_response):
        start_response("200 OK", [])
        return [client_address(WSGIRequest(environ)).encode()]

    server = create_server(application, host="127.0.0.1", port=0, **waitress_options())
    threading.Thread(target=server.run, daemon=True).start()
    try:
        address = f"http://127.0.0.1:{server.effective_port}/"
        assert requests.get(address, headers={"X-Forwarded-For": "198.51.100.1"}, timeout=30).text == "198.51.100.1"
    finally:
        server.trigger.pull_trigger(server.close)
        server.task_dispatcher.shutdown()


def test_the_manual_names_every_variable():
    sources = "".join((django_settings.BASE_DIR / "knowledgesite" / name).read_text() for name in SOURCES)
    variables = set(re.findall(r'(?:environment\.\w+|text)\(\s*"([A-Z_]+)"', sources))
    manual = (django_settings.BASE_DIR / "docs" / "configuration.md").read_text()
    assert {"PRECEDENT_HOME", "GITHUB_API_URL"} < variables
    assert {name for name in variables if f"`{name}`" not in manual} == set()


def test_numpy_keeps_to_one_thread(tmp_path):
    installation = Installation(tmp_path, OMP_NUM_THREADS="2")
    ask = (
        "import numpy, threadpoolctl\n"
        "pools = threadpoolctl.ThreadpoolController().select(internal_api='openblas').info()\n"
        "print(max((pool['num_threads'] for pool in pools), default=1))"
    )
    assert installation.run("shell", "--no-imports", "--command", ask).stdout == "1\n"
