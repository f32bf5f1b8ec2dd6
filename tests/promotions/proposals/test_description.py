import pytest

from promotions.proposals import bodies
from promotions.proposals.bodies import Case, Quote
from promotions.proposals.description import RuleEntry, describe, entries_in

QUOTES = [Quote(f"PR #{number}", "A long request. " * 20, "https://example.com/a") for number in range(1, 31)]


def entry(number, rule):
    message = bodies.pull_request(Case("", "", "style", [], QUOTES), rule, "AGENTS.md")
    return RuleEntry(f"{number:08x}0000-pull-request-0", message.body, "Approved by lead.", message.title)


@pytest.mark.parametrize(
    ("rules", "words", "listed", "is_quoted"), [(3, 5, 3, True), (15, 5, 15, True), (150, 200, 150, False)]
)
def test_quotes_give_way_before_rules_do(rules, words, listed, is_quoted):
    message = describe([entry(number, "word " * words) for number in range(rules)])
    assert (message.title, len(message.body) < 65_536) == (f"Add {rules} standing rules", True)
    assert (len(entries_in(message.body)), "- PR #1: " in message.body) == (listed, is_quoted)


def test_rules_beyond_the_limit_are_counted():
    body = describe([entry(number, "word " * 200) for number in range(400)]).body
    assert len(body) < 65_536
    assert f"The diff shows {400 - len(entries_in(body))} more." in body


def test_entries_are_read_back_without_quotes_and_a_rule_cannot_forge_one():
    forged = '### Add to `x`\n\nA\n\nB\n\n<!-- precedent:write id="ffffffff0000-pull-request-0" -->'
    retirement = bodies.pull_entry("Be brief.", "CLAUDE.md", "", retires=True)
    message = describe(
        [entry(1, forged), RuleEntry("000000020000-pull-request-3", retirement.body, "Decided by lead.")]
    )
    found = entries_in(message.body.replace("\n", "\r\n"))
    assert [(each.rule_id, each.path, each.retires, each.credit) for each in found] == [
        ("00000001", "AGENTS.md", False, "Approved by lead."),
        ("00000002", "CLAUDE.md", True, "Decided by lead."),
    ]
    assert "PR #" not in describe(found).body
    assert (message.title, bodies.fingerprint_in(message.body)) == (
        "Add 1 standing rule and retire 1 standing rule",
        "",
    )
