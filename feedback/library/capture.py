"""Capture at a person's request, and the report of what was kept and skipped."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Count, QuerySet

from feedback.actors import Actor
from feedback.collect.rest_objects import ANCHORS
from feedback.digests import digest_of
from feedback.library import decisions
from feedback.library.decisions import LibraryError
from feedback.library.service import library_of, update_library
from feedback.markers import comment_of, marker_key
from feedback.models import Comment, Repository
from feedback.models.library import Appraisal, Disposition, Entry, Status, Trigger
from feedback.records import CommentKind
from feedback.storage import batched
from feedback.text.cleaning import clean, excerpt
from feedback.text.credentials import mask_credentials
from feedback.wording import count

EXCERPT_CHARACTERS = 200
_SOURCE = re.compile(
    r"(?:#|https?://[^/\s]+/(?P<repository>[^/\s]+/[^/\s]+)/pull/)?(?P<number>[0-9]{1,9})(?:[/?][^#\s]*)?"
    r"(?:#(?P<anchor>discussion_r|r|issuecomment-|pullrequestreview-)(?P<comment>[0-9]{1,18}))?"
)


@dataclass(frozen=True, slots=True)
class CaptureAddress:
    number: int
    comment_id: int | None = None
    kind: str = ""


@dataclass(frozen=True, slots=True)
class Line:
    """One line of the capture report."""

    number: int
    github_id: int
    verdict: Disposition
    score: int | None
    text: str
    author: str
    url: str
    entry: Entry | None
    source: str  # As `parse_source` reads it.
    key: str = ""

    @property
    def version(self) -> str:
        """A digest of the finding as the report shows it, with its entry."""
        return digest_of(self.key, self.text, decisions.version_of(self.entry) if self.entry else "")[:16]


def parse_source(typed: str, repository: Repository) -> CaptureAddress:
    match = _SOURCE.fullmatch(typed.strip())
    if not match:
        raise LibraryError(f"{typed.strip()[:100]!r} is not a PR's number, nor the address of a PR or of a comment.")
    if match["repository"] and match["repository"].lower() not in repository.names:
        raise LibraryError(f"That address is in {match['repository']}, not in {repository}.")
    if not match["comment"]:
        return CaptureAddress(int(match["number"]))
    return CaptureAddress(int(match["number"]), int(match["comment"]), ANCHORS.get(match["anchor"], CommentKind.INLINE))


def capture(
    repository: Repository,
    source: CaptureAddress,
    actor: Actor,
    *,
    room: str = "",
    tags: Sequence[str] = (),
    force: bool = False,
    seen: str = "",
) -> list[Line]:
    """Captures the findings of one PR or comment. The caller must hold the repository's lease.

    Force overrides the gate and the score, but never makes a duplicate. With `seen`, the `version` of one line of the
    report, only that finding is captured, and only if it is unchanged.
    """
    require_enabled(repository)
    comment = _comment_in(repository, source)
    update_library(repository)
    wanted = appraisals_of(repository, source)
    if seen:
        wanted = wanted.filter(key__in=[line.key for line in report_lines(repository, wanted) if line.version == seen])
        if not wanted.exists():
            raise LibraryError("Nothing was captured, as that finding has changed since you opened the page.")
    if comment and not wanted.exists() and not force:
        return [_passed_over(comment)]
    captured = set(wanted.filter(entry__status=Status.CAPTURED).values_list("entry", flat=True))
    if force:
        _choose(repository, source, comment, list(wanted.values_list("key", flat=True)))
    for appraisal in wanted.filter(entry__isnull=False).select_related("entry"):
        entry = appraisal.entry
        if entry and (force or (entry.status == Status.CAPTURED and (room or tags))):
            # Whoever names one comment has read it. Nobody vouches for all that was said on a PR.
            decisions.keep(entry, actor, room, tags, is_vouched=comment is not None and entry.key == appraisal.key)
            if entry.pk not in captured and entry.key == appraisal.key:
                Entry.objects.filter(pk=entry.pk).update(trigger=Trigger.MANUAL)
    return report_lines(repository, wanted.select_related("entry").order_by("said_at", "key"))


def require_enabled(repository: Repository) -> None:
    if not repository.configuration.enabled:
        raise LibraryError(f"Capture is turned off in the settings of {repository}.")


def appraisals_of(repository: Repository, source: CaptureAddress) -> QuerySet[Appraisal]:
    appraisals = repository.appraisals.filter(number=source.number)
    if source.comment_id is None:
        return appraisals
    return appraisals.filter(key__contains=f"{source.kind}:{source.comment_id}:")


def tally(appraisals: QuerySet[Appraisal]) -> dict[Disposition, int]:
    totals = dict(appraisals.order_by().values_list("verdict").annotate(total=Count("*")))
    return {verdict: totals.get(verdict.value, 0) for verdict in Disposition}


def summary_of(verdicts: Iterable[Disposition]) -> str:
    totals = Counter(verdicts)
    kept = totals[Disposition.CAPTURED], totals[Disposition.OFFERED], totals[Disposition.DUPLICATE]
    return (
        f"{count(totals.total(), 'finding')}: {kept[0]:,} captured, {kept[1]:,} offered, "
        f"{kept[2]:,} added as evidence and {totals.total() - sum(kept):,} skipped."
    )


def report_lines(repository: Repository, appraisals: Iterable[Appraisal]) -> list[Line]:
    lines = []
    for batch in batched(each for each in appraisals if each.verdict):
        markers = repository.markers.filter(key__in=[each.key for each in batch])
        columns = ("key", "text", "suggestion", "comment__author_login", "comment__url")
        marked = {key: (text or fix or "", login, url) for key, text, fix, login, url in markers.values_list(*columns)}
        for each in batch:
            said = each.finding
            text, author, url = (
                (said["text"], said["author"], said["url"]) if said else marked.get(each.key, ("", "", ""))
            )
            kind, github_id = comment_of(each.key)
            source = _source_of(each.number, kind, github_id)
            verdict = Disposition(each.verdict)
            shown = _shown(text), author, url
            lines.append(Line(each.number, github_id, verdict, each.score, *shown, each.entry, source, each.key))
    return lines


def _passed_over(comment: Comment) -> Line:
    said = _shown(clean(comment.body)), comment.author.handle, comment.url
    source = _source_of(comment.number, comment.kind, comment.github_id)
    return Line(comment.number, comment.github_id, Disposition.OUT_OF_SCOPE, None, *said, None, source)


def _source_of(number: int, kind: str, github_id: int) -> str:
    anchor = next((anchor for anchor, each in ANCHORS.items() if each == kind), "discussion_r")
    return f"{number}#{anchor}{github_id}"


def _shown(text: str) -> str:
    return excerpt(mask_credentials(text[: 5 * EXCERPT_CHARACTERS]), EXCERPT_CHARACTERS)


def _comment_in(repository: Repository, source: CaptureAddress) -> Comment | None:
    pull = repository.pulls.filter(number=source.number).first()
    if pull is None:
        raise LibraryError(f"PR #{source.number} of {repository} is not stored here. Sync or import it first.")
    if source.comment_id is None:
        return None
    comments = pull.comments.filter(github_id=source.comment_id, is_pending=False, is_minimized=False)
    comment = (comments.filter(kind=source.kind) if source.kind else comments).first()
    if comment is None:
        raise LibraryError(f"PR #{source.number} has no comment {source.comment_id}, or it is pending or hidden.")
    return comment


def _choose(repository: Repository, source: CaptureAddress, comment: Comment | None, keys: list[str]) -> None:
    if comment and not keys:
        if not clean(comment.body):
            raise LibraryError("That comment has no words to keep.")
        keys = [marker_key(comment.kind, comment.github_id, 0)]
    library = library_of(repository)
    library.chosen |= dict.fromkeys(keys, source.number)
    library.save(update_fields=["chosen"])
    repository.mark_changed([source.number])
    update_library(repository)
