"""Lets the configured language model, if there is one, refine the top groups of a detection."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from django.conf import settings

from feedback.detect.assist import Assistant, Candidate, Endpoint, Verdict
from feedback.detect.engine import Group
from feedback.drafting import draft_rule
from feedback.markers import MarkerContext
from feedback.models import ModelReply, Repository
from feedback.wording import count

TOP_CANDIDATES = 25


@dataclass
class Assistance:
    groups: list[Group]  # In their old positions; one that was discarded or joined to another has no members.
    model: str = ""
    wordings: dict[int, str] = field(default_factory=dict)
    notes: dict[int, str] = field(default_factory=dict)
    joined: dict[int, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _StoredReplies:
    repository: Repository

    def get(self, key: str) -> str | None:
        return ModelReply.objects.filter(repository=self.repository, key=key).values_list("reply", flat=True).first()

    def set(self, key: str, value: str) -> None:
        ModelReply.objects.update_or_create(repository=self.repository, key=key, defaults={"reply": value})


def assist(repository: Repository, groups: Sequence[Group], sightings: Mapping[str, MarkerContext]) -> Assistance:
    assistance = Assistance(list(groups), settings.MODEL_NAME)
    if not settings.MODEL_URL:
        return assistance
    evidence = [[sightings[member.key].record for member in group.members] for group in groups[:TOP_CANDIDATES]]
    endpoint = Endpoint(settings.MODEL_URL, settings.MODEL_NAME, settings.MODEL_KEY)
    assistant = Assistant(endpoint, _StoredReplies(repository), settings.MODEL_CALLS_PER_RUN)
    advice = assistant.review([Candidate(draft_rule(remarks).rule, remarks) for remarks in evidence])
    assistance.problems = list(advice.problems)
    for position, verdict in enumerate(advice.verdicts):
        _apply(assistance, position, verdict)
    if discarded := sum(not verdict.is_rule for verdict in advice.verdicts):
        assistance.problems.append(f"The model discarded {count(discarded, 'candidate')} as not being a rule.")
    return assistance


def _apply(assistance: Assistance, position: int, verdict: Verdict) -> None:
    groups = assistance.groups
    members = tuple(member for member in groups[position].members if member.key not in verdict.strays)
    stays = verdict.is_rule and verdict.repeats is None
    groups[position] = replace(groups[position], members=members if stays else ())
    if verdict.wording:
        assistance.wordings[position] = verdict.wording
    if verdict.strays:
        assistance.notes[position] = f"{assistance.model} dropped {count(len(verdict.strays), 'stray comment')}."
    if verdict.is_rule and verdict.repeats is not None:
        first = groups[verdict.repeats]
        known = {member.key for member in first.members}
        added = tuple(member for member in members if member.key not in known)
        groups[verdict.repeats] = replace(first, members=first.members + added)
        assistance.joined[position] = verdict.repeats
        note = f"{assistance.model} added {count(len(added), 'comment')} from a pattern that repeated this one."
        assistance.notes[verdict.repeats] = f"{assistance.notes.get(verdict.repeats, '')} {note}".strip()
