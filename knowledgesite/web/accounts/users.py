from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from feedback.actors import audit
from knowledgesite.accounts import access
from knowledgesite.accounts.links import create_link, full_address
from knowledgesite.accounts.models import User
from knowledgesite.web.accounts.submissions import is_repeat
from knowledgesite.web.common.access import require_superuser
from knowledgesite.web.common.paging import page_of

CHANGES = {
    "deactivate": (access.deactivate, "{} has been deactivated and signed out."),
    "reactivate": (access.reactivate, "{} can sign in again."),
    "make_administrator": (access.make_administrator, "{} now administers this installation."),
    "remove_administrator": (access.remove_administrator, "{} no longer administers this installation."),
}


@require_GET
@never_cache
def index(request: HttpRequest) -> HttpResponse:
    require_superuser(request)
    users = User.objects.filter(username__icontains=request.GET.get("q", "").strip())
    users = users.order_by("-is_active", Lower("username"))
    page = page_of(request, users.prefetch_related("memberships__repository", "socialaccount_set"))
    return render(request, "accounts/users.html", {"page": page})


@require_POST
def change(request: HttpRequest, pk: int) -> HttpResponse:
    actor = require_superuser(request)
    user = get_object_or_404(User, pk=pk)
    if request.POST.get("change") not in CHANGES:
        messages.error(request, "Nothing was changed. Choose a change from the menu.")
        return redirect("accounts:users")
    apply, confirmation = CHANGES[request.POST["change"]]
    try:
        apply(actor, user)
    except ValidationError as error:
        messages.error(request, error.messages[0])
        return redirect("accounts:users")
    messages.success(request, confirmation.format(user))
    return redirect("home" if user == request.user else "accounts:users")


@require_POST
@never_cache
@transaction.atomic
def sign_in_link(request: HttpRequest, pk: int) -> HttpResponse:
    actor = require_superuser(request)
    user = get_object_or_404(User, pk=pk, is_active=True)
    if is_repeat(request):
        messages.info(request, f"That link for {user} was created already. If it is lost, create another.")
        return redirect("accounts:users")
    audit(actor, "created a sign-in link", user.username)
    context = {"person": user, "address": full_address(request, create_link(user))}
    return render(request, "accounts/user_link.html", context)
