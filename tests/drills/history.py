"""Made-up review history in the stand-in."""

from feedback.collect.connect import connect
from feedback.models import Repository
from feedback.scheduling import poll_soon
from tests.builders import LOGGER, TRANSLATE, day


def add_history(github, name, dice, pulls):
    remote = github.add_repository(name, categories=["General", "Loreli"])
    remote.grant("maintainer", "write")
    remote.commit_files({"AGENTS.md": "# Agents\n\n- Keep changes small.\n"})
    for index in range(pulls):
        at = day(index)
        pull = remote.add_pull(f"Change {index}", at=at)
        remote.add_inline_comment(pull, dice.choice(TRANSLATE + LOGGER), path="src/app.py", at=at)
        remote.add_review(pull, "Nearly there.", state="CHANGES_REQUESTED", at=at)
        for _ in range(dice.choice((0, 1, 2))):
            remote.add_comment(pull, "Done.", author="contributor", at=at)
        if dice.random() < 0.8:
            remote.merge_pull(pull, at=at)
    remote.comment_on_discussion(remote.add_discussion("Plans", "What comes next?", category="General"), "A parser.")
    return remote


def connect_to(remote, token="standin"):
    repository = connect(remote.full_name, token)
    poll_soon(repository)
    return repository


def is_synced(repository):
    return Repository.objects.filter(pk=repository.pk, connection__synced_at__isnull=False, tree__isnull=False).exists()
