"""Compares what was synced under faults with what a new installation syncs without any."""

from django.db import connections
from django.db.utils import ConnectionHandler

from feedback.models import Comment, Commit, Discussion, Marker, PullRequest, RepositoryFile
from tests.installation import Installation

MODELS = (PullRequest, Discussion, Comment, Commit, RepositoryFile, Marker)
OWN_BOOKKEEPING = ("id", "is_placed", "revision", "seen_at")


def compare_with_clean_run(folder, github, names):
    """Returns how many rows were compared."""
    clean = Installation(folder, GITHUB_API_URL=github.url, GITHUB_TOKEN="standin")
    for name in names:
        clean.run("sync", name)
    database = {"ENGINE": "django.db.backends.sqlite3", "NAME": clean.home / "precedent.sqlite3"}
    connections["clean"] = ConnectionHandler({"default": database})["default"]
    compared = 0
    for model in MODELS:
        ours, theirs = _rows(model, "default"), _rows(model, "clean")
        assert theirs, f"The clean run has no {model.__name__} to compare"
        missed, extra = sorted(set(theirs) - set(ours)), sorted(set(ours) - set(theirs))
        assert ours == theirs, f"{model.__name__}: missed {missed[:3]}, and has instead {extra[:3]}"
        compared += len(ours)
    return compared


def _rows(model, database):
    columns = [field.name for field in model._meta.fields if not (field.is_relation or field.name in OWN_BOOKKEEPING)]
    return sorted(map(repr, model.objects.using(database).values("repository__full_name", *columns)))
