"""The rules that the instruction files already have, from GitHub to the Rules page."""

from dataclasses import replace
from datetime import timedelta

import pytest
from django.utils import timezone

from feedback.detect import corrections, service
from knowledgesite.accounts.tokens import service as tokens
from promotions.decisions.service import approve
from promotions.models import Via
from promotions.outbox.delivery import send_due
from promotions.written import written_rules
from tests.builders import CHOICE, LEAD, LOGGER, RULE, advance, ask_on_github

LOG = "Use `logger` instead of `print()`."
QUIET = "Never edit a migration that has been merged."


def write(remote, repository, files, days_ago=30):
    remote.commit_files(files, at=timezone.now() - timedelta(days=days_ago))
    advance(repository)


def counts(repository):
    return [(rule.text, rule.asked_since) for rule in written_rules([repository])]


@pytest.mark.parametrize("only_places", [False, True])
def test_a_written_rule_gathers_requests_and_opens_no_pattern(remote, repository, monkeypatch, only_places):
    if only_places:
        monkeypatch.setattr(service, "ALWAYS_DETECT_UP_TO", 0)
        monkeypatch.setattr(service, "DETECT_AFTER_SHARE_CHANGED", 100)
    ask_on_github(remote, LOGGER[:1])
    write(remote, repository, {"AGENTS.md": f"# Rules\n\nThis is a shop.\n\n- {QUIET}\n- {LOG}\n"})
    assert dict(counts(repository)) == {LOG: 0, QUIET: 0}  # A lone match proves too little.
    later, _ = ask_on_github(remote, [LOGGER[1], "Use `print()` instead of `logger`."])
    advance(repository)
    rule = written_rules([repository]).first()
    assert (rule.place, rule.asked_since, rule.pulls_since, rule.pattern) == ("AGENTS.md:6", 2, 8, None)
    assert repository.patterns.count() == 1
    remote.edit_comment(later, "Please mock the clock in this test.")
    remote.add_comment(remote.pulls[-2], "Edited.")  # An edit alone does not make GitHub list the PR as updated.
    advance(repository)
    assert dict(counts(repository)) == {LOG: 0, QUIET: 0}


def test_it_shares_a_patterns_evidence_and_follows_its_corrections(remote, repository, pattern):
    write(remote, repository, {"AGENTS.md": f"- {RULE}\n"})
    assert (counts(repository), written_rules([repository]).get().pattern) == ([(RULE, 5)], pattern)
    corrections.remove_evidence(pattern, [pattern.evidence.first().marker], LEAD)
    advance(repository)
    assert counts(repository) == [(RULE, 4)]


def test_one_from_a_list_of_donts_finds_its_pattern(remote, repository):
    write(remote, repository, {"AGENTS.md": "## Don't\n\n- Use `print()` in library code. Add a `logger`.\n"})
    ban, other = written_rules([repository])
    started = corrections.start_from_markers(repository, (), LEAD, ban.text)
    advance(repository)
    assert [(rule, rule.pattern) for rule in written_rules([repository])] == [(ban, started), (other, None)]


def test_a_comment_that_only_shares_its_topic_is_no_request(remote, repository):
    pull, other = remote.add_pull("Change"), remote.add_pull("Another")
    for asked in (pull, remote.add_pull("A third")):
        remote.add_comment(asked, "Could you add before and after screenshots?")
        remote.add_comment(asked, "Please update the PR description.")
    remote.add_review(other, "Some screenshots of the visual change.", state="CHANGES_REQUESTED")
    remote.add_comment(other, "Please update the PR description.")
    rules = ["Add screenshots for visual changes.", "Don't put mentions in the PR description."]
    write(remote, repository, {"AGENTS.md": "".join(f"- {rule}\n" for rule in rules)})
    assert repository.markers.filter(number=other.number).count() == 2
    assert counts(repository) == [(rules[0], 2), (rules[1], 0)]


