from promotions.decisions import service
from promotions.models import Write
from promotions.outbox.delivery import send_due
from tests.builders import CHOICE, LEAD, advance


def action_issues(remote):
    return [issue for issue in remote.issues if issue.title.startswith("Apply promotion")]


def test_an_approval_waits_while_a_blocker_is_open(remote, repository, pattern, discussion):
    blocker, other = remote.add_issue("Set up translations"), remote.add_issue("Related")
    remote.comment_on_discussion(discussion, f"Blocked by #{blocker.number}. See also #{other.number}")
    service.approve(pattern, CHOICE, LEAD)
    advance(repository)
    assert (action_issues(remote), Write.objects.get(kind="issue").blockers) == ([], [blocker.number])
    assert f"once these are closed: #{blocker.number}" in discussion.comments[-1].body
    remote.close_issue(blocker)
    advance(repository)
    assert len(action_issues(remote)) == 1


def test_a_maintainer_can_override_a_blocker(remote, pattern, discussion):
    remote.comment_on_discussion(discussion, f"Depends on #{remote.add_issue('First').number}")
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    assert action_issues(remote) == []
    service.override_blockers(pattern, LEAD)
    send_due()
    assert len(action_issues(remote)) == 1


def test_an_outsider_cannot_block(remote, pattern, discussion):
    remote.comment_on_discussion(discussion, f"Blocked by #{remote.add_issue('Mine').number}", author="outsider")
    service.approve(pattern, CHOICE, LEAD)
    send_due()
    assert len(action_issues(remote)) == 1
