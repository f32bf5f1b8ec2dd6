"""What became of a request, from its thread."""

import json

import pytest
from django.core.management import call_command

from feedback.classify.markers import Conversation, Policy, find_markers
from feedback.models import Marker
from feedback.records import Author
from tests.builders import CONTRIBUTOR, MAINTAINER, comment, imported, pull, rest_export

BOT = Author.of("coderabbitai[bot]")
OWNER = Author("owner", association="OWNER")
REQUEST = "Add a type annotation to this lambda."
REFUSED, TAKEN_UP = True, False


def thread(asker, *replies, pull_author=OWNER, request=REQUEST, **state):
    opening = comment(1, request, author=asker, **state)
    answers = [comment(1, text, author=author, reply_to_id=opening.github_id) for author, text in replies]
    return find_markers(Conversation(1, pull_author, [opening, *answers]), Policy())


def verdict(*args, **kwargs):
    response = thread(*args, **kwargs)[0].response
    return response and response.is_refused


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("No", REFUSED),
        ("Nope, too noisy.", REFUSED),
        ("@coderabbitai that's a false positive", REFUSED),
        ("> Add a type annotation\n\nWon’t fix.", REFUSED),
        ("We never annotate lambdas.", REFUSED),
        ("Good point, but this is intentional.", REFUSED),
        ("By design. Added a comment to say so.", REFUSED),
        ("Please stop flagging these", REFUSED),
        ("I'd rather leave it as is.", REFUSED),
        ("👎", REFUSED),
        ("误报", REFUSED),
        ("Done.", TAKEN_UP),
        ("Good catch, thanks!", TAKEN_UP),
        ("No, you're right. Fixed in 0a1b2c3.", TAKEN_UP),
        ("That was not intentional, will fix", TAKEN_UP),
        ("No idea.", None),
        ("No problem", None),
        ("Is this a false positive?", None),
        ("Won't fix in this PR, it needs a follow-up.", None),
        ("I don't understand.", None),
    ],
)
def test_a_members_reply_to_a_bot(reply, expected):
    assert verdict(BOT, (OWNER, reply)) is expected


@pytest.mark.parametrize(
    ("asker", "replies", "pull_author", "expected"),
    [
        (BOT, [(CONTRIBUTOR, "No."), (BOT, "You're right, I withdraw it.")], CONTRIBUTOR, None),
        (BOT, [(MAINTAINER, "No.")], CONTRIBUTOR, REFUSED),
        (BOT, [(OWNER, "Lambdas take none."), (BOT, "Understood, I withdraw it.")], OWNER, REFUSED),
        (BOT, [(OWNER, "No."), (BOT, "It should still have one.")], OWNER, REFUSED),
        (BOT, [(OWNER, "No."), (MAINTAINER, "We want it."), (OWNER, "Done")], OWNER, TAKEN_UP),
        (BOT, [(OWNER, "No."), (MAINTAINER, "Please do add it.")], OWNER, None),
        (MAINTAINER, [(CONTRIBUTOR, "No, I disagree.")], CONTRIBUTOR, None),
        (MAINTAINER, [(OWNER, "No, I disagree.")], OWNER, None),
        (MAINTAINER, [(CONTRIBUTOR, "Won't fix."), (MAINTAINER, "OK, but please do.")], CONTRIBUTOR, None),
        (MAINTAINER, [(CONTRIBUTOR, "Won't fix."), (MAINTAINER, "Fair enough.")], CONTRIBUTOR, REFUSED),
        (MAINTAINER, [(OWNER, "Not our style.")], CONTRIBUTOR, REFUSED),
        (MAINTAINER, [(OWNER, "Not our style."), (MAINTAINER, "It is in the guide.")], CONTRIBUTOR, None),
        (CONTRIBUTOR, [(OWNER, "Not our style.")], OWNER, REFUSED),
    ],
)
def test_only_the_teams_word_refuses(asker, replies, pull_author, expected):
    assert verdict(asker, *replies, pull_author=pull_author) is expected


@pytest.mark.parametrize(
    ("request_text", "reply"),
    [("Do we need this import?", "No."), ("Don't use `print` here.", "We don't use it anywhere else either.")],
)
def test_a_no_can_agree(request_text, reply):
    assert verdict(CONTRIBUTOR, (OWNER, reply), request=request_text) is None


@pytest.mark.parametrize(
    ("asker", "pull_author", "state", "expected"),
    [
        (BOT, OWNER, {}, None),
        (BOT, OWNER, {"thumbs": -1, "is_resolved": True}, REFUSED),
        (BOT, CONTRIBUTOR, {"thumbs": -1}, None),
        (MAINTAINER, OWNER, {"thumbs": -1}, None),
        (BOT, OWNER, {"thumbs": 1}, TAKEN_UP),
        (BOT, OWNER, {"is_outdated": True}, TAKEN_UP),
        (MAINTAINER, OWNER, {"is_resolved": True}, TAKEN_UP),
    ],
)
def test_without_a_reply_the_threads_state_decides(asker, pull_author, state, expected):
    assert verdict(asker, pull_author=pull_author, **state) is expected


def test_a_refusal_outweighs_a_changed_line_and_is_no_request_itself():
    reply = (MAINTAINER, "No, we don't add type annotations to lambdas.")
    [marker] = thread(BOT, reply, pull_author=CONTRIBUTOR, is_outdated=True)
    assert (marker.response.is_refused, marker.response.reply.body) == (True, reply[1])


@pytest.mark.django_db
def test_an_import_reads_reactions_and_changed_lines(tmp_path):
    states = [
        {"reactions": {"+1": 1, "-1": 2}},
        {"reactions": {"+1": 1, "-1": 1}, "line": 4, "original_line": 3},
        {"line": None, "original_line": 3},
        {"original_line": 3},
    ]
    rows = [
        row | state | {"user": {"login": BOT.handle}}
        for row, state in zip(rest_export([REQUEST] * 4), states, strict=True)
    ]
    (tmp_path / "comments.json").write_text(json.dumps(rows))
    call_command("import_history", "acme/app", tmp_path)
    assert list(Marker.objects.order_by("number").values_list("is_refused", "response")) == [
        (True, {"sign": "reaction"}),
        (False, None),
        (False, {"sign": "changed"}),
        (False, None),
    ]


@pytest.mark.django_db
def test_a_refused_finding_stays_out_of_the_library():
    finding = comment(1, "P1: Always validate redirect URLs against the allowed hosts.", author=BOT)
    repository = imported([pull(1), finding, comment(1, "False positive.", reply_to_id=finding.github_id)])
    assert repository.appraisals.get().verdict == "refused"
