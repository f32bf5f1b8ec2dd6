"""Each instruction file as it will be once the approved rules are in it."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from feedback.digests import digest_of
from feedback.models import Repository
from promotions.models import Promotion
from promotions.proposals.changes import Changes, Result, plan_changes
from promotions.proposals.choice import rule_of
from promotions.rulefiles.locate import locate_in
from promotions.rulefiles.records import RepoFile
from promotions.rulefiles.service import Snapshot, stored_snapshot
from promotions.rulefiles.sizes import FileSize, sizes
from promotions.states import IN_FORCE, UNDER_WAY, State

CHANGING = UNDER_WAY | {State.RETIRING}


@dataclass(frozen=True)
class Section:
    """The waiting rules under one heading."""

    heading: str  # As a person named it; empty for our own section.
    title: str
    is_new: bool  # Only a section that the file lacks can be moved.
    results: list[Result]


@dataclass(frozen=True)
class PlannedFile:
    path: str
    before: str | None
    after: str | None
    size: FileSize | None  # Against the nearest of the limits that it counts towards.
    results: list[Result]

    @cached_property
    def sections(self) -> list[Section]:
        """The added rules, in the order of the file."""
        found: dict[str, Section] = {}
        for result in self.results:
            if addition := result.edit and result.edit.addition:
                section = Section(result.promotion.heading, addition.title, addition.starts_section, [])
                found.setdefault(addition.title.casefold(), section).results.append(result)
        return sorted(found.values(), key=lambda section: self._line_of(section.results[0].promotion))

    @property
    def others(self) -> list[Result]:
        """Whatever goes under no heading: sharpenings, retirements, and rules that cannot be written."""
        return [result for result in self.results if not (result.edit and result.edit.addition)]

    @property
    def version(self) -> str:
        """Changes when a rule joins or leaves, or is reworded or moved, but not when it is merely sent."""
        promotions = (result.promotion for result in self.results)
        return digest_of(repr([(each.pk, each.rule, each.heading, each.state in IN_FORCE) for each in promotions]))

    def _line_of(self, promotion: Promotion) -> int:
        excerpt = locate_in(RepoFile(self.path, self.after or ""), rule_of(promotion))
        return excerpt.line if excerpt else 0


@dataclass(frozen=True)
class Plan:
    before: Snapshot
    changes: Changes

    @cached_property
    def files(self) -> dict[str, PlannedFile]:
        """The files that rules wait for, and then the other instruction files."""
        results = defaultdict(list)
        for result in self.changes.results:
            results[result.edit.path if result.edit else result.promotion.path].append(result)
        after = self.changes.after
        measured = sorted(sizes(after.files), key=lambda size: size.share)
        fullest = {path: size for size in measured for path in size.counted}
        paths = [
            *sorted(results, key=lambda path: (-len(results[path]), path)),
            *sorted(fullest.keys() - results.keys(), key=lambda path: (path.count("/"), path)),
        ]
        return {
            path: PlannedFile(path, self.before.text_of(path), after.text_of(path), fullest.get(path), results[path])
            for path in paths
        }


def plan_files(repository: Repository, copies: Mapping[str, str] | None = None) -> Plan:
    """Plans every waiting change. `copies` are the texts of files that a person has and Precedent cannot read."""
    snapshot = stored_snapshot(repository)
    if not snapshot.is_read:
        snapshot = _with_landed_rules(snapshot, repository)
        given = {path: RepoFile(path, text) for path, text in (copies or {}).items()}
        snapshot = replace(snapshot, files={**snapshot.files, **given})
    waiting = repository.promotions.filter(state__in=CHANGING).select_related("pattern")
    return Plan(snapshot, plan_changes(snapshot, waiting))


def _with_landed_rules(snapshot: Snapshot, repository: Repository) -> Snapshot:
    """Rebuilds unread files from the rules that were recorded as landed, so that a new download loses none."""
    landed = repository.promotions.filter(state__in=IN_FORCE).select_related("pattern").order_by("landed_at")
    for _, together in groupby(landed, key=lambda each: each.landed_at):
        promotions = list(together)
        for each in promotions:
            each.state = State.LANDED  # One that is retiring is still in the file.
        snapshot = plan_changes(snapshot, promotions).after
    return snapshot
