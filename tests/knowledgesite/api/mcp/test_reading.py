import json

import pytest

from feedback.actors import COMMAND_LINE
from feedback.models import AuditEvent, Reading, ReadingState, Role
from feedback.reading.asking import ask_endpoint
from feedback.reading.folder import exchange
from feedback.reading.service import switch_off, switch_on
from feedback.scheduling import due
from tests.builders import advance, asked, imported
from tests.mcp_client import key_of
from tests.model_standin import AMOUNTS, MONEY, ModelStandin, answer, lines_of

APP = {"repo": "acme/app"}
READING_TOOLS = {"next_question": APP, "answer_question": APP | {"key": "read-0", "answer": "{}"}}


@pytest.fixture
def repository(transactional_db):
    repository = imported(asked(AMOUNTS))
    switch_on(repository, COMMAND_LINE, use_endpoint=False)
    return repository


@pytest.fixture
def reader(agent, member, repository):
    return agent(member(repository, Role.MAINTAINER), can_write=True)


def test_an_agent_answers_until_no_question_is_left_and_a_person_still_decides(reader, repository):
    assert list(reader.tools()) == ["guidance", "checklist", "search", *READING_TOOLS]
    advance(repository)
    assert not due().exists()

    keys = reader.read_all("acme/app")
    assert [key.partition("-")[0] for key in keys] == ["read", "join"]
    assert reader.call("next_question", **APP) == "No question is left. 5 of 5 review comments read."
    assert due().get().repository == repository
    advance(repository)
    assert repository.patterns.get(strength="open").rule == MONEY
    assert not repository.promotions.exists()
    assert AuditEvent.objects.filter(action="answered a reading question", actor="maintainer").count() == 2


def test_a_bad_answer_is_refused_with_its_cause_and_a_partial_one_is_asked_again(reader):
    key = key_of(reader.call("next_question", **APP))
    for bad, cause in (("No idea.", "not one whole JSON object"), ({"rules": {"6": []}}, "names the number 6")):
        assert cause in reader.refusal("answer_question", **APP, key=key, answer=bad)
    assert "An earlier answer was not used. It names the number 6" in reader.call("next_question", **APP)
    assert "has no question 'ty\\x00po'" in reader.refusal("answer_question", **APP, key="ty\0po", answer="{}")
    assert not Reading.objects.exists()

    partial = '```json\n{"rules": {"1": [], "2": [], "3": []}}\n```'
    assert "left 2 comments unread" in reader.call("answer_question", **APP, key=key, answer=partial)
    assert "answered already" in reader.refusal("answer_question", **APP, key=key, answer=partial)
    assert len(lines_of(reader.call("next_question", **APP))) == 2


def test_the_folder_has_the_same_queue(reader, repository, tmp_path):
    exchange(repository, tmp_path)
    [file] = tmp_path.iterdir()
    key = file.name.partition(".")[0]
    assert key_of(reader.call("next_question", **APP)) == key
    reader.call("answer_question", **APP, key=key, answer=json.dumps(answer(file.read_text())))
    exchange(repository, tmp_path)
    assert [each.name[:4] for each in tmp_path.iterdir()] == ["join"]


def test_an_agent_that_is_quicker_than_the_endpoint_is_no_failure_of_the_endpoint(reader, repository, settings):
    def too_late(request):
        reader.read_all("acme/app")
        return answer(request.question)

    with ModelStandin() as model:
        settings.MODEL_URL, settings.MODEL_NAME = model.url, "small"
        switch_on(repository, COMMAND_LINE, use_endpoint=True)
        model.script(too_late)
        run = ask_endpoint(repository, lambda phrase: None)
    assert (run.calls, run.has_failed, run.problem) == (1, False, "")
    assert set(Reading.objects.values_list("read_by", flat=True)) == {"a coding agent"}


@pytest.mark.parametrize(
    ("role", "can_write", "cause"),
    [(Role.VIEWER, True, "takes the role of maintainer in acme/app"), (Role.ADMINISTRATOR, False, "is read-only")],
)
def test_it_takes_both_a_maintainer_and_a_token_that_may_write(agent, member, repository, role, can_write, cause):
    refused = agent(member(repository, role), can_write=can_write)
    assert not refused.tools().keys() & READING_TOOLS
    for tool, arguments in READING_TOOLS.items():
        assert cause in refused.refusal(tool, **arguments)
    assert not repository.questions.exists()


def test_a_role_in_one_repository_gives_nothing_in_another(agent, member, repository):
    user = member(imported([], "acme/other"), Role.ADMINISTRATOR)
    stranger = agent(user, can_write=True)
    for tool, arguments in READING_TOOLS.items():
        assert "no repository 'acme/app' that you may see" in stranger.refusal(tool, **arguments)
    repository.memberships.create(user=user, role=Role.VIEWER)
    for tool, arguments in READING_TOOLS.items():
        assert "takes the role of maintainer" in stranger.refusal(tool, **arguments)


def test_no_tool_switches_reading_on(reader, repository):
    switch_off(repository, COMMAND_LINE)
    for tool, arguments in READING_TOOLS.items():
        assert f"/repositories/{repository.pk}/reading/" in reader.refusal(tool, **arguments)
    assert not ReadingState.objects.get().is_on
