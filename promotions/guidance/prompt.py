"""Markdown for an agent's prompt. It holds only words that someone with write access stands behind."""

from collections.abc import Iterator, Sequence

from feedback.models.library import Entry
from feedback.text.markdown import code_span
from feedback.text.quoting import prompt_line
from feedback.wording import count
from promotions.guidance.checklist import Check, Checklist
from promotions.guidance.errors import GuidanceError
from promotions.guidance.search import Matches
from promotions.guidance.service import Guidance

DEFAULT_BUDGET = 4000  # Characters, which is about 1,000 tokens.
SMALLEST_BUDGET = 200
LONGEST_RULE = 1500
LONGEST_TITLE = 300
LONGEST_DETAIL = 400

HEADING = "# What reviewers expect\n"
RULES = "\n## Rules\n\n"
ENTRIES = "\n## From earlier reviews of these files\n\n"
NEARBY = "\n## Accepted by a maintainer for other files\n\n"
CHECKLIST = "# Check this change\n"
CHECKS = "\nReviewers are most likely to ask for these, in this order. Check the files against each.\n\n"
MATCHES = "# What reviewers have settled or said\n"
ACCEPTED = "\n## Accepted by a maintainer\n\n"
SAID = "\n## Said in a review of some file, and not a rule\n\n"
SHOWN_PATHS = 3

Item = tuple[str, list[str]]  # Its section and its forms, the fullest first.


def as_prompt(guidance: Guidance, budget: int = DEFAULT_BUDGET) -> str:
    return _within(budget, HEADING, list(_items(guidance)), "No rule or entry applies.")


def checklist_as_prompt(checklist: Checklist, budget: int = DEFAULT_BUDGET) -> str:
    if not checklist.file_count:
        nothing = "The diff is empty. For work that is committed, compare with the base: `git diff main...HEAD`."
    elif not checklist.rule_count:
        nothing = "No rule is in force in this repository yet."
    else:
        nothing = f"No rule in force concerns the {count(checklist.file_count, 'changed file')}."
    return _within(budget, CHECKLIST, [(CHECKS, _forms(check)) for check in checklist.checks], nothing)


def matches_as_prompt(matches: Matches, budget: int = DEFAULT_BUDGET) -> str:
    items = [(RULES, [_rule_line(rule.text, rule.scope)]) for rule in matches.rules]
    items += [(ACCEPTED, _entry_forms(entry)) for entry in matches.entries if entry.is_vouched]
    items += [(SAID, _entry_forms(entry)) for entry in matches.entries if not entry.is_vouched]
    return _within(budget, MATCHES, items, "No rule or entry matches. Try fewer words, or other ones.")


def _within(budget: int, heading: str, items: list[Item], nothing: str) -> str:
    """At most `budget` characters. Earlier items come first, and nothing is ever cut in the middle to fit."""
    if budget < SMALLEST_BUDGET:
        raise GuidanceError(f"The budget must be at least {SMALLEST_BUDGET} characters.")
    if not items:
        return f"{heading}\n{nothing}\n"
    text, left_out = _filled(heading, items, budget)
    if left_out:
        text, left_out = _filled(heading, items, budget - len(_note(len(items))))
    return text + _note(left_out) * bool(left_out)


def _filled(heading: str, items: list[Item], room: int) -> tuple[str, int]:
    text, current, left_out = heading, "", 0
    for section, forms in items:
        lines = [f"{section if section != current else ''}- {form}\n" for form in forms]
        if fitting := next((line for line in lines if len(text) + len(line) <= room), None):
            text, current = text + fitting, section
        else:
            left_out += 1
    return text, left_out


def _note(left_out: int) -> str:
    return f"\n{left_out} more did not fit.\n"


def _forms(check: Check) -> list[str]:
    paths = ", ".join(prompt_line(code_span(path), LONGEST_TITLE) for path in check.paths[:SHOWN_PATHS])
    more = f" and {check.path_count - SHOWN_PATHS:,} more" if check.path_count > SHOWN_PATHS else ""
    rule = prompt_line(check.rule, LONGEST_RULE)
    forms = [f"{rule}\n  Files: {paths}{more}", rule]
    if example := check.example:
        forms.insert(0, f"{forms[0]}\n  Asked on PR {example.pr}: {prompt_line(example.text, LONGEST_DETAIL)}")
    return forms


def _items(guidance: Guidance) -> Iterator[Item]:
    for rule in guidance.rules:
        yield RULES, [_rule_line(rule.text, rule.promotion.scope)]
    for entry in guidance.entries:
        if entry.is_for_agents:
            yield ENTRIES, _entry_forms(entry, guidance.named_paths)
    for entry in guidance.nearby:
        if entry.is_for_agents:
            yield NEARBY, _entry_forms(entry, guidance.named_paths)[-1:]


def _rule_line(text: str, globs: Sequence[str]) -> str:
    line = prompt_line(text, LONGEST_RULE)
    scope = ", ".join(code_span(glob) for glob in globs if glob not in text)
    return f"{line} {prompt_line(f'Applies to {scope}.', LONGEST_RULE)}" if scope else line


def _entry_forms(entry: Entry, named_paths: Sequence[str] = ()) -> list[str]:
    source = _source(entry, named_paths)
    title, detail = prompt_line(entry.title, LONGEST_TITLE), prompt_line(entry.decision, LONGEST_DETAIL)
    full = detail if _opens_with(entry.decision, entry.title) else f"{title.rstrip('.')}. In full: {detail}"
    return [f"{full} ({source})", f"{title} ({source})"]


def _opens_with(decision: str, title: str) -> bool:
    return title.replace("`", "").lower() in decision[: LONGEST_DETAIL - 50].replace("`", "").lower()


def _source(entry: Entry, named_paths: Sequence[str]) -> str:
    # A PR's author names its files, so a path is repeated only if the caller gave it.
    place = [prompt_line(code_span(entry.path), LONGEST_TITLE)] if entry.path in named_paths else []
    dispute = ["another review says the opposite"] if entry.is_contradicted else []
    return ", ".join([*place, f"PR {entry.number}", str(entry.said_at.year), *dispute])
