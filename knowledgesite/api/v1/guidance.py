from typing import Annotated

from django.http import HttpRequest, HttpResponse
from ninja import Query, Router, Schema
from pydantic import BaseModel, Field

from feedback.library.listing import Entry, describe_entry
from knowledgesite.api.v1.common import LARGEST_INTEGER, repositories_for
from promotions import guidance

router = Router(tags=["library"])

MARKDOWN = {"responses": {200: {"description": "OK", "content": {"text/markdown": {"schema": {"type": "string"}}}}}}


class ApplyingRule(BaseModel):
    pattern: int
    rule: str
    scope: list[str]
    path: str = Field(description="The file that holds the rule.")


class Guidance(BaseModel):
    repository: str
    paths: list[str]
    paths_are_partial: bool = Field(description="The PR's files are known only in part.")
    rules: list[ApplyingRule]
    entries: list[Entry] = Field(description="On these paths, best first.")
    entry_count: int = Field(description="Of all on these paths, of which `entries` may be only the best.")
    nearby: list[Entry] = Field(description="Accepted by a maintainer, on other files in the same folders or on none.")


class Files(Schema):
    repo: str = Field(max_length=201, description="OWNER/NAME.")
    path: list[Annotated[str, Field(max_length=guidance.LONGEST_PATH)]] = Field(
        [], description="A file or folder. Repeat it for more."
    )
    pr: int | None = Field(None, ge=0, le=LARGEST_INTEGER, description="Stands for the files of this PR.")


class Budget(Schema):
    budget: int = Field(
        guidance.DEFAULT_BUDGET, ge=guidance.SMALLEST_BUDGET, le=1_000_000, description="In characters."
    )


class FilesAndBudget(Files, Budget):
    pass


@router.get("/guidance", response=Guidance)
def get_guidance(request: HttpRequest, files: Query[Files]) -> Guidance:
    """The rules and library entries that apply to some files."""
    found = _find(request, files)
    return Guidance(
        repository=found.repository.full_name,
        paths=found.paths,
        paths_are_partial=found.has_partial_paths,
        rules=[
            ApplyingRule(
                pattern=each.promotion.pattern_id, rule=each.text, scope=each.promotion.scope, path=each.promotion.path
            )
            for each in found.rules
        ],
        entries=[describe_entry(entry) for entry in found.entries],
        entry_count=found.entry_count,
        nearby=[describe_entry(entry) for entry in found.nearby],
    )


@router.get("/guidance.md", openapi_extra=MARKDOWN)
def get_guidance_as_markdown(request: HttpRequest, files: Query[FilesAndBudget]) -> HttpResponse:
    """The same for an agent's prompt. It holds only words that someone with write access stands behind."""
    return HttpResponse(guidance.as_prompt(_find(request, files), files.budget), "text/markdown; charset=utf-8")


def _find(request: HttpRequest, files: Files) -> guidance.Guidance:
    return guidance.guidance_for(repositories_for(request, files.repo).get(), files.path, files.pr)
