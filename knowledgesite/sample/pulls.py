"""Turns a draft into a PR and the commit that it leaves on the default branch."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from random import Random

from feedback.records import CommitRecord, PullRecord, PullState
from feedback.wording import paragraphs
from knowledgesite.sample import team
from knowledgesite.sample.schedule import PlannedChange
from knowledgesite.sample.script import FULL_NAME, Script

AGENT_SHARE = 1 / 3
ABANDONED_SHARE = 0.06
STILL_OPEN_DAYS = 9


@dataclass(frozen=True, slots=True)
class PullWithCommit:
    pull: PullRecord
    commit: CommitRecord | None


def make_change(draft: PlannedChange, number: int, now: datetime, script: Script, random: Random) -> PullWithCommit:
    assert draft.area is not None
    opened_at = now - timedelta(days=draft.days_ago)
    ended_at = opened_at + timedelta(hours=random.uniform(2, 30))
    state = PullState.OPEN if ended_at > now else _state(draft, random)
    is_merged = state is PullState.MERGED
    touched = random.sample(draft.area.paths, random.randint(1, min(5, len(draft.area.paths))))
    paths = tuple(sorted({*touched, *(note.path for note in draft.notes)}))
    pull = PullRecord(
        number=number,
        title=draft.title,
        author=random.choice(team.DEVELOPERS),
        state=state,
        created_at=opened_at,
        updated_at=min(ended_at, now),
        body=random.choice(script.phrases["descriptions"]),
        closed_at=None if state is PullState.OPEN else ended_at,
        merged_at=ended_at if is_merged else None,
        merge_commit_sha=_sha(random) if is_merged else "",
        head_sha=_sha(random),
        head_ref="-".join(re.findall(r"[a-z0-9]+", draft.title.lower())[:5]),
        base_ref="main",
        labels=(draft.area.label, "bug") if draft.title.startswith("Fix") else (draft.area.label,),
        commit_count=random.randint(1, 4) + len(draft.notes),
        changed_files=len(paths),
        paths=paths,
    )
    named = [agent for agent in team.CODING_AGENTS for note in draft.notes if note.branch_prefix == agent.branch_prefix]
    if draft.undoes or (random.random() >= AGENT_SHARE and not named):
        return PullWithCommit(pull, _squash(pull))
    agent = random.choice(named or team.CODING_AGENTS)
    pull = replace(
        pull,
        author=agent.account or pull.author,
        head_ref=agent.branch_prefix + pull.head_ref,
        labels=pull.labels + agent.labels,
        body=paragraphs(pull.body, agent.signature),
    )
    return PullWithCommit(pull, _squash(pull, agent.trailer))


def as_revert(change: PullWithCommit, draft: PlannedChange, undone: PullRecord) -> PullWithCommit:
    facts = {
        "repository": FULL_NAME,
        "title": undone.title,
        "number": undone.number,
        "sha": undone.merge_commit_sha,
        "branch": undone.head_ref,
    }
    pull = replace(
        change.pull,
        title=draft.title.format(**facts),
        body=draft.body.format(**facts),
        head_ref=draft.branch.format(**facts),
        paths=undone.paths,
        changed_files=undone.changed_files,
        commit_count=1,
    )
    if draft.is_pushed:
        return PullWithCommit(
            pull, CommitRecord(pull.merge_commit_sha, paragraphs(pull.title, pull.body), pull.updated_at)
        )
    return PullWithCommit(pull, _squash(pull, pull.body))


def _state(draft: PlannedChange, random: Random) -> PullState:
    if draft.must_merge:
        return PullState.MERGED
    if draft.days_ago < STILL_OPEN_DAYS and random.random() < 0.5:
        return PullState.OPEN
    return PullState.CLOSED if random.random() < ABANDONED_SHARE else PullState.MERGED


def _squash(pull: PullRecord, details: str = "") -> CommitRecord | None:
    if pull.merged_at is None:
        return None
    return CommitRecord(pull.merge_commit_sha, paragraphs(f"{pull.title} (#{pull.number})", details), pull.merged_at)


def _sha(random: Random) -> str:
    return random.randbytes(20).hex()
