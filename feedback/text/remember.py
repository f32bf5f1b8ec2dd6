"""Reads `/remember RULE`, with which a reviewer states a rule outright."""

import re

from feedback.text.cleaning import visible_prose
from feedback.text.markdown import normalise

COMMAND = "/remember"

# Four spaces would make the line code.
_LINE = re.compile(rf"^ {{0,3}}{COMMAND}(?::|[^\S\n]|$)(.*)", re.MULTILINE | re.IGNORECASE)
_TAG_START = re.compile(r"<(?=[A-Za-z])")
_NO_TAG = "<\ufdd0"  # Unicode keeps this character out of text.


def remembered_rules(body: str) -> list[str]:
    """The rest of each line that starts with the command, unless that line is quoted, hidden or shown as code."""
    if COMMAND not in body.lower():
        return []
    rules: dict[str, str] = {}
    # An element that a rule names is one of its words, and must not hide the rest.
    guarded = _LINE.sub(lambda line: _TAG_START.sub(_NO_TAG, line[0]), normalise(body))
    for rule in _LINE.findall(visible_prose(guarded).replace(_NO_TAG, "<")):
        if re.search(r"\w", rule):
            rules.setdefault(rule_identity(rule), " ".join(rule.split()))
    return list(rules.values())


def without_commands(body: str) -> str:
    return _LINE.sub("", normalise(body))


def rule_identity(rule: str) -> str:
    """What two statements of one rule share, whatever their letter case, spacing, backticks and full stop."""
    return " ".join(rule.replace("`", "").casefold().split()).rstrip(".!")
