from django.conf import settings
from django.db import models


class Token(models.Model):
    """Stands for its user in the API. Only a hash of the secret is kept."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    secret_hash = models.CharField(max_length=64, unique=True)
    ending = models.CharField(max_length=4)  # So that its owner can tell which secret this is.
    can_write = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    last_used_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["user", "name"], name="token_name_is_unique")]

    def __str__(self) -> str:
        return f"{self.name} ({self.access.lower()})"

    @property
    def access(self) -> str:
        return "Read and write" if self.can_write else "Read-only"
