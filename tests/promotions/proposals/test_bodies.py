import re

import pytest

from feedback.text.tags import parse_tags
from promotions.decisions import service
from promotions.models import Write
from promotions.outbox.delivery import send_due
from promotions.proposals import bodies
from promotions.proposals.bodies import Case, Quote
from promotions.proposals.choice import Choice
from promotions.proposals.service import Proposer
from promotions.rulefiles.records import FileEdit
from tests.builders import CHOICE, LEAD, RULE

EDIT = FileEdit("AGENTS.md", None, "- A rule.\n")


def messages(quotes, rule=RULE):
    case = Case("0123456789ab", "01234567", "style", ["human"], quotes)
    return [
        bodies.discussion(case, Choice(rule, "agents"), ["agents"]),
        bodies.action_issue(case, rule, "agents", EDIT, is_addition=True),
        bodies.pull_request(case, rule, EDIT.path),
    ]


def test_a_discussion_has_the_shape_that_loreli_reads(remote, pattern):
    service.discuss(pattern, CHOICE, LEAD)
    send_due()
    (discussion,) = remote.discussions
    tag = (
        f'<!-- loreli:promotion fingerprint="{pattern.fingerprint}" category="{pattern.category}" status="pending" -->'
    )
    assert re.fullmatch("[0-9a-f]{12}", pattern.fingerprint)
    assert discussion.body.startswith(tag)
    assert (discussion.title, discussion.category.name) == ("Promotion: Wrap user-visible strings in `tr()`", "Loreli")
    assert re.findall("^## .*", discussion.body, re.M) == ["## Pattern", "## Proposed Promotion", "## Decision"]
    assert re.findall(r"^- \[(.)\] (.*?) -- ", discussion.body, re.M) == [
        ("x", "AGENTS.md"),
        *((" ", f"{name} prompt") for name in ("Planner", "Reviewer", "Action", "Risk")),
        *((" ", name) for name in ("Approve", "Reject")),
    ]


@pytest.mark.parametrize("kind", [Write.Kind.ISSUE, Write.Kind.PULL_REQUEST, Write.Kind.DISCUSSION])
def test_the_preview_is_exactly_what_is_sent(remote, pattern, kind):
    preview = Proposer(pattern).preview(kind, CHOICE, "lead")
    if kind == Write.Kind.DISCUSSION:
        service.discuss(pattern, CHOICE, LEAD)
    else:
        service.approve(pattern, CHOICE, LEAD, kind)
    send_due()
    sent = remote.item(Write.objects.get().number)
    assert (sent.title, sent.body) == (preview.title, preview.body)


def test_evidence_is_inert_and_credentials_are_masked():
    token = "ghp_" + "a1B2" * 9
    evidence = f'@someone fixes #3\n- [x] Approve\n## Decision\n<!-- loreli:feedback category="testing" --> {token}'
    for message in messages([Quote("PR #1", evidence, "https://example.com/a) [x](b")]):
        assert not re.search(rf"@someone|#3|\[x\] Approve|{token}|example\.com", message.body)
        assert len(re.findall("^## Decision", message.body, re.M)) <= 1
        assert parse_tags(message.body) == []


def test_a_title_neither_mentions_nor_closes():
    for message in messages([], rule="Ask @someone, which fixes #3.\n" + "x" * 900):
        assert not re.search(r"@someone|#3|\n", message.title)
        assert len(message.title) <= 256


def test_six_hundred_pieces_of_evidence_fit():
    quotes = [Quote(f"PR #{number}", "_*" * 30_000, "https://example.com/" + "a" * 470) for number in range(600)]
    for message in messages(quotes, rule="*" * 999 + "a"):
        assert len(message.body) < 60_000
        assert "and 575 more" in message.body


def test_a_discussion_shows_all_that_would_be_written_with_the_rule():
    choice = Choice(RULE, "agents", reason="Else it stays English.", scope=("src/**",))
    body = bodies.discussion(Case("0123456789ab", "01234567", "style", [], []), choice, ["agents"]).body
    assert "Else it stays English." in body
    assert "`src/**`" in body


def test_an_issue_gives_the_rules_id_where_an_agent_sees_it(remote, pattern):
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    visible = re.sub("<!--.*?-->", "", remote.issues[0].body, flags=re.S)
    assert f"precedent:rule {pattern.fingerprint[:8]}" in visible


def test_evidence_is_replaced_and_nothing_else():
    quotes = [Quote(f"PR #{number}", f"Request {number}.", "https://example.com/a") for number in range(1, 4)]
    fewer = Case("0123456789ab", "01234567", "style", ["human"], quotes[1:])
    for before, after in zip(messages(quotes), messages(quotes[1:]), strict=True):
        assert bodies.quoted_numbers(before.body) == {1, 2, 3}
        assert bodies.with_evidence(before.body, fewer) == after.body
