"""`read --folder`, with a made-up agent that answers the files."""

import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from tests.model_standin import MONEY, answer, lines_of


def run(folder):
    out, err = StringIO(), StringIO()
    call_command("read", "acme/app", "--folder", str(folder), stdout=out, stderr=err)
    return out.getvalue(), err.getvalue()


def questions(folder):
    return sorted(folder.glob("*.question.md"))


def answer_file(question):
    return question.with_name(question.name.replace(".question.md", ".answer.json"))


def answer_all(folder, encoding="utf-8"):
    for question in questions(folder):
        answer_file(question).write_text(json.dumps(answer(question.read_text()), indent=1), encoding, newline="\r\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_agent_answers_until_no_question_is_left(model, repository, tmp_path, encoding):
    folder = tmp_path / "new"
    for step in ("read", "join"):
        out, err = run(folder)
        assert ("1 question left" in out, err) == (True, "")
        assert [question.name.partition("-")[0] for question in questions(folder)] == [step]
        answer_all(folder, encoding)
    out, err = run(folder)
    assert "5 of 5 review comments read.\nNo question is left." in out
    assert (questions(folder), err, model.requests) == ([], "", [])
    assert repository.patterns.get(strength="open").rule == MONEY


def test_a_bad_answer_is_named_and_kept_and_its_question_says_why(repository, tmp_path):
    run(tmp_path)
    [question] = questions(tmp_path)
    answer_file(question).write_text('{"rules": {"6": []}}')
    (tmp_path / "typo.answer.json").write_text("{}")
    _, err = run(tmp_path)
    assert f"{answer_file(question).name} was not used. It names the number 6" in err
    assert "typo.answer.json answers no question" in err
    assert "An earlier answer was not used. It names the number 6" in question.read_text()
    assert answer_file(question).exists()


def test_what_a_partial_answer_left_out_is_asked_again(repository, tmp_path):
    run(tmp_path)
    answer_file(questions(tmp_path)[0]).write_text('{"rules": {"1": [], "2": [], "3": []}}')
    assert "left 2 comments unread" in run(tmp_path)[1]
    [question] = questions(tmp_path)
    assert len(lines_of(question.read_text())) == 2


def test_a_deleted_comment_leaves_its_question_and_the_rest_of_the_answer_counts(repository, tmp_path):
    run(tmp_path)
    [question] = questions(tmp_path)
    reply = answer(question.read_text())
    repository.comments.filter(number=1).delete()
    run(tmp_path)
    assert "drift" not in question.read_text()
    answer_file(question).write_text(json.dumps(reply))
    assert "4 of 4 review comments read" in run(tmp_path)[0]


def test_a_folder_that_cannot_be_used_is_named(repository, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CommandError, match="file cannot be used"):
        run(tmp_path / "file")


def test_without_a_folder_or_a_model_it_says_what_to_set(repository):
    with pytest.raises(CommandError, match="Set PRECEDENT_MODEL_URL"):
        call_command("read", "acme/app")
