from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError

from feedback.actors import COMMAND_LINE, audit
from knowledgesite.accounts.links import create_link
from knowledgesite.accounts.models import User, find_user
from knowledgesite.management import base
from knowledgesite.runtime.serving import public_address


class Command(base.Command):
    help = "Prints a one-time sign-in link, for someone who is locked out."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user", metavar="USER")

    def handle(self, *args: Any, **options: Any) -> None:
        user = find_user(options["user"])
        if user is None or not user.is_active:
            names = ", ".join(User.objects.filter(is_active=True).values_list("username", flat=True)[:20])
            hint = f"There are: {names}." if names else "`serve` prints a link that creates the first one."
            raise CommandError(f"There is no active user called {options['user']!r}. {hint}")
        audit(COMMAND_LINE, "created a sign-in link", user.username)
        self.stdout.write(public_address() + create_link(user))
