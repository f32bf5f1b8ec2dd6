"""An entry's page, and what people do there."""

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from feedback.detect.journal import CorrectionError
from feedback.library import decisions
from feedback.library.decisions import LibraryError
from feedback.library.threads import discussions_of
from feedback.models import Role
from feedback.models.library import Entry, EntryLink, Status
from feedback.text.cleaning import excerpt
from knowledgesite.web.common.access import require_role, visible
from knowledgesite.web.library.forms import EntryForm

MOST_SHOWN = 20
HUNK_LINES = 6
HUNK_WIDTH = 300
ACTIONS = {"accept": decisions.accept, "dismiss": decisions.dismiss, "undo": decisions.undo}


def _visible_entry(request: HttpRequest, pk: int) -> Entry:
    return get_object_or_404(visible(request, Entry.objects.select_related("repository").exclude(title="")), pk=pk)


@require_GET
def show(request: HttpRequest, pk: int) -> HttpResponse:
    entry = _visible_entry(request, pk)
    thread = discussions_of([entry])[entry.pk]
    source = next((each for each in thread if f":{each.github_id}:" in entry.key), None)
    duplicates = entry.evidence.exclude(key=entry.key).order_by("-said_at")
    links = _links(entry)
    context = {
        "entry": entry,
        "repository": entry.repository,
        "seen": decisions.version_of(entry),
        "pull": entry.repository.pulls.filter(number=entry.number).only("title", "url", "repository").first(),
        "source": source,
        "hunk": "\n".join(line[:HUNK_WIDTH] for line in source.diff_hunk.splitlines()[-HUNK_LINES:]) if source else "",
        "thread": thread[:MOST_SHOWN],
        "thread_length": len(thread),
        "duplicates": duplicates[:MOST_SHOWN],
        "duplicate_count": duplicates.count(),
        "opposed": [other for other, contradicts in links if contradicts],
        "related": [other for other, contradicts in links if not contradicts],
        "pattern": decisions.pattern_holding(entry),
        "own_pattern": decisions.own_pattern(entry),
        "can_decide": entry.repository.allows(request.user, Role.MAINTAINER),
    }
    return render(request, "library/entry.html", context)


def _links(entry: Entry) -> list[tuple[Entry, bool]]:
    is_live = Q(newer=entry) & ~Q(older__status=Status.DISMISSED) | Q(older=entry) & ~Q(newer__status=Status.DISMISSED)
    links = EntryLink.objects.filter(is_live).select_related("newer", "older").order_by("-contradicts", "-similarity")
    return [(link.older if link.newer_id == entry.pk else link.newer, link.contradicts) for link in links[:MOST_SHOWN]]


@require_http_methods(["GET", "POST"])
def edit(request: HttpRequest, pk: int) -> HttpResponse:
    entry = _visible_entry(request, pk)
    actor = require_role(request, entry.repository)
    initial = {name: getattr(entry, name) for name in ("title", "decision", "suggested_fix", "room")}
    initial |= {"tags": ", ".join(entry.tags), "seen": decisions.version_of(entry)}
    form = EntryForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        try:
            decisions.edit(entry, form.as_edit(), actor, form.cleaned_data["seen"])
            messages.success(request, "Saved. The entry no longer follows its comment.")
            return redirect(entry)
        except LibraryError as error:
            # What was typed stays in the form, beside the new wording, and a second save goes through.
            form.data = {**request.POST.dict(), "seen": initial["seen"]}
            now = f"“{entry.title}”, “{excerpt(entry.decision, 500)}”, in {entry.room}, tagged “{initial['tags']}”"
            form.add_error(None, f"{error} It says: {now}. Save again to replace that with yours.")
    return render(request, "library/edit.html", {"entry": entry, "repository": entry.repository, "form": form})


@require_POST
def decide(request: HttpRequest, pk: int) -> HttpResponse:
    entry = _visible_entry(request, pk)
    actor, action = require_role(request, entry.repository), request.POST.get("action", "")
    from_list = "from_list" in request.POST
    try:
        if action not in ACTIONS:
            raise LibraryError("Choose to accept, dismiss or undo.")
        ACTIONS[action](entry, actor, request.POST.get("seen", ""))
        done = {"accept": "Accepted", "dismiss": "Dismissed", "undo": _undone(entry)}[action]
        link = entry.get_absolute_url() if from_list else ""
        messages.success(request, f"{done}: {excerpt(entry.title, 70)}", extra_tags=link)
    except LibraryError as error:
        messages.error(request, str(error))
    return redirect(f"{reverse('library')}?{request.GET.urlencode()}" if from_list else entry)


def _undone(entry: Entry) -> str:
    if entry.status == Status.DISMISSED:
        return "Put back"
    return "Discarded the edits" if entry.edited_at else "No longer accepted"


@require_POST
def promote(request: HttpRequest, pk: int) -> HttpResponse:
    entry = _visible_entry(request, pk)
    try:
        return redirect(decisions.promote(entry, require_role(request, entry.repository), request.POST.get("seen", "")))
    except (LibraryError, CorrectionError) as error:
        messages.error(request, str(error))
        return redirect(entry)
