"""Turns what a model has read into groups, and keeps the local groups for whatever it has not read."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from feedback.detect.engine import Group, Member
from feedback.markers import MarkerContext
from feedback.reading.answers import can_head
from feedback.reading.groups import Grouping, ReadGroup
from feedback.text.embedding import embed
from feedback.wording import count

UNJOINED_WEIGHT = 0.66  # A group that only clustering has made is less likely to be one request.
SAME_SHARE = 0.5  # Of a local group's markers, for it to be a group that the model found or has yet to read.
QUOTED_WHOLE_UP_TO = 240  # Characters. Of a longer comment, evidence quotes from the sentence that asks.
_SENTENCE_START = re.compile(r"(?<=[.?!])\s+(?=[A-Z`])|\n+")


@dataclass(frozen=True, slots=True)
class ModelGroup(Group):
    """A group that comes from a model's reading, with what the model said of it."""

    rule: str  # Empty when none of its wordings can head the pattern.
    kind: str
    read_by: str


def with_reading(
    local: Sequence[Group], grouping: Grouping, contexts: Mapping[str, MarkerContext], fewest: int
) -> tuple[list[Group], list[int | None]]:
    """Returns the groups, and the position among them of each local group, which is None if nothing came of it.

    A local group lends its unread markers to the model's group for the same request, or stands while most of it is
    unread.
    """
    wanted = [group for group in grouping.groups if not group.is_dropped and group.pr_count >= fewest]
    groups: list[Group] = [_as_group(group, contexts) for group in sorted(wanted, key=lambda group: -group.pr_count)]
    homes = defaultdict(list)
    for position, group in enumerate(groups):
        for member in group.members:
            homes[member.key].append(position)
    positions: list[int | None] = []
    for group in local:
        unread = tuple(member for member in group.members if member.key not in grouping.read_keys)
        shared = Counter(position for member in group.members for position in homes[member.key]).most_common(1)
        if shared and shared[0][1] >= SAME_SHARE * (len(group.members) - len(unread)):
            position = shared[0][0]
            groups[position] = replace(groups[position], members=groups[position].members + unread)
            positions.append(position)
        elif len(unread) >= SAME_SHARE * len(group.members):
            positions.append(len(groups))
            groups.append(group)
        else:
            positions.append(None)
    return groups, positions


def members_of(group: ReadGroup, contexts: Mapping[str, MarkerContext]) -> tuple[Member, ...]:
    """The group's markers, those whose own words come closest to its rule first."""
    sentences = {key: sentence for key, sentence in group.sentences.items() if key in contexts}
    texts = [_asking_part(contexts[key].record.text, sentence) for key, sentence in sentences.items()]
    rule = embed([group.sentence])[0]
    closeness = ((embed(texts) + embed(list(sentences.values()))) @ rule / 2).clip(0, 1).round(3).tolist()
    members = map(Member, sentences, closeness, texts, sentences.values())
    return tuple(sorted(members, key=lambda member: (-member.closeness, member.key)))


def _as_group(group: ReadGroup, contexts: Mapping[str, MarkerContext]) -> ModelGroup:
    members = members_of(group, contexts)
    records = [contexts[member.key].record for member in members]
    evidence = [part for each in records for part in (each.text, each.path, each.code, each.suggestion or "")]
    wordings = filter(None, [group.rule, *(group.wordings or group.all_wordings)])
    # A catch-all's comments have little in common with its wording, and a convention's have much.
    closeness = embed([each.text or each.suggestion or "" for each in records]) @ embed([group.sentence])[0]
    return ModelGroup(
        members,
        round(max(float(closeness.mean()), 0) * (1 if group.rule else UNJOINED_WEIGHT), 4),
        (f"A model found this request behind {count(len(members), 'comment')}.",),
        rule=next((wording for wording in wordings if can_head(wording, evidence)), ""),
        kind=group.stored.kind if group.stored else "",
        read_by=group.read_by,
    )


def _asking_part(text: str, sentence: str) -> str:
    if len(text) <= QUOTED_WHOLE_UP_TO:
        return text
    parts = _SENTENCE_START.split(text)
    return text[text.find(parts[int((embed(parts) @ embed([sentence])[0]).argmax())]) :]
