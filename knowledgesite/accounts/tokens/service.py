import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from feedback.actors import Actor, audit
from knowledgesite.accounts.links import hash_token
from knowledgesite.accounts.models import User
from knowledgesite.accounts.tokens.models import Token

PREFIX = "precedent_"  # Lets secret scanners recognise a token.
LAST_USE_PRECISION = timedelta(minutes=1)  # Spares most reads a write.


@transaction.atomic
def issue(user: User, name: str, *, can_write: bool) -> str:
    """Returns the secret, which cannot be had again. Raises `IntegrityError` if the user has a token of that name."""
    secret = PREFIX + secrets.token_hex(24)
    token = user.api_tokens.create(name=name, can_write=can_write, secret_hash=hash_token(secret), ending=secret[-4:])
    audit(Actor.of(user), "created an API token", str(token))
    return secret


@transaction.atomic
def revoke(token: Token, actor: Actor) -> None:
    audit(actor, "revoked an API token", f"{token} of {token.user}")
    token.delete()


def use(secret: str) -> Token | None:
    token = Token.objects.select_related("user").filter(secret_hash=hash_token(secret), user__is_active=True).first()
    now = timezone.now()
    if token and (token.last_used_at is None or now - token.last_used_at > LAST_USE_PRECISION):
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token
