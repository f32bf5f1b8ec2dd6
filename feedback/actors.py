"""Whoever acts: a user of the dashboard, someone on GitHub, the command line or Precedent itself."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from feedback.models import AuditEvent, Repository

if TYPE_CHECKING:
    from feedback.models.repository import Visitor


@dataclass(frozen=True, slots=True)
class Actor:
    name: str
    user_id: int | None = None
    is_offered_undo: bool = False  # As in the dashboard. What they write to GitHub waits while the offer stands.

    @classmethod
    def of(cls, user: "Visitor") -> "Actor":
        return cls(user.get_username(), user.pk, is_offered_undo=True)

    def without_undo(self) -> "Actor":
        """The same person on the command line or through the API, where writes leave at once."""
        return replace(self, is_offered_undo=False)

    @classmethod
    def on_github(cls, login: str) -> "Actor":
        return cls(f"{login} on GitHub")


COMMAND_LINE = Actor("the command line")
PRECEDENT = Actor("Precedent")


def audit(actor: Actor, action: str, detail: str = "", repository: Repository | None = None) -> None:
    AuditEvent.objects.create(
        user_id=actor.user_id, actor=actor.name, action=action, detail=detail, repository=repository
    )
