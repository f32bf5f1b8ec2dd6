import re
from typing import Any

from django import forms

from feedback.library.decisions import EntryChanges
from feedback.library.paths import ROOT, normal_path
from feedback.library.rooms import parse_tags
from feedback.library.search import MOST_QUERY_CHARACTERS
from feedback.models.library import Room
from knowledgesite.web.common.forms import DayFilter

ROOMS = [(room.value, room.capitalize()) for room in Room]
MOST_LINES = 500
NOBODY = "none"
_LOGIN = re.compile(r"[a-z0-9][\w-]{0,99}(?:\[bot\])?")


def _lines_field(label: str, help_text: str) -> forms.CharField:
    box = forms.Textarea({"rows": 3, "spellcheck": "false", "placeholder": "As derived"})
    return forms.CharField(label=label, help_text=help_text, required=False, max_length=50_000, widget=box)


class FilterForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=MOST_QUERY_CHARACTERS)
    room = forms.ChoiceField(required=False, choices=ROOMS)
    status = forms.ChoiceField(required=False, choices=[(name, name) for name in ("offered", "dismissed")])
    sort = forms.ChoiceField(label="Order", required=False, choices=[("", "Best first"), ("new", "Newest first")])
    tag = forms.CharField(required=False, max_length=100)
    person = forms.CharField(required=False, max_length=200)
    path = forms.CharField(label="File or folder", required=False, max_length=1000)
    pr = forms.IntegerField(label="PR", required=False, min_value=1, max_value=2**31 - 1)
    since = DayFilter("From")
    until = DayFilter("To")


class EntryForm(forms.Form):
    title = forms.CharField(max_length=200, help_text="One sentence that makes sense without the diff.")
    decision = forms.CharField(max_length=8000, widget=forms.Textarea({"rows": 6}))
    suggested_fix = forms.CharField(
        required=False, strip=False, max_length=8000, widget=forms.Textarea({"rows": 4, "spellcheck": "false"})
    )
    room = forms.ChoiceField(choices=ROOMS)
    tags = forms.CharField(required=False, max_length=1000, help_text="Separated by commas.")
    seen = forms.CharField(widget=forms.HiddenInput)

    def as_edit(self) -> EntryChanges:
        typed = self.cleaned_data
        decision, fix = (typed[name].replace("\r\n", "\n") for name in ("decision", "suggested_fix"))
        return EntryChanges(" ".join(typed["title"].split()), decision, fix, typed["room"], parse_tags(typed["tags"]))


class CaptureForm(forms.Form):
    source = forms.CharField(
        label="PR or comment", max_length=500, help_text="A PR's number, or the address of a PR or of one comment."
    )
    room = forms.ChoiceField(required=False, choices=[("", "By the usual rules"), *ROOMS])
    tags = forms.CharField(required=False, max_length=1000, help_text="Separated by commas.")
    force = forms.BooleanField(label="Force: capture it whatever it scores", required=False)


class OverridesForm(forms.Form):
    hot_paths = _lines_field("Hot paths", "One file or folder to a line.")
    core_domains = _lines_field("Core domains", "One folder to a line.")
    seniors = _lines_field("Senior reviewers", "One login to a line.")
    experts = _lines_field("Experts", "One folder to a line, then a colon and its experts' logins.")
    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    def clean_hot_paths(self) -> list[str] | None:
        return self._places("hot_paths")

    def clean_core_domains(self) -> list[str] | None:
        return self._places("core_domains")

    def clean_seniors(self) -> list[str] | None:
        lines = self._lines("seniors")
        return None if lines is None else _logins(" ".join(lines))

    def clean_experts(self) -> dict[str, list[str]] | None:
        if (lines := self._lines("experts")) is None:
            return None
        experts: dict[str, list[str]] = {}
        for line in lines:
            place, colon, logins = line.rpartition(":")
            if not (colon and place.strip() and logins.strip()):
                raise forms.ValidationError(f"Write “{line[:80]}” as a folder, a colon and logins.")
            experts.setdefault(_place(place), []).extend(_logins(logins))
        return experts

    def overrides(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value is not None and name != "seen"}

    def _places(self, name: str) -> list[str] | None:
        lines = self._lines(name)
        return None if lines is None else list(dict.fromkeys(map(_place, lines)))

    def _lines(self, name: str) -> list[str] | None:
        lines = [line.strip() for line in self.cleaned_data[name].splitlines() if line.strip()]
        if len(lines) > MOST_LINES:
            raise forms.ValidationError(f"Give at most {MOST_LINES} lines.")
        return [] if lines == [NOBODY] else lines or None


def as_typed(names: list[str] | dict[str, list[str]]) -> str:
    """One list of a profile, as `OverridesForm` reads it."""
    if isinstance(names, dict):
        names = [f"{area}: {' '.join(logins)}" for area, logins in names.items()]
    return "\n".join(names) or NOBODY


def _place(typed: str) -> str:
    path = normal_path(typed.strip().removesuffix("/**"))
    if "*" in path:
        raise forms.ValidationError(f"“{typed[:80]}” is a pattern. Name a file or a folder instead.")
    return path or ROOT


def _logins(typed: str) -> list[str]:
    logins = [word.removeprefix("@") for word in typed.lower().replace(",", " ").split()]
    if wrong := next((login for login in logins if not _LOGIN.fullmatch(login)), None):
        raise forms.ValidationError(f"“{wrong[:80]}” is not a login on GitHub.")
    return list(dict.fromkeys(logins))
