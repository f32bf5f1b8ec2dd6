import io
import json
import os
import subprocess
import sys

import pytest
from django.conf import settings
from django.core.management import CommandError, call_command

from feedback.models import Repository, Role
from tests.builders import RULE, TRANSLATE, ask_on_github, imported, promotion_of, pull, rest_export

pytestmark = pytest.mark.django_db


def run(*arguments):
    output = io.StringIO()
    call_command(*map(str, arguments), stdout=output, stderr=io.StringIO())
    return output.getvalue()


@pytest.fixture
def remote(github, settings):
    settings.GITHUB_TOKEN = "standin"
    remote = github.add_repository("acme/app", categories=["Loreli"])
    remote.grant("maintainer", "write")
    ask_on_github(remote, TRANSLATE[:5])
    return remote


@pytest.fixture
def pattern_id(remote):
    run("sync", "acme/app")
    return json.loads(run("patterns", "acme/app", "--json"))[0]["id"]


def test_sync_then_patterns(remote):
    summary = "acme/app: 5 PRs, 5 review comments, 1 pattern at the threshold and 0 emerging.\n"
    assert run("sync", "acme/app") == summary
    (row,) = json.loads(run("patterns", "ACME/app", "--json"))
    assert (row["status"], row["dormant"], row["pr_count"]) == ("open", False, 5)
    assert sorted(piece["pr"] for piece in row["evidence"]) == [1, 2, 3, 4, 5]
    assert all(piece["url"].endswith(f"#discussion_r{piece['github_id']}") for piece in row["evidence"])
    assert row["rule"] in run("patterns", "acme/app", "--category", row["category"])
    assert run("patterns", "acme/app", "--json", "--category", "security") == "[]\n"


def test_promote_refuses_what_github_would_until_that_is_put_right(remote, pattern_id):
    remote.has_issues = False
    run("sync", "acme/app")
    with pytest.raises(CommandError, match=r"Nothing was changed. Issues are switched off"):
        run("promote", pattern_id, "--target", "agents")
    remote.has_issues = True
    assert run("promote", pattern_id, "--target", "agents").strip() == remote.issues[0].url


def test_promote_discusses_in_an_existing_category(remote, pattern_id):
    Repository.objects.update(discussion_category="Missing")
    command = ("promote", pattern_id, "--target", "agents", "--via", "discussion")
    with pytest.raises(CommandError, match=r"no discussion category called “Missing”.*: Loreli"):
        run(*command)
    assert run(*command, "--category", "loreli").strip() == remote.discussions[0].url


@pytest.mark.parametrize(
    ("via", "status"), [("issue", "issue_open"), ("discussion", "discussing"), ("pull-request", "pr_open")]
)
def test_promote_sends_before_it_returns(remote, pattern_id, via, status):
    url = run("promote", pattern_id, "--target", "reviewer", "--rule", RULE, "--via", via).strip()
    assert remote.item(6).url == url
    (row,) = json.loads(run("patterns", "acme/app", "--json"))
    assert (row["rule"], row["status"]) == (RULE, status)
    assert promotion_of(pattern_id).decided_by == "the command line"
    with pytest.raises(CommandError, match="Nothing was changed"):
        run("promote", pattern_id, "--target", "reviewer", "--via", via)


def test_promote_as_a_user_takes_that_users_role(remote, pattern_id, member):
    for role in (Role.VIEWER, Role.MAINTAINER):
        member(Repository.objects.get(), role)
    with pytest.raises(CommandError, match="viewer is not a maintainer"):
        run("promote", pattern_id, "--target", "agents", "--as", "viewer")
    run("promote", pattern_id, "--target", "agents", "--as", "maintainer")
    assert promotion_of(pattern_id).decided_by == "maintainer"


def test_promote_finds_a_user_in_any_letter_case(remote, pattern_id, member):
    member(Repository.objects.get())
    run("promote", pattern_id, "--target", "agents", "--as", "Maintainer")
    assert promotion_of(pattern_id).decided_by == "maintainer"


