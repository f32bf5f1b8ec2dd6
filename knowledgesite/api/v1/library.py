from datetime import date

from django.http import HttpRequest
from ninja import Query, Router
from pydantic import Field

from feedback.library import search
from feedback.library.listing import Entry, FullEntry, describe_entry, describe_fully
from feedback.models import library as models
from feedback.models.library import Room, Status
from knowledgesite.api.v1.common import LARGEST_INTEGER, Id, Page, Scoped, find, page_of, repositories_for

router = Router(tags=["library"])


class EntryFilters(Scoped):
    q: str = Field("", max_length=search.MOST_QUERY_CHARACTERS, description="Matched by meaning and by words.")
    room: Room | None = None
    status: Status = Status.CAPTURED
    tag: str = Field("", max_length=200)
    person: str = Field("", max_length=200)
    since: date | None = None
    until: date | None = None
    pr: int | None = Field(None, ge=0, le=LARGEST_INTEGER)
    path: str = Field("", max_length=1000, description="A file, or a folder that holds it.")


@router.get("/library", response=Page[Entry])
def search_library(request: HttpRequest, filters: Query[EntryFilters]) -> Page[Entry]:
    """The best match first; without `q`, the highest score."""
    conditions = search.Filters(**filters.model_dump(exclude={"q", *Scoped.model_fields}, exclude_none=True))
    ids = search.matching_ids(repositories_for(request, filters.repo), filters.q, conditions)
    entries = search.entries_with(ids[filters.window])
    return page_of(request, filters, len(ids), [describe_entry(entry) for entry in entries])


@router.get("/library/{id}", response=FullEntry)
def get_entry(request: HttpRequest, id: Id) -> FullEntry:
    entry = find(request, models.Entry.objects.select_related("repository").exclude(title=""), id, "entry")
    return describe_fully([entry])[0]
