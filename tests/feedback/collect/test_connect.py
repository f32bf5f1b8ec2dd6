from datetime import UTC, datetime

import pytest
from django.core.exceptions import ValidationError

from feedback.collect.capabilities import capabilities
from feedback.collect.connect import client_for, connect, list_repositories
from feedback.collect.writing import writer_for
from feedback.github import BadCredentials, NotFound, Renamed
from feedback.models import Connection, Repository

pytestmark = pytest.mark.django_db


@pytest.fixture
def origin(github):
    return github.add_repository("acme/app", categories=["General", "Loreli"])


@pytest.fixture
def app(settings, private_key):
    settings.GITHUB_APP_ID, settings.GITHUB_APP_PRIVATE_KEY = "7", private_key


def states(repository):
    return {capability.name: capability.state for capability in capabilities(repository.connection)}


def refusals(repository):
    return {each.name: each.advice for each in capabilities(repository.connection) if each.state == "no"}


def test_a_pasted_token_is_trimmed_and_stored_encrypted(origin):
    repository = connect("https://github.com/ACME/App/pulls", " standin\n")
    assert (repository.full_name, repository.url, repository.default_branch) == ("acme/app", origin.url, "main")
    assert (repository.is_private, repository.connection.login) == (False, "standin")
    assert "standin" not in repository.connection.encrypted_token
    assert client_for(repository).overview().login == "standin"


def test_the_environments_token_is_not_stored(origin, settings):
    settings.GITHUB_TOKEN = "standin"
    repository = connect("acme/app")
    assert repository.connection.encrypted_token == ""
    settings.GITHUB_TOKEN = ""
    with pytest.raises(BadCredentials, match="no GitHub token"):
        client_for(repository)


@pytest.mark.parametrize(
    ("name", "options", "error"),
    [
        ("acme/app", {"token": "wrong"}, BadCredentials),
        ("acme/app", {"token": "stand in"}, BadCredentials),
        ("acme/app", {}, BadCredentials),
        ("acme/app", {"use_app": True}, BadCredentials),
        ("acme/absent", {"token": "standin"}, NotFound),
        ("acme", {"token": "standin"}, ValidationError),
    ],
)
def test_nothing_is_created_unless_the_repository_can_be_read(origin, name, options, error):
    with pytest.raises(error):
        connect(name, **options)
    assert not Repository.objects.exists()


def test_only_a_working_token_replaces_the_stored_one(github, origin):
    repository = connect("acme/app", "standin")
    with pytest.raises(BadCredentials):
        connect("acme/app", "second")
    assert client_for(repository).overview().login == "standin"
    github.add_user("maintainer", token="second")
    assert connect("acme/app", "second") == repository
    assert client_for(repository).overview().login == "maintainer"


def test_a_token_under_another_secret_key_is_explained(origin, settings):
    repository = connect("acme/app", "standin")
    settings.SECRET_KEY = "another"
    with pytest.raises(BadCredentials, match="another SECRET_KEY"):
        client_for(repository)


def test_the_depth_only_ever_grows(origin):
    years = [2024, 2025, 2020, None, 2024]
    depths = [connect("acme/app", "standin", y and datetime(y, 1, 1, tzinfo=UTC)).connection.since for y in years]
    assert [depth and depth.year for depth in depths] == [2024, 2024, 2020, None, None]


@pytest.mark.parametrize("current_name", ["acme/app", "acme/renamed"])
def test_an_imported_repository_becomes_connected(origin, current_name):
    imported = Repository.objects.create(full_name="Acme/App", threshold=9)
    with pytest.raises(BadCredentials, match="not connected"):
        client_for(imported)
    origin.rename(current_name)
    connected = connect("acme/app", "standin")
    assert (connected, connected.threshold, connected.full_name) == (imported, 9, current_name)


def test_the_sample_is_never_connected(origin):
    Repository.objects.create(full_name="acme/app", is_sample=True)
    with pytest.raises(ValidationError, match="sample"):
        connect("acme/app", "standin")
    assert not Connection.objects.exists()


def test_a_new_name_is_the_same_repository(origin):
    before = connect("acme/app", "standin")
    origin.rename("acme/renamed")
    after = connect("acme/renamed", "standin")
    assert (after, after.full_name, after.former_names) == (before, "acme/renamed", ["acme/app"])


