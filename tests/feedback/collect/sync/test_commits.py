import pytest

from feedback.collect.connect import connect
from feedback.collect.sync import sync


def messages(repository):
    return set(repository.commits.values_list("message", flat=True))


@pytest.fixture
def add_commits(origin, day):
    def add(name, days, **options):
        return [origin.commit_files({name: str(n)}, f"{name} {n}", at=day(n), **options) for n in days]

    return add


def test_a_new_commit_costs_one_page(origin, repository, add_commits, operations):
    add_commits("Old", range(110))
    sync(repository)
    [head] = add_commits("New", [200])
    operations()
    sync(repository)
    assert operations() == ["Overview", "Commits"]
    assert (repository.commits.count(), repository.connection.head_sha) == (112, head.sha)


def test_an_old_commit_merged_late_is_found_beyond_the_first_page(origin, repository, add_commits):
    add_commits("Side", [0], branch="side")
    add_commits("Main", range(1, 110))
    sync(repository)
    origin.merge_pull(origin.add_pull("Late", branch="side"), "merge")
    sync(repository)
    assert "Side 0" in messages(repository)


@pytest.mark.parametrize("replacements", [0, 2])
def test_a_force_push_removes_what_it_dropped(origin, repository, add_commits, replacements):
    kept, *_ = add_commits("Before", range(3))
    sync(repository)
    revision = repository.revision
    origin.move_branch("main", kept.sha)
    added = add_commits("After", range(replacements))
    sync(repository)
    assert messages(repository) == {"Initial commit", "Before 0", *(commit.message for commit in added)}
    assert repository.revision > revision


@pytest.mark.parametrize("is_collected", [False, True])
def test_a_force_push_during_the_first_walk_leaves_no_trace(origin, repository, add_commits, is_collected):
    *_, kept, dropped = add_commits("Before", range(110))
    assert not sync(repository, budget_seconds=0).is_finished
    origin.move_branch("main", kept.sha)
    if is_collected:
        del origin.git.commits[dropped.sha]
    assert sync(repository).is_finished
    assert messages(repository) == {"Initial commit", *(f"Before {n}" for n in range(109))}


@pytest.mark.django_db
def test_an_empty_repository_syncs_and_is_read_once_it_fills(github):
    origin = github.add_repository("acme/empty", empty=True)
    repository = connect("acme/empty", "standin")
    result = sync(repository)
    assert (result.is_finished, result.error, repository.connection.head_sha) == (True, "", "")
    origin.commit_files({"README.md": ""}, "First")
    origin.add_pull("A change")
    sync(repository)
    assert (messages(repository), repository.default_branch, repository.pulls.count()) == ({"First"}, "main", 1)


@pytest.mark.django_db
def test_a_branch_with_no_commit_in_depth_is_finished(origin, day):
    repository = connect("acme/app", "standin", since=day(0))
    assert sync(repository).is_finished
    assert messages(repository) == set()
