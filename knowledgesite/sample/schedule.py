"""Lays out the year: which PRs and discussions there are, when, and what is said on each."""

from dataclasses import dataclass, field
from random import Random

from feedback.records import CommentKind
from knowledgesite.sample.script import Area, Note, Script, read_note

DAYS = 365
ORDINARY_PULLS = 635


@dataclass(eq=False, slots=True)
class PlannedChange:
    """A PR, a discussion or a directly pushed commit that is still being put together."""

    days_ago: float
    area: Area | None = None  # Once the year is planned, only a discussion has none.
    title: str = ""
    notes: list[Note] = field(default_factory=list)
    must_merge: bool = False
    is_pushed: bool = False
    # On a revert: what it undoes. Its title, body and branch are then templates over that PR.
    undoes: "PlannedChange | None" = None
    body: str = ""
    branch: str = ""


def plan_year(script: Script, random: Random) -> list[PlannedChange]:
    """Oldest first."""
    gap = (DAYS - 0.5) / ORDINARY_PULLS
    pulls = [PlannedChange(0.25 + gap * (position + random.random())) for position in range(ORDINARY_PULLS)]
    discussions = []
    undated = [(random.uniform(1, DAYS), note) for note in script.one_offs]
    for days_ago, note in [*script.dated_notes, *undated]:
        if note.kind is CommentKind.DISCUSSION:
            discussions.append(PlannedChange(days_ago, title=note.title, notes=[note]))
        elif note.branch_prefix:  # The last week is crowded, and these have to fall on their day.
            pulls.append(PlannedChange(days_ago, _area_of(note.path, script), note.title, [note]))
        else:
            _place(note, _area_of(note.path, script), days_ago + random.uniform(-1, 1), pulls)
    _give_titles(pulls, script, random)
    return sorted([*pulls, *discussions, *_reverts(script)], key=lambda draft: -draft.days_ago)


def _area_of(path: str, script: Script) -> Area:
    return next(area for area in script.areas if path.startswith(area.folder))


def _place(note: Note, area: Area, days_ago: float, pulls: list[PlannedChange]) -> None:
    def has_room(pull: PlannedChange) -> bool:
        if not pull.notes:
            return True
        is_repeat = any(other.request == note.request for other in pull.notes)
        return pull.area is area and not is_repeat and not note.title

    nearest = min(filter(has_room, pulls), key=lambda pull: abs(pull.days_ago - days_ago))
    nearest.area = area
    nearest.title = nearest.title or note.title
    nearest.notes.append(note)


def _give_titles(pulls: list[PlannedChange], script: Script, random: Random) -> None:
    unused = {}
    for area in script.areas:
        titles = [form.format(subject) for form in area.title_forms for subject in area.subjects]
        unused[area.label] = random.sample(titles, len(titles))
    # PRs whose area is already fixed choose first, so that the others take only what is left.
    for pull in sorted(pulls, key=lambda pull: pull.area is None):
        if pull.area is None:
            pull.area = random.choices(script.areas, [len(unused[area.label]) for area in script.areas])[0]
        pull.title = pull.title or unused[pull.area.label].pop()


def _reverts(script: Script) -> list[PlannedChange]:
    drafts = []
    for revert in script.reverts:
        warning = read_note(revert["warning"])
        area = _area_of(warning.path, script)
        drafts.append(PlannedChange(revert["days_ago"], area, revert["title"], [warning], must_merge=True))
        for step in revert["then"]:
            drafts.append(PlannedChange(area=area, must_merge=True, undoes=drafts[-1], **step))
    return drafts