def test_a_new_name_that_is_taken_here_is_explained(origin):
    connect("acme/app", "standin")
    Repository.objects.create(full_name="acme/renamed")
    origin.rename("acme/renamed")
    with pytest.raises(Renamed, match="already has that name"):
        connect("acme/renamed", "standin")


def test_a_reused_name_is_another_repository(github, origin):
    old = connect("acme/app", "standin")
    origin.rename("acme/legacy")
    github.add_repository("acme/app")
    new = connect("acme/app", "standin")
    old.refresh_from_db()
    assert (new != old, new.full_name, old.full_name) == (True, "acme/app", "acme/legacy")


def test_an_owners_repositories_are_offered(origin):
    assert [found.full_name for found in list_repositories(" acme ", "standin")] == ["acme/app"]
    with pytest.raises(ValidationError):
        list_repositories("acme/app", "standin")


def test_an_app_signs_in_once_and_knows_its_rights(github, origin, app):
    github.add_installation(1, lacks=["contents:write"])
    repository = connect("acme/app", use_app=True)
    assert (repository.connection.login, repository.connection.encrypted_token) == ("precedent[bot]", "")
    assert refusals(repository).keys() == {"Open pull requests"}
    assert "unknown" not in states(repository).values()
    github.requests.clear()
    with pytest.raises(RuntimeError, match="read-only"):
        client_for(repository).issues.create("Title", "Body")
    writer_for(repository).issues.create("Title", "Body")
    assert (origin.issues[0].author.login, len(github.requests)) == ("precedent[bot]", 1)
    assert [found.full_name for found in list_repositories("acme", use_app=True)] == ["acme/app"]


def test_an_app_gains_a_permission_without_a_restart(github, origin, app):
    github.add_installation(1, lacks=["discussions"])
    assert "Read discussions" in refusals(connect("acme/app", use_app=True))
    github.add_installation(1)
    assert refusals(connect("acme/app", use_app=True)) == {}


def test_an_app_that_is_not_installed_or_has_a_broken_key_is_explained(origin, app, settings):
    with pytest.raises(NotFound, match="not installed on acme/app"):
        connect("acme/app", use_app=True)
    settings.GITHUB_APP_PRIVATE_KEY = "half a key"
    with pytest.raises(BadCredentials, match="private key cannot be read"):
        connect("acme/app", use_app=True)


def test_a_classic_token_of_a_writer_may_do_everything(origin):
    assert list(states(connect("acme/app", "standin")).values()) == ["yes"] * 7


def test_a_fine_grained_tokens_writes_are_unknown(github, origin):
    github.add_user("maintainer", token="limited", lacks=["discussions"])
    origin.grant("maintainer", "write")
    assert states(connect("acme/app", "limited")) == {
        "Read pull requests": "yes",
        "Read discussions": "no",
        "Read contents": "yes",
        "Create issues": "unknown",
        "Set labels": "unknown",
        "Create discussions": "no",
        "Open pull requests": "unknown",
    }


def test_an_account_without_write_access_cannot_label_or_push(github, origin):
    github.add_user("outsider", token="outsider")
    assert refusals(connect("acme/app", "outsider")).keys() == {"Set labels", "Open pull requests"}


@pytest.mark.parametrize(
    ("setting", "value", "refused", "advice"),
    [
        ("has_issues", False, {"Create issues", "Set labels"}, "Issues are switched off"),
        ("has_discussions", False, {"Read discussions", "Create discussions"}, "Discussions are switched off"),
        ("categories", {}, {"Create discussions"}, "New category"),
        ("is_archived", True, {"Create issues", "Set labels", "Create discussions", "Open pull requests"}, "archived"),
    ],
)
def test_the_repositorys_own_settings_count(origin, setting, value, refused, advice):
    setattr(origin, setting, value)
    found = refusals(connect("acme/app", "standin"))
    assert found.keys() == refused
    assert all(advice in text for text in found.values())


@pytest.mark.parametrize(("is_private", "state"), [(False, "yes"), (True, "no")])
def test_the_public_scope_does_not_cover_a_private_repository(origin, is_private, state):
    origin.is_private = is_private
    repository = connect("acme/app", "standin")
    repository.connection.scopes = ["public_repo"]
    assert states(repository)["Create issues"] == state
