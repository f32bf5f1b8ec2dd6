"""Made-up history for tests, and the pipeline as one call."""

from datetime import UTC, datetime, timedelta
from itertools import count

from django.apps import apps
from django.utils import timezone

from feedback.actors import Actor
from feedback.collect import store
from feedback.models import Repository
from feedback.records import Author, CommentKind, CommentRecord, PullRecord, PullState
from feedback.scheduling import lease
from knowledgesite.pipeline import Run
from promotions.models import Promotion
from promotions.outbox.delivery import send_due
from promotions.proposals.choice import Choice

START = datetime(2026, 1, 1, tzinfo=UTC)
EARLIER = timezone.now() - timedelta(hours=1)  # The same for every test, and still recent.
MAINTAINER = Author("maintainer", association="MEMBER")
CONTRIBUTOR = Author("contributor", association="CONTRIBUTOR")

TRANSLATE = [
    "Please wrap this user-visible string in `tr()`.",
    "User-visible strings need to be wrapped in `tr()`.",
    "nit: wrap the string in `tr()`, it is user-visible",
    "Could you wrap user-visible strings in `tr()` so that they get translated?",
    "This string is user-visible, so it should be wrapped in `tr()`.",
    "Wrap it in `tr()` like the other user-visible strings.",
    "Another user-visible string that isn't wrapped in `tr()`.",
]
LOGGER = [
    "Use `logger` instead of `print()`.",
    "Please use the module's `logger` rather than `print()`.",
    "This `print()` should use `logger` instead.",
    "Could you use `logger` here instead of `print()`?",
    "We use `logger` instead of `print()` in library code.",
    "nit: `logger` instead of `print()`",
]

_ids = count(1_000_000)


def day(number):
    return START + timedelta(days=number)


def pull(number, *, at=None, author=CONTRIBUTOR, state=PullState.MERGED, **fields):
    at = at or day(number)
    ended = None if state == PullState.OPEN else at + timedelta(hours=5)
    fields = {"title": f"Change {number}", "closed_at": ended, **fields}
    fields.setdefault("merged_at", ended if state == PullState.MERGED else None)
    return PullRecord(number=number, author=author, state=state, created_at=at, updated_at=ended or at, **fields)


def comment(number, body, *, at=None, author=MAINTAINER, kind=CommentKind.INLINE, **fields):
    at = at or day(number) + timedelta(hours=1)
    fields = {"github_id": next(_ids), "updated_at": at, **fields}
    if kind == CommentKind.INLINE:
        fields.setdefault("path", "src/app.py")
    return CommentRecord(kind=kind, number=number, author=author, body=body, created_at=at, **fields)


def asked(bodies, first_number=1, **fields):
    """One PR for each body, with that comment on it."""
    numbered = list(enumerate(bodies, first_number))
    return [*(pull(number) for number, _ in numbered), *(comment(number, body, **fields) for number, body in numbered)]


def advance(repository, *, poll=True):
    """What `sync` does: one run of the pipeline, then whatever is due in the outbox."""
    with lease(repository) as schedule:
        run = Run(repository, schedule)
        run.advance(poll=poll)
    send_due(repository)
    return run


def imported(records, name="acme/app", **fields):
    """Stores records in a repository that has no connection, and runs the pipeline."""
    repository, _ = Repository.objects.get_or_create(full_name=name, defaults=fields)
    store.save(repository, records)
    advance(repository)
    return repository


def places_that_hold(word):
    """Every table that has the word in some column, except the audit log, which records what people did."""
    models = [model for app in ("feedback", "promotions") for model in apps.get_app_config(app).get_models()]
    return {model.__name__ for model in models if word.lower() in str(list(model.objects.values())).lower()} - {
        "AuditEvent"
    }


def ask_on_github(remote, bodies, *, at=None, **fields):
    """The same as `asked`, in a repository of the stand-in."""
    pulls = [remote.add_pull(f"Change {index}", at=at) for index, _ in enumerate(bodies)]
    return [
        remote.add_inline_comment(each, body, path="src/app.py", at=at, **fields)
        for each, body in zip(pulls, bodies, strict=True)
    ]


LEAD = Actor("lead")
RULE = "Wrap user-visible strings in `tr()`."
CHOICE = Choice(RULE, "agents")


def promotion_of(pattern):
    """Fresh from the database."""
    return Promotion.objects.get(pattern=pattern)


def send_now(repository):
    """Sends as if every pause in the outbox were over."""
    repository.writes.update(due_at=timezone.now(), held_until=None)
    send_due(repository)


def rest_export(bodies, name="acme/app"):
    """Review comments as GitHub's REST API lists them, each on a PR of its own."""
    return [
        {
            "id": 100 + number,
            "html_url": f"https://github.com/{name}/pull/{number}#discussion_r{100 + number}",
            "user": {"login": "maintainer"},
            "author_association": "MEMBER",
            "body": body,
            "created_at": day(number).isoformat(),
        }
        for number, body in enumerate(bodies, 1)
    ]
