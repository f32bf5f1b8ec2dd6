"""Finds what applies to some paths, or to the files of a PR."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from feedback.library.listing import Row, entry_rows
from feedback.library.paths import folder_of, normal_path, places_holding
from feedback.library.search import BEST_FIRST, entries_with
from feedback.models import Repository, Tree
from feedback.models.library import Disposition, Entry, Status
from feedback.storage import storable
from promotions.guidance.errors import GuidanceError
from promotions.guidance.reach import cover_any
from promotions.guidance.rules import AppliedRule, rules_in_force

MOST_PATHS = 3000  # As many as GitHub lists for a PR.
MOST_ENTRIES = 100
MOST_NEARBY = 20
_NOT_RELATIVE = re.compile(r"(?:[A-Za-z]:|~|\.\.|file:)?[/\\]")


@dataclass(frozen=True)
class Guidance:
    repository: Repository
    paths: list[str]
    named_paths: list[str]  # Those that the caller gave, as against those that a PR's author chose.
    rules: list[AppliedRule]  # Those for these files in particular come first.
    entries: list[Entry]  # On these paths, best first.
    nearby: list[Entry]  # Accepted by a maintainer: on other files in the same folders, then on no one file.
    entry_count: int  # Of all on these paths, of which `entries` may be only the best.
    has_partial_paths: bool  # The PR's files are known only from its comments.


def guidance_for(
    repository: Repository, paths: Iterable[str] = (), pr: int | None = None, *, limit: int | None = MOST_ENTRIES
) -> Guidance:
    typed = [storable(path) for path in paths]
    named = list(dict.fromkeys(filter(None, map(normal_path, typed))))
    if len(named) > MOST_PATHS:
        raise GuidanceError(f"Give at most {MOST_PATHS:,} paths, or name their folders.")
    if not named and pr is None:
        raise GuidanceError("Give a PR, or the path of a file or folder from the root of the repository.")
    _refuse_outside_paths(repository, typed)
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


def _refuse_outside_paths(repository: Repository, paths: Sequence[str]) -> None:
    """A path on the caller's disk would match nothing, and read as if no rule were about it. `/src` is let through."""
    suspects = [path for path in paths if _NOT_RELATIVE.match(path.strip()) and normal_path(path)]
    tops = {path.partition("/")[0] for path in _known_files(repository)} if suspects else set()
    for path in suspects:
        if normal_path(path).partition("/")[0] not in tops:
            raise GuidanceError(f"Give {path!r} from the root of the repository, as in `src/app.py`.")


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
    for pk, path, is_vouched in captured.values_list("pk", "path", "is_vouched"):
        if pk in by_evidence or (path and not wanted.isdisjoint(places_holding(path))):
            direct.append(pk)
        elif is_vouched and not path:
            general.append(pk)
        elif is_vouched and folder_of(path) in folders:
            beside.append(pk)
    return direct, beside + general


def _rules(repository: Repository, paths: Sequence[str]) -> list[AppliedRule]:
    rules = sorted(rules_in_force(repository), key=lambda rule: rule.reach.is_everywhere)
    if all(rule.reach.is_everywhere for rule in rules):
        return rules
    folders = tuple(f"{path}/" for path in paths)
    files = [*paths, *(path for path in _known_files(repository) if path.startswith(folders))]
    return [
        rule
        for rule, covers in zip(rules, cover_any((rule.reach for rule in rules), files), strict=True)
        if covers or any(glob.startswith(folders) for glob in rule.reach.scope)
    ]


def _known_files(repository: Repository) -> Iterable[str]:
    """An import has no tree, and knows only the files that drew comments."""
    tree = Tree.objects.filter(repository=repository).values_list("paths", flat=True).first()
    return tree or repository.comments.order_by().values_list("path", flat=True).distinct()
