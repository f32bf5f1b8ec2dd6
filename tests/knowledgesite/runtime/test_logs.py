import logging
import os
import subprocess
import sys
from io import StringIO

import pytest

from knowledgesite.celery import app
from knowledgesite.runtime.logs import SECRET_SETTINGS, Formatter, log_context

logger = logging.getLogger(__name__)
SECRET = "plain words/that no shape gives away"


@pytest.fixture
def log():
    handler = logging.StreamHandler(StringIO())
    handler.setFormatter(Formatter())
    logger.addHandler(handler)
    yield handler.stream.getvalue
    logger.removeHandler(handler)


def test_a_line_names_its_repository_and_task(log):
    @app.task(name="precedent.example")
    def example():
        with log_context(repository="acme/app"):
            logger.error("inside")

    example.apply()
    logger.error("outside")
    inside, outside = log().splitlines()
    assert inside.endswith(f"ERROR {__name__} repository=acme/app task=precedent.example: inside")
    assert outside.endswith(f"ERROR {__name__}: outside")


def test_an_error_that_escapes_still_names_its_repository(log):
    with pytest.raises(KeyError) as raised, log_context(repository="acme/app"):
        raise KeyError
    logger.error("failed", exc_info=raised.value)
    assert "While working on acme/app." in log()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, SECRET) for name in SECRET_SETTINGS),
        ("SECRET_KEY_FALLBACKS", [SECRET]),
        ("GITHUB_APP_PRIVATE_KEY", f"-----BEGIN-----\n{SECRET}\n-----END-----"),
        ("REDIS_URL", "redis://:plain%20words%2Fthat%20no%20shape%20gives%20away@127.0.0.1:9/0"),
    ],
)
def test_a_configured_secret_is_masked_in_messages_and_tracebacks(log, settings, name, value):
    setattr(settings, name, value)
    error = RuntimeError("wrapped")
    error.__cause__ = ValueError(f"cannot use {SECRET}")
    logger.error("sent %s", SECRET, exc_info=error)
    assert "sent [masked]" in log()
    assert "ValueError: cannot use [masked]" in log()


def test_every_secret_looking_setting_is_masked(settings):
    suffixes = ("_SECRET", "_TOKEN", "_KEY", "_PASSWORD")
    names = {name for name in vars(sys.modules["knowledgesite.settings"]) if name.endswith(suffixes)}
    assert names == {*SECRET_SETTINGS, "GITHUB_APP_PRIVATE_KEY"}


@pytest.mark.parametrize(
    "template",
    [
        "Internal Server Error: /accounts/link/{}/",
        "GET /accounts/invitation/{}/ HTTP/1.1",
        "GET /accounts/github/callback/?code={0}&state={0}",
        "a stray precedent_{}",
        "GitHub refused ghp_{}",
        "postgres://me:{}@host/precedent",
        "Authorization: Bearer {}",
    ],
)
def test_other_credentials_are_masked_by_their_shape(log, template):
    logger.error(template.format("a1b2" * 12))
    assert "[masked]" in log()
    assert "a1b2" not in log()


def test_quoted_text_cannot_forge_a_line_or_steer_the_terminal(log):
    logger.error("title: %s", "x\r\n2026-01-01 ERROR forged\x1b[2J")
    assert log().splitlines()[1:] == ["  2026-01-01 ERROR forged [2J"]


def test_a_crash_is_masked_too_and_celery_leaves_the_log_alone():
    script = """
import django, logging, os, threading
from knowledgesite.celery import app
django.setup()
app.log.setup(loglevel="ERROR")
logging.getLogger("celery.task").info("still at INFO")
def fail(): raise ValueError(os.environ["GITHUB_TOKEN"])
thread = threading.Thread(target=fail); thread.start(); thread.join()
fail()
"""
    variables = {"DJANGO_SETTINGS_MODULE": "knowledgesite.settings", "PRECEDENT_LOG_LEVEL": "INFO"}
    environment = os.environ | variables | {"GITHUB_TOKEN": SECRET}
    result = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert "INFO celery.task: still at INFO" in result.stderr
    assert result.stderr.count("ValueError: [masked]") == 2
