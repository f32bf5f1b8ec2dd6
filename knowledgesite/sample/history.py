"""A made-up team's year of reviews, as the records that a sync would have read."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from random import Random

from feedback.records import CommitRecord, DiscussionRecord, PullRecord, Record
from knowledgesite.sample import team
from knowledgesite.sample.pulls import as_revert, make_change
from knowledgesite.sample.reviews import CommentWriter
from knowledgesite.sample.schedule import PlannedChange, plan_year
from knowledgesite.sample.script import FULL_NAME, Script, Story, read_script

__all__ = ["FULL_NAME", "Sample", "Story", "build_history"]

_SEED = 1


@dataclass(frozen=True, slots=True)
class Sample:
    records: list[Record]
    comment_ids: dict[str, set[int]]  # By request name. Ids are unique across kinds of comment.
    stories: list[Story]
    files: dict[str, str]  # The instruction files before any rule was added.
    paths: list[str]


def build_history(now: datetime) -> Sample:
    """The same year whenever it is built, ending at `now`."""
    script = read_script()
    random = Random(_SEED)
    writer = CommentWriter(script.phrases, random)
    threads: list[Record] = []
    commits = []
    pulls: dict[PlannedChange, PullRecord] = {}
    for draft in plan_year(script, random):
        number = len(threads) + 1
        if draft.area is None:
            discussion = _discussion(draft, number, now, script, random)
            threads.append(discussion)
            writer.discuss(discussion, draft.notes)
            continue
        change = make_change(draft, number, now, script, random)
        if draft.undoes:
            change = as_revert(change, draft, pulls[draft.undoes])
        pulls[draft] = change.pull
        if change.commit:
            commits.append(change.commit)
        if not draft.is_pushed:
            threads.append(change.pull)
            writer.review(change.pull, draft.area, draft.notes)
    free = [thread for thread in reversed(threads) if isinstance(thread, PullRecord)]
    for note in script.latest:
        free.remove(pull := next(each for each in free if note.path in (each.paths or ())))
        writer.remark(pull, note)
    area_paths = [path for area in script.areas for path in area.paths]
    return Sample(
        records=[*threads, *writer.comments, *_chained(commits)],
        comment_ids=dict(writer.ids_by_request),
        stories=script.stories,
        files=script.files,
        paths=sorted({*area_paths, *script.other_paths, *script.files}),
    )


def _discussion(draft: PlannedChange, number: int, now: datetime, script: Script, random: Random) -> DiscussionRecord:
    opened_at = now - timedelta(days=draft.days_ago)
    return DiscussionRecord(
        number=number,
        title=draft.title,
        author=random.choice(team.DEVELOPERS),
        category="Loreli",
        created_at=opened_at,
        updated_at=opened_at + timedelta(hours=20),
        body=random.choice(script.phrases["plans"]),
    )


def _chained(commits: list[CommitRecord]) -> list[CommitRecord]:
    chain: list[CommitRecord] = []
    for commit in sorted(commits, key=lambda commit: commit.committed_at):
        chain.append(replace(commit, parents=(chain[-1].sha,) if chain else ()))
    return chain
