"""Finds what applies to some paths, or to the files of a PR."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from feedback.library.listing import Row, entry_rows
from feedback.library.paths import folder_of, normal_path, places_holding
from feedback.library.search import BEST_FIRST, entries_with
from feedback.models import Repository, Tree
from feedback.models.library import Disposition, Entry, Status
from feedback.storage import storable
from promotions.models import Promotion
from promotions.rulefiles.stale_paths import missing_paths
from promotions.states import IN_FORCE, State

MOST_PATHS = 3000  # As many as GitHub lists for a PR.
MOST_ENTRIES = 100
MOST_NEARBY = 20


class GuidanceError(Exception):
    pass


@dataclass(frozen=True, slots=True)
class AppliedRule:
    promotion: Promotion
    text: str


@dataclass(frozen=True)
class Guidance:
    repository: Repository
    paths: list[str]
    named_paths: list[str]  # Those that the caller gave, as against those that a PR's author chose.
    rules: list[AppliedRule]  # Those with a scope first.
    entries: list[Entry]  # On these paths, best first.
    nearby: list[Entry]  # On other files in the same folders, and then on no one file.
    entry_count: int  # Of all on these paths, of which `entries` may be only the best.
    has_partial_paths: bool  # The PR's files are known only from its comments.


def guidance_for(
    repository: Repository, paths: Iterable[str] = (), pr: int | None = None, *, limit: int | None = MOST_ENTRIES
) -> Guidance:
    named = list(dict.fromkeys(filter(None, (normal_path(storable(path)) for path in paths))))
    if len(named) > MOST_PATHS:
        raise GuidanceError(f"Give at most {MOST_PATHS:,} paths, or name their folders.")
    if not named and pr is None:
        raise GuidanceError("Give a PR, or the path of a file or folder from the root of the repository.")
    changed, is_partial = ([], False) if pr is None else _paths_of_pull(repository, pr)
    wanted = list(dict.fromkeys([*named, *changed]))
    direct, nearby = _entry_ids(repository, wanted)
    return Guidance(
        repository=repository,
        paths=wanted,
        named_paths=named,
        rules=_rules(repository, wanted),
        entries=entries_with(direct[:limit]),
        nearby=entries_with(nearby[:MOST_NEARBY]),
        entry_count=len(direct),
        has_partial_paths=is_partial,
    )


def guidance_rows(guidance: Guidance) -> list[Row]:
    """Rules, then the entries on the paths. A rule has its pattern's id, and no room, score or PR."""
    rules: list[Row] = [
        {
            "id": rule.promotion.pattern_id,
            "title": rule.text,
            "room": None,
            "score": None,
            "pr": None,
            "kind": "rule",
            "scope": rule.promotion.scope,
            "path": rule.promotion.path,
        }
        for rule in guidance.rules
    ]
    return rules + [row | {"kind": "entry"} for row in entry_rows(guidance.entries)]


def _paths_of_pull(repository: Repository, number: int) -> tuple[list[str], bool]:
    pull = repository.pulls.filter(number=number).first() if 0 < number < 2**31 else None
    if pull is None:
        raise GuidanceError(f"PR #{number} of {repository} is not stored here. Sync or import it first.")
    commented = pull.comments.exclude(path="").order_by("path").values_list("path", flat=True).distinct()
    return [*pull.paths, *commented], not pull.paths or len(pull.paths) < (pull.changed_files or 0)


def _entry_ids(repository: Repository, paths: Sequence[str]) -> tuple[list[int], list[int]]:
    wanted, folders = set(paths), set(map(folder_of, paths))
    evidence = repository.appraisals.filter(verdict=Disposition.DUPLICATE).exclude(path="").values_list("entry", "path")
    by_evidence = {entry for entry, path in evidence if not wanted.isdisjoint(places_holding(path))}
    captured = repository.entries.filter(status=Status.CAPTURED).order_by(*BEST_FIRST)
    direct, beside, general = [], [], []
    for pk, path in captured.values_list("pk", "path"):
        if pk in by_evidence or (path and not wanted.isdisjoint(places_holding(path))):
            direct.append(pk)
        elif not path:
            general.append(pk)
        elif folder_of(path) in folders:
            beside.append(pk)
    return direct, beside + general


def _rules(repository: Repository, paths: Sequence[str]) -> list[AppliedRule]:
    in_force = list(repository.promotions.filter(state__in=IN_FORCE).defer("impact").order_by("landed_at", "pk"))
    files = _with_files_inside(repository, paths) if any(each.scope for each in in_force) else []
    applying = [each for each in in_force if not each.scope or _is_in_scope(each.scope, paths, files)]
    return [AppliedRule(each, _text_of(each)) for each in sorted(applying, key=lambda each: not each.scope)]


def _with_files_inside(repository: Repository, paths: Sequence[str]) -> list[str]:
    tree = Tree.objects.filter(repository=repository).values_list("paths", flat=True).first() or []
    folders = tuple(f"{path}/" for path in paths)
    return [*paths, *(path for path in tree if path.startswith(folders))]


def _is_in_scope(scope: Sequence[str], paths: Sequence[str], files: Sequence[str]) -> bool:
    if any(glob.startswith(f"{path}/") for glob in scope for path in paths):
        return True
    return bool(files) and len(missing_paths("", scope, files)) < len(set(scope))


def _text_of(promotion: Promotion) -> str:
    """The rule's text, as the file has it if someone has reworded it there."""
    if promotion.state != State.LANDED and promotion.landed_text:
        return promotion.landed_text
    return f"{promotion.rule} {promotion.reason}".strip()
