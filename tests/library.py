"""A small history whose library is known."""

from dataclasses import replace

from feedback.classify.service import classify_repository
from feedback.collect import store
from feedback.library.service import update_library
from feedback.models import Repository
from feedback.models.library import Entry
from feedback.records import Author, CommentKind
from tests.builders import MAINTAINER, asked, comment, pull

OUTSIDER = Author("outsider")
MONEY = "Monetary amounts must be stored as `Decimal`, because floats lose cents."
MONEY_AGAIN = "Monetary amounts must always be stored as `Decimal`, because floats lose cents."
SECRETS = "Passwords and API tokens must never be written to a log file."
ACCENTS = "Résumé uploads must be decoded with `read_utf8_strict()` before indexing."
QUIET = "Release notes should only mention changes that users can see."
PASSING = "Same here, please move this up."


def captured(records, name="acme/app"):
    """As `imported`, with only the two stages that a library cannot do without."""
    repository, _ = Repository.objects.get_or_create(full_name=name)
    store.save(repository, records)
    classify_repository(repository)
    update_library(repository)
    return repository


def with_library(*more, name="acme/app"):
    """MONEY, SECRETS and ACCENTS are captured on the hot path src/app.py, and QUIET is offered."""
    quiet = [pull(4), comment(4, QUIET, path="docs/notes.md")]
    return captured([*asked([MONEY, SECRETS, ACCENTS]), *quiet, *asked([PASSING], 5), *more], name)


def entry_saying(text, **fields):
    return Entry.objects.select_related("repository").get(decision=text, **fields)


def blocked(number, body, author=MAINTAINER, **fields):
    review = comment(number, "", kind=CommentKind.REVIEW, review_state="CHANGES_REQUESTED", author=author)
    return [pull(number), review, comment(number, body, review_id=review.github_id, author=author, **fields)]


def reword(repository, old, new):
    stored = repository.comments.get(body=old).to_record()
    store.save(repository, [replace(stored, body=new)], is_current=True)
    captured([], repository.full_name)


def delete_comments(repository, number):
    store.remove_comments_not_in(repository, {number: []})
    captured([], repository.full_name)
