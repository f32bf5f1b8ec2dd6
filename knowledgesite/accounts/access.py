"""Changes to who may do what. Each is audited in the same transaction."""

from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from feedback.actors import Actor, audit
from feedback.models import Membership, Repository, Role
from knowledgesite.accounts.models import User


@transaction.atomic
def set_role(actor: Actor, repository: Repository, user: User, role: Role, seen: int | None = None) -> None:
    """Adds a member or changes their role. Raises `ValidationError` if it is no longer the role that was `seen`."""
    memberships = Membership.objects.select_for_update()
    membership, is_new = memberships.get_or_create(repository=repository, user=user, defaults={"role": role})
    if is_new:
        audit(actor, "added a member", f"{user} as {role.label.lower()}", repository)
    elif membership.role != role:
        if seen not in (None, membership.role):
            raise ValidationError(
                f"Nothing was changed: someone has changed the role of {user} since you opened the page."
            )
        change = f"{user}: from {membership.get_role_display().lower()} to {role.label.lower()}"
        Membership.objects.filter(pk=membership.pk).update(role=role)
        audit(actor, "changed a role", change, repository)


@transaction.atomic
def remove_member(actor: Actor, repository: Repository, user: User) -> None:
    if Membership.objects.filter(repository=repository, user=user).delete()[0]:
        audit(actor, "removed a member", user.username, repository)


@transaction.atomic
def deactivate(actor: Actor, user: User) -> None:
    _keep_another_administrator(user)
    if User.objects.filter(pk=user.pk, is_active=True).update(is_active=False):
        # None of these works for an inactive user, but they must not come back with a reactivation.
        user.sign_in_links.all().delete()
        user.invitations.all().delete()
        user.api_tokens.all().delete()
        _end_sessions(user)
        audit(actor, "deactivated a user", user.username)


@transaction.atomic
def reactivate(actor: Actor, user: User) -> None:
    if User.objects.filter(pk=user.pk, is_active=False).update(is_active=True):
        audit(actor, "reactivated a user", user.username)


@transaction.atomic
def make_administrator(actor: Actor, user: User) -> None:
    if User.objects.filter(pk=user.pk, is_superuser=False).update(is_superuser=True):
        audit(actor, "made an installation administrator", user.username)


@transaction.atomic
def remove_administrator(actor: Actor, user: User) -> None:
    _keep_another_administrator(user)
    if User.objects.filter(pk=user.pk, is_superuser=True).update(is_superuser=False):
        audit(actor, "removed an installation administrator", user.username)


def _keep_another_administrator(user: User) -> None:
    # Locked, or two administrators could each remove the other at the same moment.
    administrators = (
        User.objects.filter(is_superuser=True, is_active=True).order_by("pk").select_for_update(no_key=True)
    )
    if list(administrators) == [user]:
        raise ValidationError(f"{user} is the last administrator. Make someone else one first.")


def _end_sessions(user: User) -> None:
    sessions = Session.objects.filter(expire_date__gt=timezone.now())
    theirs = [each.pk for each in sessions.iterator() if each.get_decoded().get("_auth_user_id") == str(user.pk)]
    Session.objects.filter(pk__in=theirs).delete()
