from dataclasses import dataclass
from datetime import datetime

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from feedback.actors import Actor
from feedback.models import Repository, Role
from knowledgesite.notify import channels
from knowledgesite.notify.models import Channel, Notice
from knowledgesite.notify.sending import SERVICES, ChannelError
from knowledgesite.web.common.access import require_role, visible, visible_repository
from knowledgesite.web.patterns.forms import OneLineField

SUBSCRIPTION_CHOICES = [(kind.value, kind.label) for kind in channels.SUBSCRIPTIONS]


class ChannelForm(forms.Form):
    name = OneLineField(max_length=100, widget=forms.TextInput({"placeholder": "#code-review"}))
    url = forms.CharField(
        label="URL",
        max_length=2000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),  # Never sent back, even with an error.
        help_text="It is stored encrypted, and is not shown again.",
    )
    kinds = forms.MultipleChoiceField(
        label="Send",
        choices=SUBSCRIPTION_CHOICES,
        initial=list(channels.SUBSCRIPTIONS),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def clean_name(self) -> str:
        if "://" in self.cleaned_data["name"]:
            raise forms.ValidationError("The name is shown and logged. Put the URL in the field below.")
        return str(self.cleaned_data["name"])


@dataclass(frozen=True)
class ChannelRow:
    channel: Channel
    notices: dict[str, Notice]

    @property
    def version(self) -> str:
        return channels.version_of(self.channel)

    @property
    def retry_at(self) -> datetime | None:
        return min((notice.due_at for notice in self.notices.values() if notice.failures), default=None)


@sensitive_post_parameters("url")
@require_http_methods(["GET", "POST"])
def page(request: HttpRequest, pk: int) -> HttpResponse:
    repository = visible_repository(request, pk)
    actor = require_role(request, repository, Role.ADMINISTRATOR)
    form = ChannelForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            channel = channels.add(repository, actor=actor, **form.cleaned_data)
        except ChannelError as error:
            form.add_error("url", str(error))
        else:
            return _done(request, repository, f"“{channel.name}” has been added. Send a test to check it.")
    context = {
        "repository": repository,
        "rows": [_row(channel) for channel in repository.channels.prefetch_related("notices")],
        "form": form,
        "subscriptions": SUBSCRIPTION_CHOICES,
        "services": [service.name for service in SERVICES],
        "digest_time": f"{channels.DIGEST_TIME:%H:%M} {settings.TIME_ZONE}",
        "has_address": bool(settings.PRECEDENT_URL),
    }
    return render(request, "notifications/channels.html", context)


@require_GET
def status(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "notifications/parts/status.html", {"row": _row(_managed(request, pk)[0])})


@require_POST
def change(request: HttpRequest, pk: int) -> HttpResponse:
    channel, actor = _managed(request, pk)
    kinds = [kind for kind in channels.SUBSCRIPTIONS if kind in request.POST.getlist("kinds")]
    try:
        channels.change(channel, kinds, actor, request.POST.get("seen"))
    except ChannelError as error:
        messages.error(request, str(error))
        return redirect("channels", channel.repository_id)
    return _done(request, channel.repository, f"“{channel.name}” has been saved.")


@require_POST
def test(request: HttpRequest, pk: int) -> HttpResponse:
    channel, _ = _managed(request, pk)
    channels.request_test(channel)
    return redirect("channels", channel.repository_id)


@require_POST
def remove(request: HttpRequest, pk: int) -> HttpResponse:
    channel, actor = _managed(request, pk)
    channels.remove(channel, actor)
    return _done(request, channel.repository, f"“{channel.name}” has been removed.")


def _managed(request: HttpRequest, pk: int) -> tuple[Channel, Actor]:
    channel = get_object_or_404(visible(request, Channel.objects.select_related("repository")), pk=pk)
    return channel, require_role(request, channel.repository, Role.ADMINISTRATOR)


def _row(channel: Channel) -> ChannelRow:
    return ChannelRow(channel, {notice.kind: notice for notice in channel.notices.all()})


def _done(request: HttpRequest, repository: Repository, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("channels", repository.pk)
