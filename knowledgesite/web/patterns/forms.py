import re
from datetime import datetime, time, timedelta
from typing import Any

from django import forms
from django.utils import timezone

from feedback.models import Pattern
from promotions.models import Via, Write, WrittenLine
from promotions.proposals.choice import MAX_RULE_CHARACTERS, Choice
from promotions.rulefiles.targets import TARGETS

EARLIEST_YEAR = 2000
SNOOZE_DAYS = {7: "A week", 30: "A month", 90: "Three months"}
PREVIEWS = {
    "diff": "File",
    Write.Kind.ISSUE.value: "Issue",
    Write.Kind.PULL_REQUEST.value: "Pull request",
    Write.Kind.DISCUSSION.value: "Discussion",
}


def errors_of(form: forms.Form) -> str:
    return " ".join(str(error) for errors in form.errors.values() for error in errors)


class OneLineField(forms.CharField):
    def to_python(self, value: Any) -> str:
        return " ".join((super().to_python(value) or "").split())


class ChoiceForm(forms.Form):
    """A rule's wording and target. The rule may be empty, since a broad pattern can be discussed without one."""

    rule = OneLineField(required=False, max_length=MAX_RULE_CHARACTERS, widget=forms.Textarea({"rows": 3}))
    target = forms.ChoiceField(choices=[(key, target.label) for key, target in TARGETS.items()])
    custom_path = OneLineField(
        label="Path", required=False, max_length=500, widget=forms.TextInput({"placeholder": "docs/conventions.md"})
    )
    reason = OneLineField(
        required=False,
        max_length=MAX_RULE_CHARACTERS,
        widget=forms.Textarea({"rows": 2}),
        help_text="Written after the rule.",
    )
    scope = forms.CharField(
        label="Only for these paths",
        required=False,
        max_length=1000,
        widget=forms.TextInput({"placeholder": "src/**/*.py, docs/**"}),
    )
    with_example = forms.BooleanField(label="Include the before and after example", required=False)
    assignee = forms.RegexField(
        r"^@?[A-Za-z0-9][A-Za-z0-9_-]{0,79}(\[bot\])?$",
        label="Assign the issue to",
        required=False,
        strip=True,
        widget=forms.TextInput({"placeholder": "A GitHub login, or copilot"}),
        error_messages={"invalid": "Give one GitHub login, or “copilot”."},
    )
    sharpen = forms.CharField(required=False, strip=False)
    preview = forms.ChoiceField(choices=list(PREVIEWS.items()), required=False)

    def __init__(self, pattern: Pattern, start: Choice, data: Any = None, prefix: str | None = None) -> None:
        self.example = start.example or pattern.example
        self.covering = [line for line in pattern.written_lines.all() if not line.conflicts]
        sharpened = next((line for line in self.covering if line.text == start.replaced_line), None)
        initial = start.as_columns() | {
            "scope": ", ".join(start.scope),
            "with_example": bool(start.example),
            "sharpen": sharpened.place if sharpened else "",
            "preview": "diff",
        }
        super().__init__(data, initial=initial, prefix=prefix)
        if not self.example:
            del self.fields["with_example"]

    def clean_sharpen(self) -> WrittenLine | None:
        place = self.cleaned_data["sharpen"]
        line = next((line for line in self.covering if line.place == place), None)
        if place and line is None:
            raise forms.ValidationError("That line has changed meanwhile. Reload the page and choose again.")
        return line

    @property
    def destination(self) -> str:
        """Where the rule goes, in a word."""
        target = TARGETS.get(self["target"].value())
        return str(self["sharpen"].value() or self["custom_path"].value() or (target.label if target else ""))

    @property
    def choice(self) -> Choice:
        data = self.cleaned_data
        line: WrittenLine | None = data["sharpen"]
        choice = Choice(
            rule=data["rule"],
            target=data["target"],
            custom_path=data["custom_path"] if data["target"] == "custom" else "",
            reason=data["reason"],
            # A comma inside braces belongs to its glob.
            scope=tuple(glob.strip() for glob in re.findall(r"(?:\{[^{}]*\}|[^,])+", data["scope"]) if glob.strip()),
            example=self.example if data.get("with_example") else None,
            assignee=data["assignee"],
        )
        return choice.sharpening(line.path, line.text) if line else choice


class CategoryForm(forms.Form):
    category = forms.CharField(max_length=100, required=False)


class RejectForm(forms.Form):
    why = OneLineField(max_length=1000, error_messages={"required": "To reject, give a reason."})


class SnoozeForm(forms.Form):
    days = forms.TypedChoiceField(choices=list(SNOOZE_DAYS.items()), coerce=int)

    @property
    def until(self) -> datetime:
        return timezone.now() + timedelta(days=self.cleaned_data["days"])


class RetireForm(forms.Form):
    why = OneLineField(max_length=1000, required=False)
    via = forms.ChoiceField(choices=[(Via.ISSUE, ""), (Via.PULL_REQUEST, "")])


class DateForm(forms.Form):
    date = forms.DateField(error_messages={"required": "Give the date.", "invalid": "Give a date such as 2026-01-31."})

    def clean_date(self) -> datetime:
        day = self.cleaned_data["date"]
        if day.year < EARLIEST_YEAR or day > timezone.localdate():
            raise forms.ValidationError("That date is in the future, or too long ago.")
        return min(timezone.now(), timezone.make_aware(datetime.combine(day, time.max)))


class NoteForm(forms.Form):
    note = forms.CharField(max_length=5000, error_messages={"required": "The note is empty."})


class RuleForm(forms.Form):
    rule = OneLineField(
        max_length=MAX_RULE_CHARACTERS,
        widget=forms.Textarea({"rows": 3, "autofocus": True}),
        help_text="Precedent looks through the history for comments that ask for the same.",
    )


class NewPatternForm(RuleForm):
    def __init__(self, repositories: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["repository"] = forms.ModelChoiceField(repositories, empty_label=None)
