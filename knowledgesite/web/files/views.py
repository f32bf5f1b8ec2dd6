"""The Files page: each target as it will be, and its waiting rules."""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_http_methods

from feedback.models import Repository, Role
from feedback.wording import count
from knowledgesite.web.common.access import require_role, scope_of
from knowledgesite.web.files.forms import FileForm, typed_in
from knowledgesite.web.patterns.forms import DateForm, errors_of
from promotions.decisions.arranging import CHANGED_MEANWHILE, arrange, record_file
from promotions.models import Promotion
from promotions.proposals.files import CHANGING, Plan, PlannedFile, plan_files
from promotions.rulefiles.diff import unified_diff
from promotions.rulefiles.document import Document
from promotions.rulefiles.placement import writable_path
from promotions.rulefiles.records import RuleFileError
from promotions.rulefiles.section import headings_of, title_of
from promotions.rulefiles.service import MAX_FILE_BYTES
from promotions.rulefiles.sizes import SIZE_WARNING
from promotions.transitions import Conflict, DecisionError

MOST_TABS = 12  # Files that rules wait for are shown even beyond this.


@require_http_methods(["GET", "HEAD", "POST"])
def files(request: HttpRequest) -> HttpResponse:
    scope = scope_of(request)
    if len(scope.repositories) != 1 and request.method != "POST":
        waiting = Promotion.objects.filter(repository__in=scope.repositories, state__in=CHANGING)
        counts = Counter(waiting.values_list("repository", flat=True))
        listed = sorted(((each, counts[each.pk]) for each in scope.repositories), key=lambda pair: -pair[1])
        return render(request, "files/repositories.html", {"repositories": listed})
    repository = _repository(request)
    if request.method != "POST":
        return _page(request, repository, {})
    typed = typed_in(request.POST)
    try:
        return _save(request, repository, typed)
    except DecisionError as error:
        return _page(request, repository, typed, str(error))


@require_http_methods(["GET", "POST"])
def download(request: HttpRequest) -> HttpResponse:
    """Sends the file at `path`, or else one patch for all files. Nothing that is uploaded with the request is kept."""
    repository, path = _repository(request), request.GET.get("path", "")
    try:
        copies = dict(_copies(request))
        plan = plan_files(repository, copies)
        if problems := [
            each.problem for each in plan.changes.results if each.problem and each.promotion.path in copies
        ]:
            raise RuleFileError(problems[0])
        if path:
            text, name, kind = plan.changes.after.text_of(path), posixpath.basename(path), "text/markdown"
            if text is None or path not in plan.files:
                raise RuleFileError(f"No rule is written to {path}.")
        else:
            text, name, kind = "".join(map(unified_diff, plan.changes.edits)), "rules.patch", "text/x-diff"
            if not text:
                raise RuleFileError("No approved rule would change a file, so there is no patch.")
    except RuleFileError as error:
        return _page(request, repository, {}, f"Nothing was downloaded. {error}")
    disposition = content_disposition_header(True, name) or ""
    return HttpResponse(text, f"{kind}; charset=utf-8", headers={"Content-Disposition": disposition})


def _repository(request: HttpRequest) -> Repository:
    repositories = scope_of(request).repositories
    if len(repositories) != 1:
        raise Http404
    return repositories[0]


def _copies(request: HttpRequest) -> Iterator[tuple[str, str]]:
    for path in request.FILES:
        content = request.FILES.getlist(path)[0].read(MAX_FILE_BYTES + 1)
        text = content.decode(errors="replace")
        if len(content) > MAX_FILE_BYTES or text.encode() != content or "\0" in text:
            raise RuleFileError(f"Your copy of {path} is too large or is not UTF-8 text.")
        yield path, text


def _save(request: HttpRequest, repository: Repository, typed: Mapping[str, str]) -> HttpResponse:
    actor = require_role(request, repository)
    path, version, move = request.GET.get("path", ""), request.POST.get("version", ""), request.POST.get("move", "")
    if "landed" in request.POST:
        if typed:
            raise DecisionError("Nothing was recorded. Save your changes first, and download the file again.")
        if not (date := DateForm(request.POST)).is_valid():
            raise DecisionError(f"Nothing was recorded. {errors_of(date)}")
        total = record_file(repository, path, date.cleaned_data["date"], actor, version=version)
        messages.success(request, f"Recorded {count(total, 'change')} to {path}.")
        return redirect(_address(repository, path))
    file = plan_files(repository).files.get(path)
    if file is None or file.version != version:
        raise Conflict(CHANGED_MEANWHILE)
    form = FileForm(file, typed)
    if typed.keys() - form.fields.keys():
        raise Conflict("Nothing was changed, because a rule that you edited has gone to GitHub meanwhile.")
    if not form.is_valid():
        raise DecisionError(f"Nothing was changed. {errors_of(form)}")
    plan = arrange(repository, path, form.drafts(move), actor, version=version)
    if typed or not move:
        messages.success(request, f"Saved the rules for {path}.")
    if path not in plan.files:  # A file of one rule is named after it.
        path = next(each.path for each in plan.files.values() if _ids(each) & _ids(file))
    return redirect(_address(repository, path))


def _ids(file: PlannedFile) -> set[int]:
    return {result.promotion.pk for result in file.results}


def _address(repository: Repository, path: str) -> str:
    return f"{reverse('files')}?{urlencode({'repo': repository.full_name, 'path': path}, safe='/')}"


def _page(request: HttpRequest, repository: Repository, typed: Mapping[str, str], error: str = "") -> HttpResponse:
    plan = plan_files(repository)
    listed = list(plan.files.values())
    file = plan.files.get(request.GET.get("path", "")) or next(iter(listed), None)
    context: dict[str, Any] = {
        "repository": repository,
        "error": error,
        "tabs": [each for index, each in enumerate(listed) if index < MOST_TABS or each.results or each is file],
        "edits": plan.changes.edits,
        "shared_paths": [each.path for each in listed if each.sections or (each.results and each.before)],
        "today": timezone.localdate(),
        "knows_files": plan.before.is_read,
        "can_decide": repository.allows(request.user, Role.MAINTAINER),
        "homeless": list(typed.values()),
    }
    if file:
        form = FileForm(file, typed)
        context |= _file_context(plan, file) | {"form": form, "homeless": form.homeless}
    return render(request, "files/files.html", context)


def _file_context(plan: Plan, file: PlannedFile) -> dict[str, Any]:
    document = Document(file.after or "")
    edits = [result.edit for result in file.results if result.edit]
    warnings = [warning for edit in edits for warning in edit.warnings if not warning.startswith(SIZE_WARNING)]
    if not file.results:
        try:
            writable_path(plan.before.files, file.path)
        except RuleFileError as error:
            warnings.append(str(error))
    return {
        "file": file,
        "lines": list(_lines(Document(file.before or "").lines, document.lines)),
        "titles": dict.fromkeys(title_of(document, heading) for heading in headings_of(document)),
        "warnings": dict.fromkeys(warnings),
    }


def _lines(old: list[str], new: list[str]) -> Iterator[tuple[str, int | None, str, str]]:
    """Yields each line's kind, its number in the new file, its text, and our hidden mark."""
    for tag, old_start, old_end, start, end in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            yield from (("removed", None, line, "") for line in old[old_start:old_end])
        for number, line in enumerate(new[start:end], start + 1):
            text, opening, rest = line.partition("<!-- precedent:")
            yield "same" if tag == "equal" else "added", number, text, opening + rest
