"""The real settings, with every wait cut from minutes to seconds."""

import os

from knowledgesite.settings import *  # noqa: F403
from knowledgesite.settings import CELERY_BEAT_SCHEDULE, INSTALLED_APPS

INSTALLED_APPS += ["tests.drills.apps.Hurried"]
CELERY_BEAT_SCHEDULE["tick"]["schedule"] = 0.5
GITHUB_TIMEOUT_SECONDS = float(os.environ.get("DRILL_TIMEOUT_SECONDS", 3))
GITHUB_SECONDS_BETWEEN_WRITES = 0
OUTBOX_SETTLE_SECONDS = 2
