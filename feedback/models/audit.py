from django.conf import settings
from django.db import models

from feedback.models.repository import Repository


class AuditEvent(models.Model):
    """Who decided or changed what. Names are copied, so that an event outlives its user and its repository."""

    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    actor = models.CharField(max_length=220)
    repository = models.ForeignKey(Repository, models.SET_NULL, null=True, related_name="audit_events")
    action = models.CharField(max_length=60)
    detail = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"{self.actor}: {self.action}"
