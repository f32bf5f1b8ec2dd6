from django.contrib import messages
from django.core.exceptions import ValidationError
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from feedback.models import Role
from knowledgesite.accounts import access
from knowledgesite.accounts.models import User
from knowledgesite.web.accounts.forms import NewMemberForm, RoleForm
from knowledgesite.web.common.access import posted_ids, require_role, visible_repository
from knowledgesite.web.common.paging import page_of


@require_http_methods(["GET", "POST"])
def index(request: HttpRequest, pk: int) -> HttpResponse:
    repository = visible_repository(request, pk)
    actor = require_role(request, repository, Role.ADMINISTRATOR)
    form = NewMemberForm(repository, request.POST or None)
    if form.is_valid():
        access.set_role(actor, repository, form.cleaned_data["user"], form.cleaned_data["role"])
        messages.success(request, f"{form.cleaned_data['user']} has been added.")
        return redirect("accounts:members", pk)
    memberships = repository.memberships.select_related("user").order_by(Lower("user__username"))
    context = {
        "repository": repository,
        "form": form,
        "page": page_of(request, memberships),
        "roles": Role.choices,
        "superusers": User.objects.filter(is_superuser=True, is_active=True).order_by(Lower("username")),
    }
    return render(request, "accounts/members.html", context)


@require_POST
def change(request: HttpRequest, pk: int, user_id: int) -> HttpResponse:
    repository = visible_repository(request, pk)
    actor = require_role(request, repository, Role.ADMINISTRATOR)
    member = User.objects.filter(pk=user_id, memberships__repository=repository).first()
    form = RoleForm(request.POST)
    if member is None:
        messages.error(request, "Nothing was changed: that person is no longer a member.")
    elif "remove" in request.POST:
        if request.POST["remove"] != "confirmed":
            return render(request, "accounts/remove_member.html", {"repository": repository, "member": member})
        access.remove_member(actor, repository, member)
        messages.success(request, f"{member} has been removed from {repository}.")
    elif form.is_valid():
        role, seen = form.cleaned_data["role"], next(iter(posted_ids(request, "seen")), None)
        try:
            access.set_role(actor, repository, member, role, seen)
            messages.success(request, f"The role of {member} is now {role.label.lower()}.")
        except ValidationError as error:
            messages.error(request, error.messages[0])
    else:
        messages.error(request, "Nothing was changed. Choose one of the roles in the list.")
    still_administers = repository.allows(request.user, Role.ADMINISTRATOR)
    return redirect("accounts:members", pk) if still_administers else redirect("repositories")
