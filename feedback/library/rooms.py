"""Where an entry goes, and how it is tagged."""

import re

from feedback.library.findings import LibraryFinding
from feedback.library.paths import folder_of
from feedback.models.library import Room

MOST_TAGS = 12
LONGEST_TAG = 40
_DESIGN_CATEGORIES = ("architecture", "security")
_QUALITY_CATEGORIES = ("style", "naming", "testing", "documentation", "process")
_PITFALL_CATEGORIES = ("correctness", "performance", "security")
_DESIGN = re.compile(r"\b(?:architectur(?:e|al)|design|security|apis?)\b", re.IGNORECASE)
_QUALITY = re.compile(r"\b(?:quality|style|conventions?)\b", re.IGNORECASE)
_LESSON = re.compile(
    r"\b(?:lessons?|retrospective|post-?mortem|in hindsight|the hard way|we(?:'ve| have)? learn(?:ed|t)"
    r"|(?:bit|bitten|burned|burnt) (?:us|by))\b",
    re.IGNORECASE,
)
_TOPICS = {
    "api": r"apis?",
    "compatibility": r"(?:in)?compatib\w+|breaking change|deprecat\w+",
    "concurrency": r"threads?|threading|race|deadlocks?|mutex|concurren\w+",
    "errors": r"exceptions?|error (?:handling|messages?)",
    "memory": r"memory|leaks?|allocat\w+",
    "dependencies": r"dependenc(?:y|ies)",
}
_TOPIC = re.compile("|".join(rf"\b(?P<{tag}>{words})\b" for tag, words in _TOPICS.items()))


def room_for(finding: LibraryFinding, pr_count: int) -> Room:
    if finding.is_blocking and (finding.category in _DESIGN_CATEGORIES or _DESIGN.search(finding.text)):
        return Room.DECISIONS
    if pr_count >= 2:
        return Room.PATTERNS
    if finding.category in _QUALITY_CATEGORIES or _QUALITY.search(finding.text):
        return Room.STANDARDS
    if finding.is_reverted or _LESSON.search(finding.text):
        return Room.LESSONS
    if finding.is_blocking:
        return Room.PATTERNS
    # A history without reviews has nothing but these, so they need a room too.
    return Room.LESSONS if finding.category in _PITFALL_CATEGORIES else Room.STANDARDS


def tags_for(finding: LibraryFinding) -> list[str]:
    topics = [str(match.lastgroup) for match in _TOPIC.finditer(finding.text.lower())]
    area = folder_of(finding.path).rpartition("/")[2]
    marks = ["blocking"] * finding.is_blocking + ["reverted"] * finding.is_reverted
    return parse_tags(",".join([finding.category, *marks, *topics, area]))


def parse_tags(typed: str) -> list[str]:
    """Tags are separated by commas, and hold only what is harmless in a URL or a Markdown file."""
    tags = ("-".join(re.findall(r"[\w.+]+", each.lower()))[:LONGEST_TAG] for each in typed.split(","))
    return list(dict.fromkeys(filter(None, tags)))[:MOST_TAGS]
