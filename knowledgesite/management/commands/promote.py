from argparse import ArgumentParser
from dataclasses import replace
from typing import Any

from django.core.management.base import CommandError

from feedback.actors import COMMAND_LINE, Actor
from feedback.collect.connect import client_for, record_overview
from feedback.detect.successors import successor_of
from feedback.models import FormerPattern, Pattern, Role
from knowledgesite.accounts.models import find_user
from knowledgesite.management import base
from promotions.decisions import service
from promotions.decisions.obstacles import obstacle
from promotions.models import CHANGES, Promotion, Via, Write
from promotions.outbox.delivery import send_due
from promotions.proposals.choice import Choice
from promotions.proposals.service import Proposer, full_body
from promotions.rulefiles.service import refresh_files, request_file
from promotions.rulefiles.targets import TARGETS
from promotions.transitions import DecisionError

ROUTES = (Via.ISSUE.value, "discussion", Via.PULL_REQUEST.value)


class Command(base.Command):
    help = "Approves a pattern, or puts it up for discussion, and tries to send the result to GitHub."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("id", metavar="ID", help="as `patterns` lists it")
        parser.add_argument("--target", required=True, metavar="KEY", help=", ".join(TARGETS))
        parser.add_argument("--path", default="", help="the Markdown file, for the target `custom`")
        parser.add_argument(
            "--rule", metavar="TEXT", help="in place of the drafted wording; needed where there is none"
        )
        parser.add_argument("--scope", metavar="GLOB", action="append", help="paths that the rule applies to")
        parser.add_argument("--assignee", metavar="LOGIN", default="", help="for the action issue")
        parser.add_argument("--via", default=Via.ISSUE.value, metavar="|".join(ROUTES))
        parser.add_argument("--category", metavar="NAME", default="", help="an existing one, for the discussion")
        parser.add_argument("--as", dest="user", metavar="USER", help="the user to record the decision for")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["via"] not in ROUTES:
            raise CommandError(f"--via takes {', '.join(ROUTES)}, not {options['via']!r}.")
        if options["target"] not in TARGETS:
            raise CommandError(f"There is no target {options['target']!r}. Choose from: {', '.join(TARGETS)}.")
        if options["path"] and options["target"] != "custom":
            raise CommandError("--path goes with --target custom only.")
        if options["category"] and options["via"] != "discussion":
            raise CommandError("--category goes with --via discussion only.")
        pattern = _pattern(options["id"])
        actor, repository = _actor(options["user"], pattern), pattern.repository
        if obstacle(repository, options["via"], options["category"]):
            # It may have been put right since the last sync.
            with client_for(repository) as client:
                record_overview(repository.connection, client.overview())
        if request_file(repository, options["path"]):
            with client_for(repository) as client:
                refresh_files(repository, client, repository.connection.head_sha)
        try:
            if options["via"] == "discussion":
                promotion = service.discuss(pattern, _choice(pattern, options), actor, category=options["category"])
            else:
                promotion = service.approve(pattern, _choice(pattern, options), actor, options["via"])
        except DecisionError as error:
            raise CommandError(base.printable(str(error))) from error
        send_due(repository)
        self._report(promotion, (Write.Kind.DISCUSSION,) if options["via"] == "discussion" else CHANGES)

    def _report(self, promotion: Promotion, kinds: tuple[str, ...]) -> None:
        write = promotion.writes.filter(kind__in=kinds, created_at__gte=promotion.decided_at).last()
        if write is None or write.status == Write.Status.CANCELLED:
            self.stdout.write(f"Approved. {promotion.path} has this rule already, so nothing was sent.")
        elif write.status == Write.Status.SENT:
            if write.note:
                self.warn(write.note)
            self.stdout.write(write.url)
        elif write.status == Write.Status.FAILED:
            raise CommandError(f"The decision is recorded, but nothing was created. {write.error} Retry on its page.")
        elif not promotion.repository.is_connected:
            self.warn(f"{promotion.repository} is not connected, so this waits until it is. Here is the text to copy.")
            self.stdout.write(f"{write.title}\n\n{full_body(write, promotion)}")
        else:
            blockers = ", ".join(f"#{number}" for number in write.blockers)
            self.warn(f"It is blocked by {blockers}." if blockers else write.error or "Another process is sending it.")
            self.stdout.write("The decision is recorded. Its write is waiting; `serve` or `sync` will see it through.")


def _pattern(text: str) -> Pattern:
    is_id = text.isascii() and text.isdecimal() and len(text) < 18
    pattern = Pattern.objects.filter(pk=int(text), repository__removed_at=None).first() if is_id else None
    former = FormerPattern.objects.filter(pk=int(text)).first() if is_id and pattern is None else None
    if former and (successor := successor_of(former)):
        raise CommandError(f"Pattern {text} has become part of pattern {successor.pk}.")
    if pattern is None:
        raise CommandError(f"No pattern has the id {text!r}. `patterns OWNER/NAME` lists them.")
    if pattern.merged_into_id:
        raise CommandError(f"Pattern {pattern.pk} has been merged into pattern {pattern.merged_into_id}.")
    return pattern


def _actor(username: str | None, pattern: Pattern) -> Actor:
    if username is None:
        return COMMAND_LINE
    user = find_user(username)
    if user is None:
        raise CommandError(f"There is no user called {username!r}.")
    if not pattern.repository.allows(user, Role.MAINTAINER):
        raise CommandError(f"{username} is not a maintainer of {pattern.repository}.")
    return Actor.of(user).without_undo()


def _choice(pattern: Pattern, options: dict[str, Any]) -> Choice:
    choice = Proposer(pattern).default_choice()
    if pattern.quotation and not choice.rule and options["rule"] is None:
        raise CommandError(f"Pattern {pattern.pk} has only a quotation. Give its rule with --rule.")
    if options["rule"] is not None:
        # The drafted reason belongs to the drafted wording, and so does a scope that would be worded into the line.
        scope = choice.scope if TARGETS[options["target"]].takes_scope else ()
        choice = Choice(" ".join(options["rule"].split()), options["target"], scope=scope)
    return replace(
        choice,
        target=options["target"],
        custom_path=options["path"],
        replaced_line="",
        scope=tuple(options["scope"] or choice.scope),
        assignee=options["assignee"],
    )
