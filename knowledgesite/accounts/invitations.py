"""Invitation links. One gives only what its author could give at the moment when it is used."""

import secrets
from collections.abc import Iterable
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from feedback.actors import Actor, audit
from feedback.models import Membership, Repository, Role
from knowledgesite.accounts.links import hash_token
from knowledgesite.accounts.models import Invitation, User

LIFETIME = timedelta(days=7)


class Gone(Exception):
    """The invitation was used or revoked a moment ago."""


def administered_by(user: User) -> QuerySet[Repository]:
    return Repository.objects.visible_to(user, Role.ADMINISTRATOR)


@transaction.atomic
def invite(author: User, invitee: str, role: Role, repositories: Iterable[Repository]) -> str:
    """Creates an invitation and returns its path, which cannot be had again."""
    repositories = set(repositories)
    if not repositories <= set(administered_by(author)):
        raise PermissionDenied("You can invite people only to repositories that you administer.")
    Invitation.objects.filter(expires_at__lte=timezone.now()).delete()
    token = secrets.token_urlsafe(32)
    invitation = Invitation.objects.create(
        token_hash=hash_token(token),
        created_by=author,
        invitee=invitee,
        role=role,
        expires_at=timezone.now() + LIFETIME,
    )
    invitation.repositories.set(repositories)
    for repository in repositories:
        audit(Actor.of(author), "created an invitation", str(invitation), repository)
    return reverse("accounts:open_invitation", args=[token])


def pending() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now()).select_related("created_by")


def offered_by(invitation: Invitation) -> list[Repository]:
    author = invitation.created_by
    return [] if author.has_lapsed else list(administered_by(author).filter(invitations=invitation))


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """Gives the user the invitation's role and uses it up. It never lowers a role that they already have."""
    repositories = offered_by(invitation)
    _, deleted = pending().filter(pk=invitation.pk).delete()
    if not (repositories and deleted.get(Invitation._meta.label)):
        raise Gone
    for repository in repositories:
        Membership.objects.get_or_create(repository=repository, user=user, defaults={"role": invitation.role})
        repository.memberships.filter(user=user, role__lt=invitation.role).update(role=invitation.role)
        audit(Actor.of(user), "accepted an invitation", f"For {invitation}, from {invitation.created_by}", repository)


@transaction.atomic
def revoke(invitation: Invitation, user: User) -> None:
    """Revokes an invitation for the repositories that the user administers. The rest are not theirs to know of."""
    for repository in administered_by(user).filter(invitations=invitation):
        invitation.repositories.remove(repository)
        audit(Actor.of(user), "revoked an invitation", str(invitation), repository)
    if invitation.created_by == user or not invitation.repositories.exists():
        invitation.delete()
