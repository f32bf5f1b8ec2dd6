"""What the team refused is no convention."""

import json

import pytest
from django.core.management import call_command

from feedback.collect.connect import connect
from feedback.detect.summary import refresh
from feedback.records import Author
from promotions.decisions.service import reject
from promotions.inbox import view_counts
from promotions.proposals.evidence import case_of
from promotions.proposals.service import Proposer
from tests.builders import LEAD, LOGGER, advance, ask_on_github, asked, comment, imported

pytestmark = pytest.mark.django_db

BOT = Author.of("cursor[bot]")
REFUSAL = "No. We don't use `logger` instead of `print()` in <scripts>."


def history(bodies, refused, first_number=1):
    records = asked(bodies, first_number, author=BOT)
    requests = records[len(bodies) :]
    return records + [comment(each.number, REFUSAL, reply_to_id=each.github_id) for each in requests[:refused]]


def test_refused_evidence_is_shown_but_not_counted(client, member):
    repository = imported(history(LOGGER, refused=2))
    pattern = repository.patterns.get()
    assert (pattern.strength, pattern.pr_count, pattern.refused_count, pattern.is_refused) == ("emerging", 4, 2, False)
    assert sorted(pattern.requests.values_list("marker__number", flat=True)) == [3, 4, 5, 6]
    assert len(case_of(pattern).quotes) == 4
    client.force_login(member(repository))
    page = client.get(pattern.get_absolute_url()).text
    assert page.count(">Refused<") == page.count("in &lt;scripts&gt;.") == 2


def test_a_mostly_refused_request_is_offered_as_a_rule_against_asking(capsys):
    repository = imported(history(LOGGER, refused=5))
    pattern = repository.patterns.get()
    refresh(pattern)
    call_command("patterns", "acme/app", "--json")
    [listed] = json.loads(capsys.readouterr().out)
    assert (listed["status"], listed["refused"], listed["refused_count"]) == ("emerging", True, 5)
    assert listed["rule"] in [f"In reviews, do not ask for this: “{body.removeprefix('nit: ')}”" for body in LOGGER]
    assert {each["pr"] for each in listed["evidence"] if each["response"] == "refused"} == {1, 2, 3, 4, 5}
    assert (pattern.alternatives, pattern.requests.count()) == ([], 6)
    assert Proposer(pattern).default_choice().target == "bugbot"
    assert {view for view, total in view_counts(repository.patterns.all()).items() if total} == {"refused"}


def test_a_decided_pattern_keeps_its_side():
    pattern = imported(history(LOGGER[:3], refused=0)).patterns.get()
    reject(pattern, "Not now.", LEAD)
    pattern = imported(history(LOGGER, refused=6, first_number=4)).patterns.get()
    assert (pattern.is_refused, pattern.pr_count, pattern.refused_count) == (False, 3, 6)
    assert "do not ask" not in str(pattern)


@pytest.mark.parametrize(("permission", "is_refused"), [("write", True), ("read", False)])
def test_github_is_asked_whether_the_one_who_refused_is_of_the_team(github, permission, is_refused):
    origin = github.add_repository("acme/app")
    origin.grant("private-member", permission)
    for request in ask_on_github(origin, LOGGER, author=BOT.handle):
        origin.add_inline_comment(
            request.parent, "False positive.", author="private-member", association="CONTRIBUTOR", reply_to=request
        )
    repository = connect("acme/app", "standin")
    advance(repository)
    advance(repository)
    pattern = repository.patterns.get()
    assert (pattern.is_refused, pattern.strength == "open") == (is_refused, not is_refused)
