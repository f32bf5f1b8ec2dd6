"""Turns a pattern and a choice into exactly what would be sent, for the preview and the decision alike."""

from dataclasses import dataclass, replace
from functools import cached_property

from feedback.bots import REVIEW_BOTS
from feedback.models import Pattern
from feedback.text.credentials import mask_credentials
from promotions.models import Promotion, Write, rule_id_of
from promotions.proposals import bodies
from promotions.proposals.bodies import Case, Message
from promotions.proposals.choice import MAX_RULE_CHARACTERS, Choice
from promotions.proposals.description import RuleEntry, describe
from promotions.proposals.evidence import case_of
from promotions.rulefiles.editing import plan_addition, plan_rewording
from promotions.rulefiles.records import FileEdit, RuleFileError
from promotions.rulefiles.service import Snapshot, stored_snapshot
from promotions.rulefiles.targets import (
    LORELI_TARGETS,
    TARGETS,
    SuggestedTarget,
    is_loreli_file,
    suggest_target,
    targets_in_use,
)


def promotion_of(pattern: Pattern) -> Promotion | None:
    return getattr(pattern, "promotion", None)


def plan_edit(snapshot: Snapshot, choice: Choice, rule_id: str, heading: str = "") -> FileEdit:
    """Plans the edit that puts a choice into its file. Raises `RuleFileError` for one that cannot be written."""
    if len(choice.rule) > MAX_RULE_CHARACTERS:
        raise RuleFileError(f"The rule has {len(choice.rule):,} characters. Keep it to {MAX_RULE_CHARACTERS:,}.")
    words = f"{choice.rule} {choice.reason} {heading}"
    if mask_credentials(words) != words:
        raise RuleFileError("The rule or its reason seems to hold a credential. Take it out before it is published.")
    rule = choice.as_rule(rule_id, heading)
    if choice.replaced_line:
        return plan_rewording(snapshot.files, choice.custom_path, choice.replaced_line, rule)
    return plan_addition(snapshot.files, choice.target, rule, choice.custom_path, tree_paths=snapshot.paths)


def write_key(pattern: Pattern, kind: str, version: int) -> str:
    """Names a write. `version` is the promotion's before the decision, so that the preview knows the key too."""
    return f"{pattern.fingerprint}-{kind}-{version}"


@dataclass
class Proposer:
    pattern: Pattern

    @cached_property
    def snapshot(self) -> Snapshot:
        return stored_snapshot(self.pattern.repository)

    @cached_property
    def uses_loreli(self) -> bool:
        has_tags = self.pattern.repository.markers.filter(is_tagged=True).exists()
        return has_tags or any(map(is_loreli_file, self.snapshot.paths))

    @cached_property
    def suggestion(self) -> SuggestedTarget:
        if self.pattern.is_refused:
            read_by_bots = (bot.target for bot in REVIEW_BOTS.values() if bot.provider in self.pattern.providers)
            key = "reviewer" if self.uses_loreli else next(read_by_bots, "review")
            return SuggestedTarget(key, "The rule is for the reviewer, which takes its instructions from this file.")
        if not (self.snapshot.is_read or self.uses_loreli):
            return SuggestedTarget(
                "agents", "Most coding agents read it. This repository's own files have not been read."
            )
        from_discussions = self.pattern.discussion_count
        from_pulls = self.pattern.pr_count - from_discussions
        return suggest_target(self.snapshot.files, self.uses_loreli, from_pulls, from_discussions)

    @cached_property
    def case(self) -> Case:
        return case_of(self.pattern)

    def default_choice(self) -> Choice:
        """What was last chosen, or else the draft."""
        pattern, promotion = self.pattern, promotion_of(self.pattern)
        if promotion and promotion.target:
            return replace(Choice.of(promotion), rule=promotion.rule or pattern.rule)
        return Choice(
            pattern.rule,
            self.suggestion.key,
            self.suggestion.custom_path,
            reason=pattern.reason,
            scope=tuple(pattern.scope),
        )

    def edit(self, choice: Choice) -> FileEdit:
        if self.pattern.quotation and not choice.rule:
            raise RuleFileError("This pattern has only a quotation. Write the rule that it asks for.")
        promotion = promotion_of(self.pattern)
        return plan_edit(self.snapshot, choice, rule_id_of(self.pattern), promotion.heading if promotion else "")

    def message(self, kind: str, choice: Choice) -> Message:
        if kind == Write.Kind.DISCUSSION:
            shown = {"agents", *LORELI_TARGETS, *targets_in_use(self.snapshot.files), choice.target}
            offered = [key for key in TARGETS if key in shown]
            return bodies.discussion(self.case, choice, offered)
        if kind == Write.Kind.PULL_REQUEST:
            return bodies.pull_request(self.case, choice.rule, self.edit(choice).path)
        is_addition = not choice.replaced_line
        return bodies.action_issue(self.case, choice.rule, choice.target, self.edit(choice), is_addition=is_addition)

    def preview(self, kind: str, choice: Choice, decided_by: str) -> Message:
        promotion = promotion_of(self.pattern) or Promotion()
        message = self.message(kind, choice)
        write = Write(kind=kind, key=write_key(self.pattern, kind, promotion.version), body=message.body)
        return Message(message.title, full_body(write, promotion, decided_by))


def full_body(write: Write, promotion: Promotion | None, decided_by: str = "") -> str:
    """Adds the reference and the hidden key. That is left until sending, when the discussion has its number."""
    if promotion and write.kind == Write.Kind.PULL_REQUEST:
        return describe([RuleEntry.of(write, promotion, decided_by)]).body
    parts = [write.body]
    if promotion and write.kind == Write.Kind.ISSUE:
        who = decided_by or promotion.decided_by
        number, url = promotion.discussion_number, promotion.discussion_url
        parts.append(bodies.reference_section(who, number, url, retires=write.retires))
    return "\n\n".join([*parts, bodies.write_tag(write.key)])
