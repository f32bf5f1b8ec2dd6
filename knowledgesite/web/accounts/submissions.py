"""Guards the forms whose answer shows a secret once. They cannot redirect, so a reload posts them again."""

from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from knowledgesite.accounts.links import hash_token
from knowledgesite.accounts.models import Submission


def is_repeat(request: HttpRequest) -> bool:
    """Records this submission, and says whether it was made before. Call it in the transaction that acts on it.

    Django masks the CSRF token anew for each page, so the same values typed into a fresh form are no repeat.
    """
    Submission.objects.filter(created_at__lt=timezone.now() - timedelta(seconds=settings.SESSION_COOKIE_AGE)).delete()
    digest = hash_token(f"{request.user.pk} {request.path} {request.POST.urlencode()}")
    return not Submission.objects.get_or_create(digest=digest)[1]
