from typing import Any

from django.contrib.auth.forms import UserCreationForm

from knowledgesite.accounts.models import User


class NewAccountForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ("username",)
        help_texts = {"username": "It is recorded with each decision that you make."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters, and not a common password."
        self.fields["password2"].label, self.fields["password2"].help_text = "Password again", ""
