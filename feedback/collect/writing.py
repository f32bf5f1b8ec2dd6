"""The only source of a client that may write to GitHub. Only the outbox is allowed to import this."""

from feedback.collect.connect import client_for
from feedback.github import Client
from feedback.models import Repository


def writer_for(repository: Repository) -> Client:
    return client_for(repository)