def test_promote_refuses_a_path_that_it_would_not_use(remote, pattern_id):
    with pytest.raises(CommandError, match="--path goes with --target custom"):
        run("promote", pattern_id, "--target", "agents", "--path", "docs/style.md")


@pytest.mark.parametrize(
    ("target", "path"), [("agents", "Agents.md"), ("claude", "claude.md"), ("contributing", "CONTRIBUTING.markdown")]
)
def test_promote_adds_to_a_target_that_is_spelled_differently(remote, pattern_id, target, path):
    remote.commit_files({path: "Keep this.\n"})
    run("sync", "acme/app")
    run("promote", pattern_id, "--target", target, "--rule", RULE)
    assert promotion_of(pattern_id).path == path


@pytest.mark.parametrize("typed", ["docs/style.md", "./docs/style.md", "docs/Style.md"])
def test_promote_reads_a_file_of_ones_own_choosing(remote, pattern_id, typed):
    remote.commit_files({"docs/style.md": "Keep this.\n"})
    run("sync", "acme/app")
    run("promote", pattern_id, "--target", "custom", "--path", typed, "--rule", RULE, "--via", "pull-request")
    remote.merge_pull(remote.pulls[-1])
    run("sync", "acme/app")
    assert remote.read_file("docs/style.md").startswith("Keep this.\n")
    assert promotion_of(pattern_id).state == "landed"


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["sync", "acme"], "OWNER/NAME"),
        (["sync", "acme/missing"], "acme/missing"),
        (["sync", "acme/app", "--since", "soon"], "takes a date"),
        (["patterns", "acme/app"], "not known here"),
        (["promote", "9" * 30, "--target", "agents"], "No pattern has the id"),
        (["promote", "1", "--target", "readme"], "Choose from: agents"),
        (["import_history", "acme/app", "no-such-file.json"], "no-such-file.json: cannot be read"),
    ],
)
def test_a_failure_is_one_line_and_leaves_nothing(remote, arguments, error):
    with pytest.raises(CommandError, match=error) as failure:
        run(*arguments)
    assert "\n" not in str(failure.value)
    assert not Repository.objects.exists()


def test_the_sample_takes_no_real_history(tmp_path):
    sample = Repository.objects.create(full_name="sample/made-up-shop", is_sample=True)
    (tmp_path / "comments.json").write_text(json.dumps(rest_export(TRANSLATE[:1], sample.full_name)))
    with pytest.raises(CommandError, match="made-up sample"):
        run("import_history", sample, tmp_path)
    assert not sample.comments.exists()


def test_rebuild_derives_outcomes_anew():
    repository = imported([pull(1)])
    repository.outcomes.update(reward=0.5)
    run("rebuild", repository)
    assert repository.outcomes.get().reward == 1.0


def test_a_failed_sync_fails_the_command(github, remote):
    github.faults.status(401, operation="Pulls", times=None)
    with pytest.raises(CommandError, match="is incomplete"):
        run("sync", "acme/app")


@pytest.mark.slow
def test_the_commands_prepare_their_own_database_and_keep_stdout_for_results(tmp_path):
    def manage(*arguments, **options):
        environment = {**os.environ, "PRECEDENT_HOME": str(tmp_path / "home"), "DATABASE_URL": ""}
        environment |= {"DJANGO_SETTINGS_MODULE": "knowledgesite.settings", "PYTHONIOENCODING": "ascii"}
        command = [sys.executable, settings.BASE_DIR / "manage.py", *arguments]
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True, **options)

    (tmp_path / "export").mkdir()
    (tmp_path / "export/comments.json").write_text(json.dumps(rest_export(TRANSLATE[:5])))
    (tmp_path / "export/other.json").write_text("[1]")
    assert "other.json: line 1" in manage("import_history", "acme/app", tmp_path / "export").stderr
    promoted = manage("promote", "1", "--target", "agents", "--rule", "Don’t print.")
    assert promoted.stdout.startswith("Apply promotion: ")
    assert "is not connected" in promoted.stderr
    answers = manage("classify", "--json", input='{"body": "Missing test coverage"}\r\n\n{"body": null}\n').stdout
    assert [json.loads(line)["category"] for line in answers.splitlines()] == ["testing", "none"]
