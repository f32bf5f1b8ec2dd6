from django.http import HttpRequest, HttpResponse
from ninja import Query, Router, Schema
from ninja.errors import HttpError
from pydantic import Field

from knowledgesite.api.bearer import AnyToken
from knowledgesite.api.v1.common import repositories_for
from knowledgesite.api.v1.guidance import MARKDOWN, Budget
from promotions import guidance

router = Router(tags=["rules"], auth=AnyToken())  # These store nothing, so a read-only token may post to them.

MOST_MEGABYTES = 20
DIFF = {"requestBody": {"description": "A unified diff.", "content": {"text/x-diff": {"schema": {"type": "string"}}}}}


class Change(Schema):
    repo: str = Field(max_length=201, description="OWNER/NAME.")
    limit: int = Field(guidance.DEFAULT_LENGTH, ge=1, le=200, description="The most rules to give.")


class ChangeAndBudget(Change, Budget):
    pass


@router.post("/checklist", response=guidance.Checklist, openapi_extra=DIFF)
def get_checklist(request: HttpRequest, change: Query[Change]) -> guidance.Checklist:
    """The rules in force that the diff in the body is most likely to be asked about."""
    repository = repositories_for(request, change.repo).get()
    diff = request.read(MOST_MEGABYTES * 1024**2)
    if request.read(1):
        raise HttpError(413, f"The diff is over {MOST_MEGABYTES} MB. Leave out generated files: `git diff ':!vendor'`.")
    return guidance.checklist_for(repository, guidance.decoded(diff), change.limit)


@router.post("/checklist.md", openapi_extra=DIFF | MARKDOWN)
def get_checklist_as_markdown(request: HttpRequest, change: Query[ChangeAndBudget]) -> HttpResponse:
    """The same for an agent's prompt."""
    prompt = guidance.checklist_as_prompt(get_checklist(request, change), change.budget)
    return HttpResponse(prompt, "text/markdown; charset=utf-8")
