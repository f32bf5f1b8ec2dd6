"""The titles and bodies that go to GitHub. Loreli reads their headings, fields and checkbox labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from feedback.records import SAFE_LINK
from feedback.text.markdown import code_block
from feedback.text.quoting import inert_line, inert_title
from feedback.wording import count, paragraphs
from promotions.proposals.choice import Choice
from promotions.rulefiles.diff import unified_diff
from promotions.rulefiles.records import Addition, FileEdit
from promotions.rulefiles.targets import TARGETS

MOST_QUOTES = 25
EXCERPT_CHARACTERS = 240
SUMMARY_CHARACTERS = 200
RULE_CHARACTERS = 4000  # Room for the longest rule, escaped.
MOST_CHANGE_CHARACTERS = 30_000
RULE_PLACEHOLDER = "_Replace this line with the rule._"
TARGET_PROMPT = "**Apply to** (tick one):"
ACTION_LABEL = "loreli:action"
ISSUE_LABELS = ("loreli", ACTION_LABEL)
WRITE_TAG_NAME = "precedent:write"
NAME_CHARACTERS = 250
REASON_CHARACTERS = 2000
PROVIDERS_CHARACTERS = 500
BY_A_MODEL = "A language model drafted the rule from these comments. Check that it says what they ask for."
NO_EVIDENCE = "No review comment has been linked to this rule yet."
IF_MISSING = ", creating the file if it does not exist"
RETIRING = "Take this rule out of "
ADDING, TAKING_OUT = "Add to", "Take out of"

_WRITE_TAG = re.compile(rf'<!-- {WRITE_TAG_NAME} id="(?:([0-9a-f]{{12}})-[a-z-]+-[\d.]+|[\w-]+)" -->')
_EVIDENCE = re.compile(r"^Reviewers asked for this .*:\n(?:\n- .*)+", re.MULTILINE)
_QUOTED = re.compile(r"^- (?:PR|Discussion) #(\d+): ", re.MULTILINE)
_AFTER_INSTRUCTION = re.compile(
    r"^(?:Put them at|Change nothing else|\*\*Why\*\*|### Evidence|## Reference)", re.MULTILINE
)


@dataclass(frozen=True)
class Message:
    title: str
    body: str


@dataclass(frozen=True)
class Quote:
    reference: str  # "PR #12" or "Discussion #7".
    text: str
    url: str


@dataclass(frozen=True)
class Case:
    """A pattern as it is put to people on GitHub."""

    fingerprint: str
    rule_id: str
    category: str
    providers: Sequence[str]
    quotes: Sequence[Quote]  # One for each PR or discussion, most telling first.
    unquoted: int = 0  # Further PRs and discussions, which are only counted.
    model_rule: str = ""  # The wording that a model gave it, if one did.


def discussion(case: Case, choice: Choice, offered: Sequence[str]) -> Message:
    rule, boxes = choice.rule, []
    for key in offered:
        use = _code(choice.custom_path) if key == "custom" else TARGETS[key].use
        boxes.append(f"- [{'x' if key == choice.target else ' '}] {TARGETS[key].label} -- {use}")
    tag = f'<!-- loreli:promotion fingerprint="{case.fingerprint}" category="{case.category}" status="pending" -->'
    body = paragraphs(
        tag,
        "## Pattern",
        f"**Count**: {len(case.quotes) + case.unquoted}\n**Category**: {case.category}\n"
        f"**Providers**: {inert_line(', '.join(case.providers), PROVIDERS_CHARACTERS) or 'none'}",
        _evidence(case),
        BY_A_MODEL if rule and rule == case.model_rule else "",
        _rule_details(choice),
        "## Proposed Promotion",
        inert_line(rule, RULE_CHARACTERS) or RULE_PLACEHOLDER,
        TARGET_PROMPT,
        "\n".join(boxes),
        "## Decision",
        "- [ ] Approve -- make this a standing rule\n- [ ] Reject -- do not propose it again",
        "To decide, tick one box and close this discussion, or comment `/approve` or `/reject` with a reason. "
        "Edit this post first to change the rule or its target. Only people with write access can decide.",
    )
    return Message(f"Promotion: {_summary(rule or f'Recurring {case.category} feedback')}", body)


def action_issue(case: Case, rule: str, target: str, edit: FileEdit, *, is_addition: bool) -> Message:
    if is_addition:
        creating = IF_MISSING if edit.before is None else ""
        lines = edit.addition.lines if edit.addition else edit.added_text
        change = paragraphs(
            f"Add these lines to {_code(edit.path)}{creating}:",
            _fenced(lines, "markdown"),
            _where_to_add(edit.addition) if edit.addition else "",
        )
    else:
        change = f"Make this change to {_code(edit.path)}:\n\n{_fenced(unified_diff(edit), 'diff')}"
    body = paragraphs(
        _target_section(edit.path, target),
        "## Change",
        change,
        "Change nothing else, and keep the hidden comment: it is how the rule is recognised later.",
        # Agents are not shown the HTML comments in an issue, even those inside a code block.
        f"The rule's id is `{case.rule_id}`. If no hidden comment shows above, end the rule's line with an HTML "
        f"comment that holds exactly `precedent:rule {case.rule_id}`.",
        "### Evidence",
        _evidence(case),
    )
    return Message(f"Apply promotion: {_summary(rule)}", body)


def pull_request(case: Case, rule: str, path: str) -> Message:
    return pull_entry(rule, path, _evidence(case), retires=False)


def pull_entry(rule: str, path: str, grounds: str, *, retires: bool) -> Message:
    """A rule's part of the rules PR's description, with the title that the PR has while it holds no other."""
    heading = f"### {TAKING_OUT if retires else ADDING} {_code(path)}"
    title = f"{'Retire rule' if retires else 'Apply promotion'}: {_summary(rule)}"
    return Message(title, paragraphs(heading, inert_line(rule, RULE_CHARACTERS), grounds))


def grounds_in(body: str) -> str:
    """The evidence in a body, or why its rule is retired."""
    found: list[str] = _EVIDENCE.findall(body) or re.findall(r"(?m)^\*\*Why\*\*: .*", body) or [""]
    return found[-1] or (NO_EVIDENCE if NO_EVIDENCE in body else "")


def retirement(rule: str, target: str, edit: FileEdit, why: str) -> Message:
    body = paragraphs(
        _target_section(edit.path, target),
        "## Change",
        f"{RETIRING}{_code(edit.path)}, and change nothing else:",
        _fenced(unified_diff(edit), "diff"),
        why and f"**Why**: {inert_line(why, REASON_CHARACTERS)}",
    )
    return Message(f"Retire rule: {_summary(rule)}", body)


def reference_section(decided_by: str, discussion_number: int | None, discussion_url: str, *, retires: bool) -> str:
    # Loreli takes an issue with the "Promotion discussion" line to be the one that applies the promotion.
    label = "First discussed in" if retires else "Promotion discussion:"
    return paragraphs(
        "## Reference",
        f"{label} #{discussion_number}\n{discussion_url}".strip() if discussion_number else "",
        f"{'Decided' if retires else 'Approved'} by {inert_line(decided_by, NAME_CHARACTERS)}, through Precedent.",
    )


def decision_comment(is_approved: bool, decided_by: str, rule: str, path: str, reason: str) -> str:
    who = inert_line(decided_by, NAME_CHARACTERS)
    if is_approved:
        return f"**Approved** by {who}, for {_code(path)}:\n\n> {inert_line(rule, RULE_CHARACTERS)}"
    because = f": {inert_line(reason, REASON_CHARACTERS)}" if reason else "."
    return f"**Rejected** by {who}{because}\n\nReopen this discussion to reconsider."


def landed_note(path: str, *, is_retired: bool) -> str:
    where = "no longer" if is_retired else "now"
    return f"Precedent is closing this, because the rule is {where} in {_code(path)} on the default branch."


def write_tag(key: str) -> str:
    return f'<!-- {WRITE_TAG_NAME} id="{key}" -->'


def fingerprint_in(body: str) -> str:
    """Reads the pattern's fingerprint from the key at the end of one of our bodies. Empty for any other body."""
    return next(reversed(_WRITE_TAG.findall(body)), "")


