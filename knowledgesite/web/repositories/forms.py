import re
from datetime import datetime, timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.core import signing
from django.utils import timezone

from feedback.categories import CATEGORIES
from feedback.collect.uploads import MAX_UPLOAD_BYTES
from feedback.configuration import FILE_NAME, THRESHOLDS
from feedback.models import Connection, Repository, parse_full_name

DEPTHS = {"90": "The last 3 months", "365": "The last year", "1095": "The last 3 years", "all": "The whole history"}
SAME_DEPTH = "same"
LOGIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,79}(\[bot\])?")


class RepositoryNameField(forms.CharField):
    def __init__(self) -> None:
        attributes = {"placeholder": "owner/name", "autocapitalize": "none", "spellcheck": "false"}
        super().__init__(label="Repository", max_length=500, widget=forms.TextInput(attributes))

    def clean(self, value: Any) -> str:
        return parse_full_name(super().clean(value))


class CredentialsForm(forms.Form):
    token = forms.CharField(label="Token", max_length=1000, widget=forms.PasswordInput({"autocomplete": "off"}))
    use_app = forms.BooleanField(label="Use the GitHub App instead of a token", required=False)
    depth = forms.ChoiceField(
        label="How far back to read",
        choices=list(DEPTHS.items()),
        initial="365",
        help_text="The newest PRs are read first, and patterns show while the rest is still coming.",
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        token = self.fields["token"]
        token.required = not (settings.GITHUB_TOKEN or settings.GITHUB_APP_ID)
        token.help_text = "It is stored encrypted, and checked at once."
        if settings.GITHUB_TOKEN:
            token.help_text = "Leave it empty to use GITHUB_TOKEN. A pasted one is stored encrypted."
        if not settings.GITHUB_APP_ID:
            del self.fields["use_app"]

    @property
    def since(self) -> datetime | None:
        return _start_of(self.cleaned_data["depth"])


def _start_of(depth: str) -> datetime | None:
    return None if depth == "all" else timezone.now() - timedelta(days=int(depth))


def _is_before(start: datetime | None, moment: datetime) -> bool:
    return start is None or start < moment


class ConnectForm(CredentialsForm):
    name = RepositoryNameField()
    field_order = ["name"]

    def __init__(self, name: str, data: Any = None) -> None:
        """For a repository that is connected, the form starts from how it is connected now."""
        super().__init__(data, initial={"name": name})
        self.connection = Connection.objects.filter(repository__in=Repository.objects.named(name)).first()
        if self.connection:
            since = self.connection.since
            now = f"As now: back to {timezone.localdate(since):%d %b %Y}" if since else "As now: the whole history"
            deeper = {key: label for key, label in DEPTHS.items() if since and _is_before(_start_of(key), since)}
            self.fields["depth"] = forms.ChoiceField(label="How far back to read", choices={SAME_DEPTH: now} | deeper)
            self.initial.update(depth=SAME_DEPTH, use_app=self.connection.uses_app)

    @property
    def since(self) -> datetime | None:
        return self.connection.since if self.connection and self.cleaned_data["depth"] == SAME_DEPTH else super().since


class SeveralFilesInput(forms.FileInput):
    allow_multiple_selected = True


class SeveralFilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        files = [super(SeveralFilesField, self).clean(file, initial) for file in data or [None]]
        if sum(file.size for file in files) > MAX_UPLOAD_BYTES:
            raise forms.ValidationError(
                f"Together these are larger than {MAX_UPLOAD_BYTES // 1024**2} MB. Compress them with gzip, "
                "upload them one by one, or use the import_history command."
            )
        return files


class UploadForm(forms.Form):
    name = RepositoryNameField()
    exports = SeveralFilesField(
        label="Files",
        widget=SeveralFilesInput,
        allow_empty_file=True,
        help_text="JSON or JSON Lines, gzipped or not, in any order. Uploading the same again changes nothing.",
    )

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if Repository.objects.named(name).filter(is_sample=True).exists():
            raise forms.ValidationError("That is the made-up sample, which takes no real history.")
        return name


class LoginsField(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        logins = [login.removeprefix("@") for login in re.split(r"[\s,;]+", super().clean(value)) if login]
        if wrong := [login for login in logins if not LOGIN.fullmatch(login)]:
            raise forms.ValidationError(f"“{wrong[0]}” is not a GitHub login.")
        return list(dict.fromkeys(logins))

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)


class SettingsForm(forms.ModelForm[Repository]):
    enabled = forms.BooleanField(label="Capture feedback, detect patterns and promote them", required=False)
    threshold = forms.IntegerField(
        min_value=THRESHOLDS[0],
        max_value=THRESHOLDS[-1],
        help_text="PRs on which a request must be made to be open. One fewer when a person and a review bot both "
        "ask for it, or two different bots.",
    )
    categories = forms.MultipleChoiceField(
        choices=[(name, name.capitalize()) for name in CATEGORIES], widget=forms.CheckboxSelectMultiple
    )
    discussion_category = forms.CharField(max_length=100, help_text="For promotion discussions and for plan feedback.")
    trusted_logins = LoginsField(
        required=False,
        help_text="Like people with write access, these may leave feedback tags, use /remember and name blockers. "
        "Their words can reach an agent's prompt.",
    )
    review_bots = LoginsField(
        required=False, help_text="Bots whose comments are feedback, besides the well-known ones."
    )
    poll_minutes = forms.IntegerField(label="Minutes between polls", min_value=1, max_value=1440)
    auto_propose = forms.BooleanField(
        label="Open a discussion for each pattern that reaches the threshold", required=False
    )
    auto_propose_per_day = forms.IntegerField(label="At most this many a day", min_value=1, max_value=50)
    post_markers = forms.BooleanField(label="Post a feedback tag for each new changes-requested review", required=False)
    seen = forms.CharField(required=False, widget=forms.HiddenInput)  # The settings as the page showed them, signed.

    class Meta:
        model = Repository
        fields = (
            *("enabled", "threshold", "categories", "discussion_category", "trusted_logins", "review_bots"),
            *("poll_minutes", "approve_via", "auto_propose", "auto_propose_per_day"),
        )
        labels = {"approve_via": "The Approve button"}

    def __init__(self, repository: Repository, data: Any = None) -> None:
        # The form edits a copy, so that a refused value never shows elsewhere on the page.
        initial = {name: getattr(repository.configuration, name) for name in repository.file_settings}
        super().__init__(data, instance=Repository.objects.get(pk=repository.pk), initial=initial)
        self.initial["post_markers"] = repository.post_markers
        self.stored = dict(self.initial)
        self.initial["seen"] = signing.Signer().sign_object(self.stored)
        for name in repository.file_settings:
            self.fields[name].disabled, self.fields[name].required = True, False
            self.fields[name].help_text = f"Set by {FILE_NAME} on the default branch, which wins."
        if repository.is_connected and (names := repository.connection.discussion_categories):
            self.fields["discussion_category"].help_text += f" This repository has: {', '.join(names)}."

    def clean_seen(self) -> dict[str, Any]:
        signed = self.cleaned_data["seen"]
        try:
            return self.stored | (signing.Signer().unsign_object(signed) if signed else {})
        except signing.BadSignature as error:
            raise forms.ValidationError("This page is out of date. Reload it.") from error

    def clean(self) -> None:
        """Finds what this person changed. A setting that a colleague has also changed takes a second save."""
        seen = self.cleaned_data.get("seen", self.stored)
        self.edited = [name for name in self.stored if self._differs(name, seen) and self._differs(name, self.stored)]
        for name in self.edited:
            if (now := self.stored[name]) != seen[name]:
                shown = ", ".join(now) if isinstance(now, list) else now
                self.add_error(name, f"Someone has meanwhile set this to “{shown}”. Save again to replace that.")
                self.data = self.data.copy()  # type: ignore[attr-defined]
                seen[name] = now
                self.data["seen"] = signing.Signer().sign_object(seen)

    def _differs(self, name: str, values: dict[str, Any]) -> bool:
        return self.fields[name].has_changed(values[name], self[name].data)

    def store(self) -> list[str]:
        """Writes only what this person changed, since others update the same row. Returns each change in words."""
        changes = {name: self.cleaned_data[name] for name in self.edited}
        described = [f"{name} = {value}" for name, value in changes.items()]
        if "post_markers" in changes:
            changes["post_markers_since"] = timezone.now() if changes.pop("post_markers") else None
        if changes:
            Repository.objects.filter(pk=self.instance.pk).update(**changes)
        return described
