"""The tools with which a maintainer's agent answers the reading questions. Their docstrings are what it is told."""

import json
from typing import Annotated

from django.db import transaction
from django.urls import reverse
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BeforeValidator, Field

from feedback.actors import Actor, audit
from feedback.detect.service import request_detection
from feedback.models import Repository, Role
from feedback.reading.answers import BadAnswer
from feedback.reading.markers import is_read_by_model
from feedback.reading.planning import plan_questions
from feedback.reading.questions import CODING_AGENT, open_questions, take_answer, text_of
from feedback.reading.service import progress_of
from feedback.scheduling import run_soon
from feedback.storage import storable
from feedback.wording import count, paragraphs
from knowledgesite.api.mcp.caller import Caller
from knowledgesite.api.mcp.lookups import Repo

Key = Annotated[str, Field(max_length=100, description="As `next_question` gave it.")]
Answer = Annotated[
    str,
    # Models send the object itself as often as its text.
    BeforeValidator(lambda value: json.dumps(value) if isinstance(value, dict) else value),
    Field(description="The one JSON object that the question asks for."),
]


def next_question(caller: Caller, repo: Repo) -> str:
    """Gives the next question about a repository's review comments, whose answers let Precedent find the team's
    conventions. Use it only when asked to. Answer with `answer_question`, and repeat until no question is left.
    """
    repository = _repository_to_read(caller, repo)
    plan_questions(repository, most=1)
    question = open_questions(repository).first()
    if question is None:
        return f"No question is left. {_progress(repository)}"
    return paragraphs(
        f"Give your answer to `answer_question`, with the key `{question.key}`. {_progress(repository)}",
        text_of(question),
    )


def answer_question(caller: Caller, repo: Repo, key: Key, answer: Answer) -> str:
    """Stores the answer to a question from `next_question`. It only proposes wording: a person approves each rule."""
    repository = _repository_to_read(caller, repo)
    question = repository.questions.filter(key=storable(key)).first()
    if question is None:
        raise ToolError(f"{repository} has no question {key!r}. Call `next_question` for one that is open.")
    try:
        left = take_answer(question, answer, CODING_AGENT)
    except BadAnswer as cause:
        raise ToolError(f"The answer was not used. {cause}") from cause
    with transaction.atomic():
        detail = f"{question.key}, with the token “{caller.token.name}”"
        audit(Actor.of(caller.token.user), "answered a reading question", detail, repository)
        # Without the lease, this answer may have come in the middle of a detection, which has then missed it.
        request_detection(repository)
        run_soon(repository)
    partly = f" It left {count(left, 'comment')} unread, to be asked again." if left else ""
    return f"The answer is stored.{partly} Call `next_question` to go on."


def _repository_to_read(caller: Caller, name: str) -> Repository:
    repository, address = caller.repository(name), caller.request.build_absolute_uri
    if not repository.allows(caller.token.user, Role.MAINTAINER):
        raise ToolError(f"This takes the role of maintainer in {repository}.")
    if not caller.token.can_write:
        raise ToolError(f"This token is read-only. Create one that may answer at {address(reverse('connect_agent'))}.")
    if not repository.configuration.enabled:
        raise ToolError(f"Precedent is switched off for {repository}. See the repository's settings.")
    # Whether comments go to a model is an administrator's choice, so no tool switches reading on.
    if not is_read_by_model(repository):
        page = address(reverse("reading", args=[repository.pk]))
        raise ToolError(f"Reading is off for {repository}. One of its administrators can switch it on at {page}.")
    return repository


def _progress(repository: Repository) -> str:
    progress = progress_of(repository)
    return f"{progress.read:,} of {count(progress.total, 'review comment')} read."
