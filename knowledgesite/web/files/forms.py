"""The one form that holds a file's waiting rules, so that moving a rule also saves whatever was typed."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from django import forms

from knowledgesite.web.patterns.forms import OneLineField
from promotions.decisions.arranging import ArrangedRule, why_fixed
from promotions.proposals.changes import Result
from promotions.proposals.choice import MAX_RULE_CHARACTERS
from promotions.proposals.files import PlannedFile, Section

MAX_HEADING_CHARACTERS = 100
STEPS = {"up": -1, "down": 1}


@dataclass
class RuleRow:
    result: Result
    why_fixed: str
    rule: forms.BoundField | None
    heading: forms.BoundField | None
    can_rise: bool = True
    can_sink: bool = True


@dataclass
class HeadingGroup:
    section: Section
    key: int  # Its first promotion's id.
    heading: forms.BoundField | None
    rows: list[RuleRow]
    can_rise: bool = False
    can_sink: bool = False


def typed_in(posted: Mapping[str, Any]) -> dict[str, str]:
    """Picks the fields that the person changed. The others must not put back what a colleague has since replaced."""
    return {
        name: value
        for name, value in posted.items()
        if name.startswith(("rule-", "under-", "heading-")) and value.split() != posted.get(f"was-{name}", "").split()
    }


class FileForm(forms.Form):
    def __init__(self, file: PlannedFile, typed: Mapping[str, str]) -> None:
        super().__init__({})
        self.groups = [self._group(section) for section in file.sections]
        for above, below in pairwise(self.groups):
            above.can_sink = below.can_rise = above.section.is_new and below.section.is_new
        if self.groups:
            self.groups[0].rows[0].can_rise = self.groups[-1].rows[-1].can_sink = False
        self.others = [self._row(result, has_heading=False) for result in file.others]
        self.data = {**self.initial, **typed}
        self.typed = typed

    @property
    def homeless(self) -> list[str]:
        """What was typed for rules that have left the file or can no longer change."""
        return [text for name, text in self.typed.items() if name not in self.fields and text.strip()]

    def drafts(self, move: str) -> list[ArrangedRule]:
        """Lists the rules in their new order. `move` is a button's value, such as "rule-12-up"."""
        kind, _, rest = move.partition("-")
        key, _, direction = rest.partition("-")
        groups = [[self._draft(row, group) for row in group.rows] for group in self.groups]
        if kind == "rule" and direction in STEPS:
            self._move_rule(groups, key, STEPS[direction])
        elif kind == "heading" and direction in STEPS:
            self._move_group(groups, key, STEPS[direction])
        drafts = [draft for group in groups for draft in group]
        # A rule that was given another heading goes to the end of that heading's list.
        drafts.sort(key=lambda draft: f"under-{draft.promotion_id}" in self.typed)
        return [*drafts, *(self._draft(row, None) for row in self.others)]

    def _move_rule(self, groups: list[list[ArrangedRule]], key: str, step: int) -> None:
        """Moves a rule by one place, which at either end of its list takes it under the next heading."""
        for number, group in enumerate(groups):
            index = next((index for index, draft in enumerate(group) if str(draft.promotion_id) == key), None)
            if index is None:
                continue
            if 0 <= index + step < len(group):
                group.insert(index + step, group.pop(index))
            elif 0 <= number + step < len(groups):
                drafts, neighbour = groups[number + step], self.groups[number + step]
                heading = self._value(neighbour.heading, neighbour.section.heading)
                drafts.insert(0 if step > 0 else len(drafts), replace(group.pop(index), heading=heading))
            return

    def _move_group(self, groups: list[list[ArrangedRule]], key: str, step: int) -> None:
        for index, group in enumerate(self.groups):
            if str(group.key) == key and 0 <= index + step < len(groups):
                groups.insert(index + step, groups.pop(index))

    def _draft(self, row: RuleRow, group: HeadingGroup | None) -> ArrangedRule:
        promotion = row.result.promotion
        renamed = self._value(group.heading, promotion.heading) if group and not row.why_fixed else promotion.heading
        return ArrangedRule(promotion.pk, self._value(row.rule, promotion.rule), self._value(row.heading, renamed))

    def _value(self, field: forms.BoundField | None, otherwise: str) -> str:
        return str(self.cleaned_data[field.name]) if field is not None and field.name in self.typed else otherwise

    def _group(self, section: Section) -> HeadingGroup:
        rows, key = [self._row(result, has_heading=True) for result in section.results], section.results[0].promotion.pk
        if all(row.why_fixed for row in rows):
            return HeadingGroup(section, key, None, rows)
        return HeadingGroup(section, key, self._add(f"heading-{key}", section.heading, HeadingField()), rows)

    def _row(self, result: Result, has_heading: bool) -> RuleRow:
        promotion = result.promotion
        if cause := why_fixed(promotion):
            return RuleRow(result, cause, None, None)
        rule = self._add(
            f"rule-{promotion.pk}", promotion.rule, OneLineField(required=False, max_length=MAX_RULE_CHARACTERS)
        )
        heading = self._add(f"under-{promotion.pk}", "", HeadingField()) if has_heading else None
        return RuleRow(result, "", rule, heading)

    def _add(self, name: str, value: str, field: forms.Field) -> forms.BoundField:
        self.fields[name], self.initial[name] = field, value
        return self[name]


class HeadingField(OneLineField):
    def __init__(self) -> None:
        super().__init__(required=False, max_length=MAX_HEADING_CHARACTERS)

    def to_python(self, value: Any) -> str:
        """Drops the hashes of a heading that was typed as Markdown."""
        return re.sub(r"^#+ ", "", super().to_python(value))
