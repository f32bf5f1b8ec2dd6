import pytest

from feedback.bots import COPILOT_AGENT
from feedback.github import Refused
from feedback.records import Author


def test_a_new_issue_says_what_github_kept(github, origin, api, client_as):
    origin.grant("maintainer", "write")
    kept = api.issues.create("Title", "Body ✓", ["loreli"], ["maintainer"])
    assert (kept.number, kept.url, kept.node_id) == (1, origin.issues[0].url, origin.issues[0].node_id)
    assert (kept.labels, kept.assignees, origin.issues[0].body) == (("loreli",), ("maintainer",), "Body ✓")

    github.add_user("outsider", token="outsider")
    dropped = client_as("outsider").issues.create("Title", "Body", ["loreli"], ["maintainer"])
    assert (dropped.labels, dropped.assignees) == ((), ())


def test_issues_switched_off_are_a_definite_refusal(origin, api):
    origin.has_issues = False
    with pytest.raises(Refused, match="Switch that on") as raised:
        api.issues.create("Title", "Body")
    assert raised.value.status == 410


@pytest.mark.parametrize("name", ["loreli:action", "needs work?", "50% #1"])
def test_a_label_is_created_once(github, origin, api, name):
    api.issues.ensure_label(name, description="long " * 50)
    api.issues.ensure_label(name)
    assert origin.label(name).name == name
    assert len(github.writes) == 1


def test_a_label_that_someone_else_just_created_is_enough(github, origin, api):
    origin.add_label("loreli", color="123456")
    github.faults.status(404, method="GET")
    api.issues.ensure_label("loreli")
    assert origin.label("loreli").color == "123456"


def test_recent_issues_come_lazily_and_without_pulls(github, origin, api):
    for _ in range(120):
        origin.add_issue(body="<!-- marker -->", author="helper[bot]")
    origin.close_issue(120)
    origin.add_pull("A change")
    issues = api.issues.recent()
    newest = next(issues)
    assert (newest.number, newest.is_closed, newest.body) == (120, True, "<!-- marker -->")
    assert newest.author == Author("helper", is_bot=True)
    assert len(github.requests) == 1
    assert [issue.number for issue in issues] == list(range(119, 0, -1))


def test_a_comment_can_be_found_again(origin, api):
    pull = origin.add_pull("A change")
    for _ in range(100):
        origin.add_comment(pull, "Earlier")
    created = api.issues.comment(pull.number, "Ours")
    last = api.issues.comments(pull.number)[100]
    assert (last.body, last.author.handle, last.url, last.node_id) == ("Ours", "standin", created.url, created.node_id)


def test_states_of_any_mix_take_one_request(github, origin, api):
    origin.add_issue()
    origin.close_issue(origin.add_issue())
    merged = origin.add_pull("Merged", files={"a.py": "pass\n"})
    origin.merge_pull(merged)
    origin.close_pull(origin.add_pull("Closed"))
    origin.close_discussion(origin.add_discussion())
    states = api.issues.states([1, 2, 3, 4, 5, 99, 0, 10**12])
    assert {n: s.state for n, s in states.items()} == {1: "open", 2: "closed", 3: "merged", 4: "closed", 5: "closed"}
    assert (states[3].merged_at, states[2].closed_at) == (merged.merged_at, origin.item(2).closed_at)
    assert api.issues.states([]) == {}
    assert len(github.requests) == 1


def test_states_are_told_without_the_right_to_read_discussions(github, origin, client_as):
    origin.add_issue()
    github.add_user("maintainer", token="limited", lacks=["discussions"])
    assert client_as("limited").issues.states([1])[1].state == "open"


def test_copilot_can_be_assigned(origin, api):
    origin.has_copilot = True
    assert len(api.issues.create("Title", "Body", assignees=[COPILOT_AGENT]).assignees) == 1