def instruction_in(body: str) -> str:
    """The part of an issue or PR that says what to change, without what can differ between two askings."""
    text = _AFTER_INSTRUCTION.split(body)[0].replace(IF_MISSING, "")
    return " ".join(re.sub(r"(?m)precedent:rule \w+|^#+ .* <!-- precedent:\w+ -->", "", text).split())


def is_retirement(body: str) -> bool:
    return f"## Change {RETIRING}" in instruction_in(body)


def quoted_numbers(body: str) -> set[int]:
    """The PRs and discussions whose comments a body quotes."""
    return {int(number) for evidence in _EVIDENCE.findall(body)[-1:] for number in _QUOTED.findall(evidence)}


def with_evidence(body: str, case: Case) -> str:
    """Replaces a body's evidence, and leaves the rest as it was approved."""
    for old in list(_EVIDENCE.finditer(body))[-1:]:
        before = re.sub(r"(?m)^(\*\*Count\*\*: )\d+$", rf"\g<1>{len(case.quotes) + case.unquoted}", body[: old.start()])
        return before + _evidence(case) + body[old.end() :]
    return body


def _where_to_add(addition: Addition) -> str:
    """Keeps the heading out of the lines to add, or two issues that are both carried out would add it twice."""
    return paragraphs(
        f"Put them at the end of the list under the heading {_code(addition.title)}, outside any block that a tool "
        "manages. Another issue may have added that heading by now. Only if the file has none, first end it with:",
        _fenced(addition.heading_line, "markdown"),
    )


