"""The real settings, in a scratch folder and cut off from anything that the developer's shell points at."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="precedent-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)

for _name in list(os.environ):
    is_ours = _name.startswith(("PRECEDENT_", "GITHUB_APP_", "GITHUB_OAUTH_", "GITHUB_WEBHOOK_"))
    if _name != "PRECEDENT_CORPUS" and (is_ours or _name in ("GITHUB_TOKEN", "REDIS_URL", "DATABASE_URL")):
        del os.environ[_name]
os.environ["PRECEDENT_HOME"] = _home
os.environ["GITHUB_API_URL"] = "http://127.0.0.1:9"
if os.environ.get("TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = os.environ["TEST_DATABASE_URL"]

from knowledgesite.settings import *  # noqa: E402, F403
from knowledgesite.settings import DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that threads lock each other out as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
DATABASES["default"]["CONN_MAX_AGE"] = 0

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
CELERY_BROKER_URL, CELERY_BROKER_TRANSPORT = "memory://", "memory"
GITHUB_SECONDS_BETWEEN_WRITES = 0
GITHUB_TIMEOUT_SECONDS = 10
OUTBOX_SETTLE_SECONDS = 0
