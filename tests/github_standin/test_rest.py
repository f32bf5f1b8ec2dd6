import subprocess

import pytest
import requests
from github import GithubException


def refusal(call, *arguments, **options):
    with pytest.raises(GithubException) as caught:
        call(*arguments, **options)
    return caught.value.status


def test_issues_are_paged_and_mixed_with_pulls_on_enterprise_paths(github, repository, connect):
    for _ in range(4):
        repository.add_issue()
    repository.add_pull()
    client = connect(base_url=github.enterprise_url, per_page=2)
    assert [issue.number for issue in client.get_repo("acme/app").get_issues()] == [5, 4, 3, 2, 1]
    assert client.requester.graphql_query("{ viewer { login } }", {})[1]["data"]["viewer"]["login"] == "standin"
    assert len(github.requests) == 5


@pytest.mark.parametrize(("role", "labels"), [("read", []), ("write", ["bug"])])
def test_labels_need_push_access(github, repository, connect, role, labels):
    repository.grant(github.add_user("contributor", token="theirs"), role)
    issue = connect("theirs").get_repo("acme/app").create_issue("Title", labels=["bug"])
    assert [label.name for label in issue.labels] == labels


def test_refusals(github, repository, remote, connect):
    github.add_repository("acme/secret", private=True)
    github.add_user("outsider", token="narrow", lacks=["issues:write"])
    assert refusal(connect("wrong").get_repo, "acme/app") == 401
    assert refusal(connect("narrow").get_repo, "acme/secret") == 404
    assert refusal(connect("narrow").get_repo("acme/app").create_issue, "Title") == 403
    assert refusal(remote.create_issue, "x" * 257) == 422
    remote.create_label("bug", "ffffff")
    assert refusal(remote.create_label, "Bug", "ffffff") == 422
    repository.has_issues = False
    assert refusal(remote.create_issue, "Title") == 410
    assert repository.issues == []


def test_a_renamed_repository_redirects(github, repository, remote, connect, ask):
    repository.rename("acme/new")
    remote.create_issue("Lost")
    assert (github.requests[-1].status, repository.issues) == (307, [])
    assert connect().get_repo("acme/app").full_name == "acme/new"
    assert ask('{ repository(owner: "acme", name: "app") { name } }')["data"]["repository"]["name"] == "new"


@pytest.mark.parametrize("method", ["merge", "squash", "rebase"])
def test_branch_commit_pull_and_merge(repository, remote, method):
    base = repository.commit_files({"AGENTS.md": "a\nb\nc\n"})
    issue = repository.add_issue()
    remote.create_git_ref("refs/heads/rules/one", base.sha)
    assert refusal(remote.create_git_ref, "refs/heads/rules/one", base.sha) == 422
    assert refusal(remote.create_file, "AGENTS.md", "Add", "x", branch="rules/one") == 422
    assert refusal(remote.update_file, "AGENTS.md", "Add", "x", "0" * 40, branch="rules/one") == 409
    remote.update_file("AGENTS.md", "Add", "a\nb\nc\nd\n", remote.get_contents("AGENTS.md").sha, branch="rules/one")
    pull = remote.create_pull("main", "rules/one", title="Add", body="Fixes #1")
    assert refusal(remote.create_pull, "main", "rules/one", title="Again") == 422
    repository.commit_files({"AGENTS.md": "A\nb\nc\n"})
    assert pull.merge(merge_method=method).merged
    assert remote.get_contents("AGENTS.md").decoded_content == b"A\nb\nc\nd\n"
    assert issue.closed


def test_trees_have_gits_ids_and_links_are_read_through(repository, remote, tmp_path):
    repository.commit_files({"README.md": None, "docs/rules.md": "Rule\n"}, symlinks={"AGENTS.md": "docs/rules.md"})
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/rules.md").write_text("Rule\n")
    (tmp_path / "AGENTS.md").symlink_to("docs/rules.md")
    for command in (["init"], ["add", "."], ["write-tree"]):
        output = subprocess.run(["git", *command], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    tree = remote.get_git_tree("main", recursive=True)
    assert tree.sha == output.strip()
    assert [entry.mode for entry in tree.tree] == ["120000", "040000", "100644"]
    assert remote.get_contents("AGENTS.md").decoded_content == b"Rule\n"


def test_an_installation_token_writes_but_is_no_user(github, repository, connect):
    github.add_installation(7, "rules[bot]")
    address = f"{github.url}/app/installations/7/access_tokens"
    client = connect(requests.post(address, headers={"Authorization": "Bearer a.b.c"}, timeout=60).json()["token"])
    assert client.get_repo("acme/app").create_issue("Title").user.login == "rules[bot]"
    assert refusal(lambda: client.get_user().login) == 403


def test_the_quota_runs_out(github, remote):
    github.hourly_limit = 2
    remote.create_issue("Last")
    assert refusal(remote.create_issue, "One too many") == 403
