"""Passes the questions through a folder, so that a maintainer's own coding agent can answer them with no key."""

import json
from pathlib import Path

from feedback.models import Repository
from feedback.reading.answers import BadAnswer
from feedback.reading.planning import plan_questions
from feedback.reading.questions import CODING_AGENT, open_questions, take_answer, text_of
from feedback.wording import count

QUESTION, ANSWER = ".question.md", ".answer.json"


def exchange(repository: Repository, folder: Path) -> list[str]:
    """Takes in the folder's answers, and leaves a file there for each open question and no other.

    Returns what was wrong with the answers. Their files are never changed or removed.
    """
    folder.mkdir(parents=True, exist_ok=True)
    plan_questions(repository)
    problems = [problem for file in sorted(folder.glob(f"*{ANSWER}")) if (problem := _take(repository, file))]
    plan_questions(repository)
    questions = {f"{question.key}{QUESTION}": question for question in open_questions(repository)}
    for file in folder.glob(f"*{QUESTION}"):
        if file.name not in questions:
            file.unlink()
    for name, question in questions.items():
        where = f"Save your answer beside this file, as `{question.key}{ANSWER}`.\n\n"
        (folder / name).write_text(where + text_of(question), encoding="utf-8")
    return problems


def _take(repository: Repository, file: Path) -> str:
    question = repository.questions.filter(key=file.name.removesuffix(ANSWER)).first()
    if question is None:
        return f"{file.name} answers no question that {repository} has, and was not used."
    if not question.is_open:
        return ""
    content = file.read_bytes()
    try:
        left = take_answer(question, content.decode(json.detect_encoding(content), "replace"), CODING_AGENT)
    except BadAnswer as cause:
        return f"{file.name} was not used. {cause}"
    return f"{file.name} left {count(left, 'comment')} unread, to be asked again." if left else ""
