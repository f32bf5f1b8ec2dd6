"""The entry point of both `manage.py` and the installed `precedent` command."""

import io
import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "knowledgesite.settings")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Comments hold characters that a locale may lack.
    try:
        from django.conf import settings

        settings.INSTALLED_APPS  # noqa: B018 - Django itself hides a settings error behind "Unknown command".
        execute_from_command_line()
    except ImproperlyConfigured as error:
        sys.exit(f"Configuration error: {error}")
