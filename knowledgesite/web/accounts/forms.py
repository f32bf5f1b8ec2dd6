from typing import Any, cast

from django import forms
from django.contrib.auth import forms as auth_forms
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from feedback.models import AuditEvent, Repository, Role
from knowledgesite.accounts import throttle
from knowledgesite.accounts.models import LAPSED, User, find_user
from knowledgesite.web.common.forms import DayFilter

PASSWORD_HELP = "At least 8 characters, and not a common password."
ROLE_HELP = "A viewer reads. A maintainer also decides. An administrator also changes settings and members."


class NewAccountForm(auth_forms.UserCreationForm[User]):
    class Meta:
        model = User
        fields = ("username",)
        field_classes = {"username": auth_forms.UsernameField}
        help_texts = {"username": "It is recorded with each decision that you make."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = PASSWORD_HELP
        self.fields["password2"].label, self.fields["password2"].help_text = "Password again", ""


class SignInForm(auth_forms.AuthenticationForm):
    error_messages = auth_forms.AuthenticationForm.error_messages | {
        "invalid_login": "The username or the password is wrong."
    }

    def clean_username(self) -> str:
        user = find_user(self.cleaned_data["username"])
        return user.username if user else str(self.cleaned_data["username"])

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        limits = throttle.sign_in_limits(cast(HttpRequest, self.request), self.cleaned_data["username"])
        with throttle.password_attempt(limits):
            cleaned = super().clean()
        if self.get_user().has_lapsed:
            raise forms.ValidationError(LAPSED)
        return cleaned


class NewPasswordForm(auth_forms.SetPasswordForm):  # type: ignore[type-arg]  # Generic only in the stubs.
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = PASSWORD_HELP
        self.fields["new_password2"].label, self.fields["new_password2"].help_text = "New password again", ""


class ChangePasswordForm(NewPasswordForm, auth_forms.PasswordChangeForm):
    def clean_old_password(self) -> str:
        with throttle.password_attempt({f"user {self.user.pk}": throttle.PER_CLIENT}):
            return super().clean_old_password()


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(choices=Role.choices, coerce=lambda value: Role(int(value)), help_text=ROLE_HELP)


class NewMemberForm(RoleForm):
    user = forms.CharField(label="Username", max_length=150, widget=forms.TextInput({"autocapitalize": "none"}))
    field_order = ["user"]

    def __init__(self, repository: Repository, data: Any = None) -> None:
        super().__init__(data)
        self.repository = repository

    def clean_user(self) -> User:
        user = find_user(self.cleaned_data["user"].removeprefix("@"))
        if user is None or not user.is_active:
            raise forms.ValidationError("No active account has that name. Send them an invitation instead.")
        if self.repository.memberships.filter(user=user).exists():
            raise forms.ValidationError(f"{user} is a member already. Change their role in the list.")
        return user


class InvitationForm(RoleForm):
    invitee = forms.CharField(
        label="Who it is for", max_length=100, help_text="A note for this list and the audit log. Nothing is sent."
    )
    repositories = forms.ModelMultipleChoiceField(
        Repository.objects.none(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={
            "required": "Choose at least one repository.",
            "invalid_choice": "Choose among the repositories that you administer.",
        },
    )
    field_order = ["invitee"]

    def __init__(self, repositories: QuerySet[Repository], data: Any = None, **kwargs: Any) -> None:
        super().__init__(data, **kwargs)
        cast("forms.ModelMultipleChoiceField[Repository]", self.fields["repositories"]).queryset = repositories


class AuditFilterForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=200)
    action = forms.CharField(required=False)
    since = DayFilter("From")
    until = DayFilter("To")

    def narrow(self, events: QuerySet[AuditEvent]) -> QuerySet[AuditEvent]:
        if not self.is_valid():
            return events.none()
        for word in self.cleaned_data["q"].split():
            events = events.filter(Q(actor__icontains=word) | Q(action__icontains=word) | Q(detail__icontains=word))
        lookups = {"action": "action", "since": "created_at__date__gte", "until": "created_at__date__lte"}
        return events.filter(**{lookups[name]: value for name in lookups if (value := self.cleaned_data[name])})
