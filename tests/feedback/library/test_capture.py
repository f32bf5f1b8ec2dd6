import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from feedback.models import Repository
from tests.builders import CONTRIBUTOR, asked, comment, day
from tests.library import MONEY, MONEY_AGAIN, OUTSIDER, PASSING, QUIET, entry_saying, with_library

pytestmark = pytest.mark.django_db


def run(*arguments):
    output = StringIO()
    call_command("capture", "acme/app", *arguments, stdout=output)
    return output.getvalue()


def results(*arguments):
    return [row["result"] for row in json.loads(run(*arguments, "--json"))]


def test_the_report_says_what_was_kept_and_why_the_rest_was_not():
    with_library(comment(1, PASSING, at=day(2)), comment(1, f"nit: {QUIET}", at=day(3)))
    assert results("1") == ["captured", "needs_diff", "nit"]
    assert "3 findings: 1 captured, 0 offered, 0 added as evidence and 2 skipped." in run("1")
    assert "does not stand without its diff" in run("--all")
    assert len(results("--all")) == 7


def test_force_room_and_tags_hold_through_a_new_reading():
    repository = with_library()
    assert results("5", "--force", "--room", "lessons", "--tag", "Order") == ["captured"]
    assert results("--all").count("captured") == 4
    entry = repository.entries.get(number=5)
    assert (entry.room, entry.trigger, "order" in entry.tags, entry.title) == ("lessons", "manual", True, PASSING)


def test_without_force_the_score_decides():
    with_library()
    assert results("4", "--room", "lessons") == ["offered"]
    assert results("1", "--room", "decisions") == ["captured"]
    assert entry_saying(MONEY).room == "decisions"


def test_force_never_makes_a_duplicate():
    repository = with_library(*asked([f"nit: {MONEY_AGAIN}"], 6))
    assert results("6", "--force") == ["duplicate"]
    assert (repository.entries.count(), entry_saying(MONEY).pr_count) == (4, 2)


def test_one_comment_can_be_captured_though_it_is_no_feedback():
    reply = comment(1, "The ledger rounds half to even.", author=CONTRIBUTOR)
    with_library(reply)
    address = f"https://github.com/acme/app/pull/1/files#r{reply.github_id}"
    assert results(address) == ["out_of_scope"]
    assert results("1", "--comment", str(reply.github_id), "--force") == ["captured"]
    assert entry_saying(reply.body).is_for_agents


def test_forcing_a_whole_pr_vouches_for_no_outsider():
    repository = with_library(*asked(["Please rename the deploy key here."], 6, author=OUTSIDER))
    run("6", "--force")
    entry = repository.entries.get(number=6)
    assert (entry.status, entry.is_for_agents) == ("captured", False)


def test_bad_input_is_named():
    with_library()
    cases = {
        (): "either a PR or --all",
        ("--all", "--force"): "for one PR",
        ("99",): "PR #99 of acme/app is not stored",
        ("one",): "'one' is not a PR's number",
        ("https://github.com/acme/other/pull/1",): "in acme/other",
        ("1", "--comment", "9" * 30): "has no comment",
    }
    for arguments, message in cases.items():
        with pytest.raises(CommandError, match=message):
            run(*arguments)
    Repository.objects.update(enabled=False)
    with pytest.raises(CommandError, match="turned off"):
        run("1")
