import pytest

from feedback.github import Refused


def test_a_discussion_is_created_changed_and_closed(origin, api):
    created = api.discussions.create("loreli", "Title", "Body")
    discussion = origin.item(created.number)
    assert (discussion.category.name, discussion.url) == ("Loreli", created.url)
    comment = api.discussions.comment(created.node_id, "Approved.")
    api.discussions.close(created.node_id)
    assert (discussion.body, discussion.closed, discussion.comments[0].url) == ("Body", True, comment.url)
    api.discussions.reopen(created.node_id)
    assert not discussion.closed


def test_a_missing_category_is_explained_and_the_others_offered(github, api):
    with pytest.raises(Refused, match=r"New category.*General, Loreli"):
        api.discussions.create("Rules", "Title", "Body")
    assert github.writes == []


def test_discussions_switched_off_are_explained(origin, api):
    origin.has_discussions = False
    with pytest.raises(Refused, match="switched off"):
        api.discussions.create("Loreli", "Title", "Body")


def test_recent_discussions_come_lazily(github, origin, api):
    for _ in range(60):
        origin.add_discussion()
    recent = api.discussions.recent()
    assert (next(recent).number, len(github.requests)) == (60, 1)
    assert [discussion.number for discussion in recent] == list(range(59, 0, -1))


def test_several_are_read_whole_in_one_request(github, origin, api):
    edited, untouched = origin.add_discussion(body="First", author="standin"), origin.add_discussion()
    origin.edit_discussion(edited, "Second", by="outsider")
    origin.edit_discussion(edited, "Third", by="maintainer")
    origin.delete_revision(edited.edits[1])
    comment = origin.comment_on_discussion(edited, "/approve")
    origin.edit_comment(origin.comment_on_discussion(edited, "Yes", reply_to=comment), "No", by="outsider")

    found = api.discussions.read([edited.number, untouched.number, 99])

    assert (found.keys(), len(github.requests)) == ({1, 2}, 1)
    edits = [(edit.editor.login, edit.text) for edit in found[1].edits]
    assert edits == [("standin", "First"), ("outsider", None), ("maintainer", "Third")]
    command, reply = found[1].comments
    assert (command.body, command.editor) == ("/approve", None)
    assert (reply.editor.login, reply.reply_to_id) == ("outsider", comment.id)
    assert (found[1].are_edits_complete, found[2].are_edits_complete, found[2].edits) == (True, True, ())


@pytest.mark.parametrize(("count", "is_complete"), [(30, True), (110, False)])
def test_a_history_that_github_may_have_cut_is_incomplete(origin, api, count, is_complete):
    discussion = origin.add_discussion()
    for number in range(count):
        origin.edit_discussion(discussion, f"Version {number}")
    whole = api.discussions.read([1])[1]
    assert (whole.are_edits_complete, whole.edits[-1].text) == (is_complete, f"Version {count - 1}")
