from datetime import timedelta

import pytest
from django.utils import timezone

from feedback.models import Repository
from promotions.decisions import service
from promotions.models import Event, Promotion
from promotions.proposals.service import Proposer
from promotions.states import State
from tests.builders import CHOICE, LEAD, LOGGER, TRANSLATE, advance, ask_on_github, promotion_of

PLACEHOLDER = "_Describe the rule here._"


def loreli_discussion(remote, pattern, *, numbers=range(1, 6), category=None, author="maintainer", at=None):
    references = "\n".join(f"- PR #{number}: an excerpt" for number in numbers)
    category = category or pattern.category
    body = (
        f'<!-- loreli:promotion fingerprint="ffffffffffff" category="{category}" status="pending" -->\n'
        f"## Pattern\n\n{references}\n\n## Proposed Promotion\n\n{PLACEHOLDER}\n\n"
        "- [ ] AGENTS.md -- all agents\n- [x] Action prompt -- coding\n\n"
        "## Decision\n\n- [ ] Approve -- yes\n- [ ] Reject -- no\n"
    )
    return remote.add_discussion("Promotion: recurring feedback", body, category="Loreli", author=author, at=at)


def configure(repository, **settings):
    Repository.objects.filter(pk=repository.pk).update(**settings)


def test_lorelis_discussion_is_adopted_rather_than_duplicated(remote, repository, pattern):
    configure(repository, auto_propose=True)
    theirs = loreli_discussion(remote, pattern, numbers=range(1, 5))
    advance(repository)
    promotion = promotion_of(pattern)
    assert (promotion.state, promotion.discussion_number, promotion.target) == (
        State.DISCUSSING,
        theirs.number,
        "action",
    )
    assert (promotion.rule, remote.discussions) == (pattern.rule, [theirs])


def test_one_opened_since_the_last_poll_is_adopted_too(remote, repository, pattern):
    theirs = loreli_discussion(remote, pattern)
    service.discuss(pattern, CHOICE, LEAD)
    advance(repository)
    advance(repository)
    assert (remote.discussions, promotion_of(pattern).discussion_number) == ([theirs], theirs.number)


@pytest.mark.parametrize("other", [{"author": "outsider"}, {"category": "security"}, {"numbers": range(5, 12)}])
def test_a_discussion_by_an_outsider_or_about_something_else_is_left_alone(remote, repository, pattern, other):
    loreli_discussion(remote, pattern, **other)
    advance(repository)
    assert not Promotion.objects.exists()


def test_an_approved_placeholder_asks_for_a_rule(remote, repository, pattern):
    theirs = loreli_discussion(remote, pattern)
    remote.comment_on_discussion(theirs, "/approve")
    advance(repository)
    assert remote.issues == []
    assert "holds no rule yet" in promotion_of(pattern).attention


@pytest.mark.parametrize(
    ("author", "offset", "issues"), [("maintainer", 0, 1), ("outsider", 0, 2), ("maintainer", 54, 2)]
)
def test_no_issue_is_sent_when_loreli_has_applied_the_discussion(remote, repository, pattern, author, offset, issues):
    theirs = loreli_discussion(remote, pattern)
    remote.edit_discussion(
        theirs, theirs.body.replace(PLACEHOLDER, "Call `tr()`.").replace("[ ] Approve", "[x] Approve")
    )
    remote.close_discussion(theirs)
    remote.add_issue(
        "Apply promotion: x", f"## Reference\n\nPromotion discussion: #{theirs.number + offset}", author=author
    )
    advance(repository)
    assert (len(remote.issues), promotion_of(pattern).item_number) == (issues, remote.issues[-1].number)


def test_nothing_is_proposed_or_tagged_by_default(github, remote, repository):
    remote.add_review(remote.add_pull("New"), "Please add a test for this.", state="CHANGES_REQUESTED")
    advance(repository)
    assert github.writes == []


def test_auto_propose_is_capped_per_day_and_proposes_once(remote, repository):
    configure(repository, auto_propose=True, auto_propose_per_day=1)
    ask_on_github(remote, LOGGER[:5])
    advance(repository)
    advance(repository)
    assert len(remote.discussions) == 1
    for _ in range(2):
        Event.objects.update(created_at=timezone.now() - timedelta(hours=25))
        ask_on_github(remote, TRANSLATE[5:6])
        advance(repository)
        assert len(remote.discussions) == 2


def test_a_posted_tag_is_for_new_reviews_only_and_is_never_counted(github, remote, repository):
    old, new = remote.add_pull("Old"), remote.add_pull("New")
    remote.add_review(old, "Please add a test for this.", state="CHANGES_REQUESTED", at="2020-01-01")
    configure(repository, post_markers_since=timezone.now() - timedelta(minutes=1))
    remote.add_review(new, "Missing test coverage for the parser.", state="CHANGES_REQUESTED")
    github.faults.stored_then(502, method="POST", path="/comments")
    for _ in range(3):
        advance(repository)
    (tag,) = new.comments
    assert '<!-- loreli:feedback category="testing" confidence="' in tag.body
    assert (old.comments, repository.markers.filter(number=new.number).count()) == ([], 1)


@pytest.mark.parametrize(
    ("files", "target"),
    [
        ({}, "agents"),
        ({"CLAUDE.md": "Hello.\n"}, "claude"),
        ({"loreli.yml": "a: 1"}, "action"),
        ({".loreli/x.txt": ""}, "action"),
    ],
)
def test_the_suggested_target(remote, repository, pattern, files, target):
    remote.commit_files({"other.txt": "", **files})
    advance(repository)
    assert Proposer(pattern).suggestion[0] == target