def with_fewer_quotes(body: str, most: int) -> str:
    def shortened(evidence: re.Match[str]) -> str:
        opening, _, *quotes = evidence[0].split("\n")
        if len(_QUOTED.findall(evidence[0])) <= most:
            return evidence[0]
        return "\n".join([opening, "", *quotes[:most], "- and more"]) if most else opening.removesuffix(":") + "."

    return _EVIDENCE.sub(shortened, body)


def _rule_details(choice: Choice) -> str:
    """Lists what is written with the rule, since those who approve it have to see that too."""
    example = choice.example and f"{choice.example['before']} → {choice.example['after']}"
    fields = {
        "Reason, written after the rule": choice.reason,
        "Only for": ", ".join(map(_code, choice.scope)),
        "Example, written under the rule": example,
        "In place of": choice.replaced_line,
    }
    lines = [f"**{name}**: {inert_line(text, RULE_CHARACTERS)}" for name, text in fields.items() if text]
    return "\n".join(["These were set in Precedent, and can be changed only there:", *lines]) if lines else ""


def _summary(rule: str) -> str:
    return inert_title(rule.strip().removesuffix("."), SUMMARY_CHARACTERS)


def _target_section(path: str, target: str) -> str:
    return f"## Target\n\n**Target file**: {_code(path)}\n**Selected by**: {TARGETS[target].label}"


def _evidence(case: Case) -> str:
    total = len(case.quotes) + case.unquoted
    if not total:
        return NO_EVIDENCE
    lines = []
    for quote in case.quotes[:MOST_QUOTES]:
        link = f" ([comment]({quote.url}))" if SAFE_LINK.fullmatch(quote.url) else ""
        lines.append(f"- {quote.reference}: {inert_line(quote.text, EXCERPT_CHARACTERS)}{link}")
    if total > len(lines):
        lines.append(f"- and {total - len(lines)} more")
    return f"Reviewers asked for this {count(total, 'time')}:\n\n" + "\n".join(lines)


def _code(text: str) -> str:
    return "`" + " ".join(text.replace("`", "'").split()) + "`"


def _fenced(text: str, language: str) -> str:
    if len(text) > MOST_CHANGE_CHARACTERS:
        text = text[:MOST_CHANGE_CHARACTERS] + "\n(cut short)"
    return code_block(text.replace("\r", "").rstrip(), language)
