"""Loads the made-up sample. Its reviews go through the same store and pipeline as real ones."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.db import transaction

from feedback.collect import store
from feedback.models import Repository, Tree
from feedback.scheduling import run_soon
from knowledgesite.sample.decisions import play_stories
from knowledgesite.sample.history import FULL_NAME, build_history


@transaction.atomic
def add_sample() -> Repository:
    defaults = {"full_name": FULL_NAME, "is_sample": True, "default_branch": "main"}
    repository, _ = Repository.objects.get_or_create(full_name__iexact=FULL_NAME, defaults=defaults)
    if not repository.is_sample:
        raise ValidationError(f"A real repository here is already called {FULL_NAME}.")
    run_soon(repository)
    return repository


def load_sample_history(repository: Repository) -> None:
    if _is_unfinished(repository):
        sample = build_history(repository.created_at)
        written_at = repository.created_at - timedelta(days=400)
        for path, text in sample.files.items():
            dates = [(text.count("\n") + 1, written_at.isoformat())]
            repository.files.get_or_create(path=path, defaults={"text": text, "line_dates": dates})
        store.save(repository, sample.records)


def stage_sample_decisions(repository: Repository) -> None:
    if _is_unfinished(repository):
        play_stories(repository, build_history(repository.created_at))


def _is_unfinished(repository: Repository) -> bool:
    return repository.is_sample and not Tree.objects.filter(repository=repository).exists()
