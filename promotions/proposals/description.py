"""The title and description of the rules pull request, which has an entry for each rule that it adds or retires."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from feedback.text.quoting import inert_line
from feedback.wording import count, paragraphs
from promotions.models import Promotion, Write
from promotions.proposals import bodies

MOST_CHARACTERS = 60_000  # GitHub takes 65,536.
# How many quotes, and how much of the rule, an entry keeps when the description would be too long with more.
SIZES = ((bodies.MOST_QUOTES, None), (5, None), (2, None), (0, None), (0, 120))
TAG = bodies.write_tag("rules")
INTRODUCTION = (
    "These changes to the standing rules were approved in Precedent, which adds later ones here too. To reword or drop "
    "a rule, edit its line on this branch, and keep the hidden comment of a line that stays. Once anyone has pushed "
    "here, Precedent only adds commits, and leaves any conflict to you. It rewrites this description."
)
_ENTRY = re.compile(
    rf"^### (?P<verb>{bodies.ADDING}|{bodies.TAKING_OUT}) `(?P<path>.+)`\n\n(?P<rule>.+)\n(?s:(?P<grounds>.*?))\n"
    rf'(?P<credit>.+)\n\n<!-- {bodies.WRITE_TAG_NAME} id="(?P<key>[0-9a-f]{{12}}-[\w.-]+)" -->',
    re.MULTILINE,
)


@dataclass(frozen=True)
class RuleEntry:
    """One rule's part of the description. Its texts are inert already."""

    key: str
    text: str  # A heading, the rule, and its evidence or why it is retired.
    credit: str
    title: str = ""  # The PR's, while this is its only entry.

    @classmethod
    def of(cls, write: Write, promotion: Promotion, decided_by: str = "") -> "RuleEntry":
        who = inert_line(decided_by or promotion.decided_by, bodies.NAME_CHARACTERS)
        number = None if write.retires else promotion.discussion_number
        credit = f"{'Decided' if write.retires else 'Approved'} by {who}"
        return cls(write.key, write.body, f"{credit}. Discussed in #{number}." if number else f"{credit}.", write.title)

    @property
    def rule_id(self) -> str:
        return self.key[:8]

    @property
    def retires(self) -> bool:
        return self.text.startswith(f"### {bodies.TAKING_OUT}")

    @property
    def path(self) -> str:
        return self.text.split("`")[1]

    @property
    def change(self) -> list[str]:
        """The heading and the rule."""
        return self.text.split("\n\n")[:2]


def describe(entries: Sequence[RuleEntry]) -> bodies.Message:
    """Lists the entries within GitHub's limit. Quotes give way first, then long wordings, and last whole entries."""
    for quotes, characters in SIZES:
        parts = [_written(entry, quotes, characters) for entry in entries]
        if len(paragraphs(*parts)) <= MOST_CHARACTERS:
            break
    while len(paragraphs(*parts)) > MOST_CHARACTERS:
        parts.pop()
    rest = f"The diff shows {len(entries) - len(parts)} more." if len(parts) < len(entries) else ""
    return bodies.Message(_title(entries), paragraphs(INTRODUCTION, *parts, rest, TAG))


def entries_in(description: str) -> list[RuleEntry]:
    """Reads the entries back, without their quotes, which may not be sent again unless they are read again."""
    return [
        RuleEntry(found["key"], f"### {found['verb']} `{found['path']}`\n\n{found['rule']}", found["credit"])
        for found in _ENTRY.finditer(description.replace("\r", ""))
    ]


def _title(entries: Sequence[RuleEntry]) -> str:
    if len(entries) == 1 and entries[0].title:
        return entries[0].title
    retired = sum(entry.retires for entry in entries)
    counts = {"add": len(entries) - retired, "retire": retired}
    steps = [f"{verb} {count(number, 'standing rule')}" for verb, number in counts.items() if number]
    return " and ".join(steps).capitalize()


def _written(entry: RuleEntry, quotes: int, characters: int | None) -> str:
    text = bodies.with_fewer_quotes(entry.text, quotes)
    if characters:
        heading, rule = entry.change
        text = paragraphs(heading, inert_line(rule, characters) if len(rule) > characters else rule)
    return paragraphs(text, entry.credit, bodies.write_tag(entry.key))
