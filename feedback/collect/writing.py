"""The only source of a client that may write to GitHub. Only the outbox is allowed to import this."""

from django.conf import settings

from feedback.collect.connect import credentials_of
from feedback.github import Client
from feedback.models import Repository


def writer_for(repository: Repository) -> Client:
    credentials, full_name = credentials_of(repository)
    return Client(
        credentials,
        settings.GITHUB_API_URL,
        full_name,
        timeout=settings.GITHUB_TIMEOUT_SECONDS,
        seconds_between_writes=settings.GITHUB_SECONDS_BETWEEN_WRITES,
    )