def test_only_prs_opened_after_it_and_on_its_paths_count(remote, repository):
    write(remote, repository, {"src/AGENTS.md": f"- {RULE}\n", "docs/AGENTS.md": f"- {RULE}\n"})
    assert [(rule.scope, rule.asked_since) for rule in written_rules([repository])] == [
        (["src/**"], 5),
        (["docs/**"], 0),
    ]
    write(remote, repository, {"AGENTS.md": f"- {RULE}\n"}, days_ago=-1)
    rule = written_rules([repository]).get()
    assert (rule.evidence.count(), rule.asked_since, rule.pulls_since) == (5, 0, 0)


def test_it_keeps_its_id_and_date_when_moved_and_goes_with_its_line(remote, repository):
    write(remote, repository, {"AGENTS.md": f"- {RULE}\n- {QUIET}\n"})
    before = repository.written_rules.get(text=RULE)
    write(remote, repository, {"AGENTS.md": None, "CLAUDE.md": f"\ufeff# Rules\r\n\r\n1. {RULE}\r\n"}, days_ago=-1)
    after = repository.written_rules.get()
    assert (after.pk, after.written_at, after.place, after.asked_since) == (
        before.pk,
        before.written_at,
        "CLAUDE.md:3",
        5,
    )


def test_a_rule_that_precedent_landed_is_not_listed_twice(remote, repository, pattern):
    approve(pattern, CHOICE, LEAD, Via.PULL_REQUEST)
    send_due()
    remote.merge_pull(remote.pulls[-1])
    advance(repository)
    assert (repository.promotions.get().state, counts(repository)) == ("landed", [])


def test_a_landed_rule_hides_no_written_one_whose_words_it_only_contains(remote, repository, pattern):
    write(remote, repository, {"AGENTS.md": "- Add tests\n- Use tabs.\n"})
    choice = replace(CHOICE, rule="Add tests for every translated string! Never use tabs.")
    approve(pattern, choice, LEAD, Via.PULL_REQUEST)
    send_due()
    remote.merge_pull(remote.pulls[-1])
    advance(repository)
    assert counts(repository) == [("Add tests", 0), ("Use tabs.", 0)]


def test_the_api_lists_them_with_their_evidence(remote, repository, pattern, admin_user, client):
    write(remote, repository, {"AGENTS.md": f"- {QUIET}\n- {RULE}\n"})
    headers = {"Authorization": f"Bearer {tokens.issue(admin_user, 'script', can_write=False)}"}
    first, second = client.get("/api/v1/written-rules", headers=headers).json()["items"]
    assert [first[name] for name in ("rule", "line", "pattern", "asked_since")] == [RULE, 2, pattern.pk, 5]
    assert (second["rule"], second["last_asked_at"]) == (QUIET, None)
    evidence = client.get(f"/api/v1/written-rules/{first['id']}/evidence", headers=headers).json()["items"]
    assert sorted(each["pr"] for each in evidence) == [1, 2, 3, 4, 5]


def test_the_pages_show_the_prs_and_the_reviewers_words(remote, repository, admin_client):
    ask_on_github(remote, [LOGGER[0], f"Output{' gets lost' * 30}. {LOGGER[1]} <script>alert(1)</script>"])
    write(remote, repository, {"AGENTS.md": f"- {LOG}\n- {QUIET}\n"})
    rule = written_rules([repository]).first()
    pages = [admin_client.get(url).text for url in ("/rules/", "/rules/written/", rule.get_absolute_url())]
    for page in pages:
        assert "rather than" in page
        assert rule.evidence.latest("number").comment.url in page
        assert "<script>alert" not in page
    assert [QUIET in page for page in pages] == [False, True, False]
    started = admin_client.post("/patterns/new/", {"repository": repository.pk, "rule": rule.text})
    advance(repository)
    assert f'href="{started.url}"' in admin_client.get(rule.get_absolute_url()).text


def test_it_is_shown_as_it_reads_and_without_a_credential(remote, repository, admin_client):
    token = "ghp_" + "a1B2" * 9
    rules = ["**Never edit `*.lock`** or __init__.py <b>, as [the guide](a.md) says.", f"Always sign in with {token}."]
    write(remote, repository, {"AGENTS.md": "".join(f"- {rule}\n" for rule in rules)})
    page = admin_client.get("/rules/written/").text
    assert "Never edit <code>*.lock</code> or __init__.py &lt;b&gt;, as the guide says." in page
    assert "Always sign in with" in page
    assert token not in page
