import os
import subprocess
import sys
from datetime import timedelta

import pytest
from django.db import connection as database
from django.utils import timezone

from feedback.collect.connect import connect
from feedback.collect.sync import sync
from feedback.models import ListedItem

SYNC_IN_ANOTHER_PROCESS = """
import sys, django
from django.conf import settings
settings.DATABASES["default"]["NAME"], settings.GITHUB_API_URL, settings.GITHUB_TOKEN = sys.argv[1:]
django.setup()
from feedback.collect.sync import sync
from feedback.models import Repository
sync(Repository.objects.get())
"""


def minutes_until_due(result):
    return round((result.next_due_at - timezone.now()) / timedelta(minutes=1))


def history(repository):
    tables = (repository.pulls, repository.comments, repository.commits)
    records = {row.to_record() for table in tables for row in table.all()}
    return records | set(repository.discussions.values_list("number", "title", "body", "updated_at"))


def test_the_next_sync_is_due_now_or_after_the_poll_interval(repository, add_pulls):
    add_pulls(1)
    assert minutes_until_due(sync(repository, budget_seconds=0)) == 0
    assert minutes_until_due(sync(repository)) == repository.poll_minutes
    assert 0 < repository.connection.budget_remaining < repository.connection.budget_limit


def test_a_rate_limit_reschedules_at_once(github, repository, add_pulls):
    add_pulls(30)
    github.faults.rate_limit(200, seconds=40 * 60, operation="Pulls", skip=1)
    result = sync(repository)
    assert (result.is_finished, minutes_until_due(result), repository.pulls.count()) == (False, 40, 25)
    assert "rate limit" in result.error == repository.connection.error
    assert github.requests[-1].fault == "rate limit"
    assert (sync(repository).error, repository.connection.error, repository.pulls.count()) == ("", "", 30)


def test_the_last_of_the_budget_is_left_for_writes(github, repository, add_pulls):
    add_pulls(1)
    github.quota(github.user("standin"), "graphql").used = 4950
    result = sync(repository)
    assert (repository.pulls.count(), "rate limit" in result.error) == (0, True)
    assert 55 < minutes_until_due(result) <= 60


@pytest.mark.parametrize(("fault", "options"), [("empty", {}), ("secondary_rate_limit", {"seconds": None})])
def test_the_wait_grows_while_failures_last(github, repository, fault, options):
    getattr(github.faults, fault)(times=7, **options)
    assert [minutes_until_due(sync(repository)) for _ in range(8)] == [1, 2, 4, 8, 16, 30, 30, 5]


def test_a_revoked_token_is_explained_and_loses_nothing(github, origin, repository, add_pulls):
    add_pulls(1)
    sync(repository)
    add_pulls(1)
    github.revoke("standin")
    assert "new token" in sync(repository).error
    assert (repository.connection.is_incomplete, repository.pulls.count()) == (True, 1)
    github.add_user("standin", token="renewed")
    assert sync(connect("acme/app", "renewed")).is_finished
    assert repository.pulls.count() == 2


def test_an_unreadable_token_is_recorded_not_raised(repository, settings):
    settings.SECRET_KEY = "another"
    assert "SECRET_KEY" in sync(repository).error == repository.connection.error


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("permission", "name", "counts"),
    [
        ("pull_requests", "Pull requests", (0, 1, 2)),
        ("discussions", "Discussions", (1, 0, 2)),
        ("contents", "Contents", (1, 1, 0)),
    ],
)
def test_a_missing_permission_stops_only_its_part(github, origin, operations, permission, name, counts):
    pull = origin.add_pull("A change", files={"a.py": ""})
    origin.merge_pull(pull, "squash")
    origin.add_discussion()
    github.add_user("maintainer", token="limited", lacks=[permission])
    repository = connect("acme/app", "limited")
    tables = (repository.pulls, repository.discussions, repository.commits)
    result = sync(repository)
    assert f"read access to {name}" in result.error
    assert (tuple(table.count() for table in tables), minutes_until_due(result)) == (counts, 5)
    operations()
    sync(repository)
    assert operations() == ["Overview"]

    github.add_user("maintainer", token="limited")
    assert sync(repository).error == ""
    assert tuple(table.count() for table in tables) == (1, 1, 2)
    assert repository.pulls.get().merge_commit_sha == pull.merge_commit_sha


def test_discussions_switched_off_are_a_notice_and_lose_nothing(origin, repository):
    origin.comment_on_discussion(origin.add_discussion(), "Post")
    sync(repository)
    origin.has_discussions = False
    assert sync(repository).error == ""
    assert "Discussions are switched off" in repository.connection.notices[0]
    assert repository.comments.get().body == "Post"


@pytest.mark.parametrize("is_name_reused", [False, True])
def test_a_rename_is_followed(github, origin, repository, is_name_reused):
    origin.rename("team/renamed")
    origin.add_pull("Ours")
    if is_name_reused:
        github.add_repository("acme/app").add_pull("Not ours")
    assert sync(repository).error == ""
    assert (repository.full_name, repository.former_names) == ("team/renamed", ["acme/app"])
    assert (repository.url, repository.pulls.get().title) == (origin.url, "Ours")
    assert "acme/app has been renamed to team/renamed" in repository.connection.notices[0]


def test_a_replaced_repository_is_not_mixed_in(github, origin, repository):
    del github.nodes[origin.node_id]
    github.add_repository("acme/app").add_pull("Not ours")
    assert "now another repository" in sync(repository).error
    assert not repository.pulls.exists()


@pytest.mark.django_db(transaction=True)
def test_a_killed_sync_goes_on_where_it_stopped(github, settings, add_pulls, operations):
    settings.GITHUB_TOKEN = "standin"
    add_pulls(30)
    repository = connect("acme/app")
    hang = github.faults.timeout(operation="Pulls", skip=1)
    command = [sys.executable, "-c", SYNC_IN_ANOTHER_PROCESS, database.settings_dict["NAME"], github.url, "standin"]
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "tests.settings", "TMPDIR": str(settings.PRECEDENT_HOME)}
    with subprocess.Popen(command, cwd=settings.BASE_DIR, env=environment) as process:
        has_hung = hang.reached.wait(120)
        process.kill()
    assert (has_hung, repository.pulls.count(), repository.comments.count()) == (True, 25, 25)
    operations()
    assert sync(repository).is_finished
    assert (repository.comments.count(), operations()) == (30, ["Overview", "Pulls", "Commits"])


@pytest.mark.django_db
@pytest.mark.parametrize("seed", range(3))
def test_random_faults_end_in_the_same_data(github, origin, add_pulls, seed):
    add_pulls(30)
    discussion = origin.add_discussion()
    for n in range(55):
        origin.add_inline_comment(3, f"Thread {n}")
        origin.comment_on_discussion(discussion, f"Post {n}")
    clean = connect("acme/app", "standin")
    sync(clean)
    expected = history(clean)
    clean.delete()

    repository = connect("acme/app", "standin")
    github.faults.at_random(seed, rate=0.4, seconds=0)

    def is_all_read():
        if not sync(repository, budget_seconds=0).is_finished:
            return False
        return not ListedItem.objects.filter(failures__gt=0).update(due_at=timezone.now())

    assert any(is_all_read() for _ in range(200))
    assert any(request.fault for request in github.requests)
    assert history(repository) == expected
