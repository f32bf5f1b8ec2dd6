import io
import json
from base64 import b64encode, urlsafe_b64encode

import pytest
from django.core.management import call_command

from feedback.models import Repository
from feedback.records import Author, CommentKind, PullState
from tests.builders import LOGGER, rest_export
from tests.feedback.collect.test_importing import SITE, read, rest_comment, rest_pull, rest_review


@pytest.fixture
def run_import(db, tmp_path):
    def run(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content, indent=4))
        warnings = io.StringIO()
        call_command("import_history", "acme/app", tmp_path, stdout=io.StringIO(), stderr=warnings)
        return warnings.getvalue()

    return run


def gh_review(node_id, login="maintainer", **fields):
    return {
        "id": node_id,
        "author": {"login": login},
        "authorAssociation": "NONE",
        "body": "Add a test.",
        "state": "CHANGES_REQUESTED",
        "submittedAt": "2026-01-01T12:00:00Z",
        **fields,
    }


def gh_pull(**fields):
    return {"number": 7, "url": f"{SITE}/pull/7", "author": {"is_bot": False, "login": "contributor"}, **fields}


def test_a_backup_folder_gives_its_nested_comments_and_no_warnings(run_import):
    files = {
        f"repositories/app/pulls/{number}.json": rest_pull(
            number,
            comment_data=[rest_comment(number, number, body=body, author_association="MEMBER")],
            comment_regular_data=[rest_comment(number, number, "issuecomment-", body="Thanks!")],
            review_data=[rest_review(30, "")] if number == 1 else [],
            commit_data=[{"sha": "a" * 40, "commit": {"message": "Revert it", "author": {"date": "2026-01-01"}}}],
        )
        for number, body in enumerate(LOGGER, 1)
    }
    on_issue = rest_comment(90, html_url=f"{SITE}/issues/9#issuecomment-90")
    files["repositories/app/issues/9.json"] = rest_pull(9, html_url=f"{SITE}/issues/9", comment_data=[on_issue])
    for other in ("repository/README.md", "labels/labels.json", "pulls/last_update", "pulls/attachments/1/a.png"):
        files[f"repositories/app/{other}"] = "Not a review."
    assert run_import(files) == ""
    repository = Repository.objects.get()
    assert (repository.patterns.get().pr_count, repository.comments.count(), repository.commits.count()) == (6, 13, 0)


def test_a_broken_nested_comment_costs_only_itself():
    history = read(rest_pull(1, comment_data=[rest_comment(11, created_at="soon"), rest_comment(12)]))
    assert [getattr(record, "github_id", None) for record in history.records] == [None, 12]
    assert "`created_at` is 'soon'" in history.warnings[0]


def test_gh_output_is_read_like_rest():
    comment = {"author": {"login": "github-actions"}, "body": "Built.", "createdAt": "2026-01-01T13:00:00Z"}
    value = gh_pull(
        state="MERGED",
        createdAt="2026-01-01T10:00:00Z",
        mergeCommit={"oid": "a" * 40},
        headRefName="cache",
        files=[{"path": "src/app.py"}],
        reviews=[gh_review("")],
        comments=[comment | {"url": f"{SITE}/pull/7#issuecomment-55", "isMinimized": True}],
    )
    history = read([value])
    pull, review, remark = history.records
    assert (history.warnings, read(value).records) == ([], history.records)
    assert (pull.state, pull.merge_commit_sha, pull.head_ref) == (PullState.MERGED, "a" * 40, "cache")
    assert (pull.author.login, pull.paths) == ("contributor", ("src/app.py",))
    assert (review.kind, review.number, review.review_state) == (CommentKind.REVIEW, 7, "CHANGES_REQUESTED")
    assert (remark.github_id, remark.author.handle, remark.is_minimized) == (55, "github-actions[bot]", True)


@pytest.mark.parametrize(
    ("node_id", "github_id"),
    [
        (b64encode(b"017:PullRequestReview4321").decode(), 4321),
        ("PRR_" + urlsafe_b64encode(b"\x93\x00\xce\x01\x02\x03\x04\xce" + (2**31).to_bytes(4)).decode(), 2**31),
        ("PRR_" + urlsafe_b64encode(b"\x93\x00\xcd\x01\x02\xcf" + (2**33).to_bytes(8)).decode().rstrip("="), 2**33),
    ],
)
def test_a_review_from_gh_gets_its_rest_id(node_id, github_id):
    _, review = read(gh_pull(reviews=[gh_review(node_id)])).records
    assert (review.github_id, review.url) == (github_id, f"{SITE}/pull/7#pullrequestreview-{github_id}")


def test_gh_output_without_addresses_or_ids_keeps_reviews_and_bots_apart():
    reviews = [gh_review(None, "helper"), gh_review(None, "coderabbitai"), gh_review(None)]
    pull, *found = read({"number": 7, "author": {"login": "app/helper"}, "reviews": reviews}).records
    assert pull.author == Author("helper", is_bot=True)
    assert [each.author.handle for each in found] == ["helper[bot]", "coderabbitai[bot]", "maintainer"]
    assert len({each.github_id for each in found}) == 3


@pytest.mark.parametrize(("agent", "reviewer"), [({"id": 198982749}, {"id": 175728472}), ({}, {})])
def test_copilots_reviews_of_copilots_pulls_count(run_import, agent, reviewer):
    copilot = {"login": "Copilot", "type": "Bot"}
    rows = [rest_comment(99, body="I will add a test for this.", user=copilot | agent, in_reply_to_id=1)]
    for number, body in enumerate(LOGGER, 1):
        rows += [
            rest_pull(number, user=copilot | agent),
            rest_comment(number, number, body=body, user=copilot | reviewer),
        ]
    run_import({"export.json": rows})
    repository = Repository.objects.get()
    assert (repository.patterns.get().pr_count, repository.markers.count()) == (6, 6)


@pytest.mark.parametrize(
    ("rows", "gap"),
    [
        ([rest_pull(1)], "because the exports hold no comments"),
        ([rest_pull(1), rest_comment(1, user={"login": "contributor"})], "by the author of its own PR"),
        ([rest_pull(1), rest_comment(1, user={"login": "linter[bot]"})], "only bots reviewed"),
        ([rest_pull(1), rest_comment(1, body="LGTM")], "asks for anything"),
        (rest_export(LOGGER[:2]), "comments on 2 PRs that they do not describe"),
        ([gh_pull(reviews=[gh_review("")])], "no comments on lines of code"),
    ],
)
def test_the_command_and_the_page_say_what_an_import_lacks(run_import, admin_client, rows, gap):
    assert gap in run_import({"export.json": rows})
    assert gap in admin_client.get(Repository.objects.get().get_absolute_url()).text
