import signal
import sys
from argparse import ArgumentParser
from contextlib import ExitStack
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError
from django.utils import timezone
from filelock import Timeout
from waitress.server import create_server

from feedback.models import Heartbeat, Schedule
from knowledgesite.accounts.links import create_link, needs_administrator
from knowledgesite.management import base
from knowledgesite.runtime import serving
from knowledgesite.runtime.background import migrate_in_a_child, server_lock, supervised
from knowledgesite.runtime.database import prepare_database

THREADS = 8


class Command(base.Command):
    help = "Serves the dashboard, and runs Celery's workers and beat beside it."
    requires_system_checks = "__all__"  # type: ignore[assignment]
    uses_database = False  # Not before it is certain that no older version is serving from it.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=serving.DEFAULT_PORT)
        parser.add_argument("--web-only", action="store_true", help="when workers and beat run elsewhere, on Redis")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["web_only"] and not settings.REDIS_URL:
            raise CommandError("--web-only needs REDIS_URL, through which the workers are reached.")
        for stop in (signal.SIGTERM, signal.SIGINT):
            signal.signal(stop, lambda *_: sys.exit(0))
        with ExitStack() as stack:
            if not options["web_only"]:
                _take_server_lock(stack)
            migrate_in_a_child()
            prepare_database()
            server = _listen(options["host"], options["port"])
            address = serving.announce(options["host"], options["port"] or server.effective_port)
            if options["host"] in serving.EVERY_INTERFACE and not settings.PRECEDENT_URL:
                self.warn("Set PRECEDENT_URL to the address that colleagues use; other host names are refused.")
            if not options["web_only"]:
                Schedule.objects.update(due_at=timezone.now())  # An upgrade may have left something to derive anew.
                Heartbeat.objects.all().delete()  # The last run's would show as a stall until the workers are up.
                stack.enter_context(supervised())
            self.stdout.write(f"Precedent is at {address}/ and keeps its data in {settings.PRECEDENT_HOME}")
            if needs_administrator():
                self.stdout.write(
                    f"\nOpen this one-time link to create the administrator:\n{address}{create_link()}\n\n"
                )
            self.stdout.flush()
            server.run()


def _take_server_lock(stack: ExitStack) -> None:
    try:
        stack.enter_context(server_lock())
    except Timeout:
        raise CommandError(
            f"Precedent is already running on {settings.PRECEDENT_HOME}, at {serving.last_address()}/. "
            "Stop that one first, or set PRECEDENT_HOME to another folder."
        ) from None


def _listen(host: str, port: int) -> Any:
    from knowledgesite.wsgi import application

    if not 0 <= port < 65536:
        raise CommandError(f"{port} is not a port. Choose one from 1 to 65535.")
    try:
        return create_server(application, host=host, port=port, threads=THREADS, **serving.waitress_options())
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "that host is not known"
        raise CommandError(f"Cannot listen on {host}:{port}: {cause}. Choose another with --host or --port.") from error
