"""Whose word on GitHub counts, asked of GitHub at most once per person in a run."""

from feedback.collect import access
from feedback.github import Client
from feedback.models import Repository
from feedback.records import Author


class Trust:
    def __init__(self, repository: Repository, client: Client) -> None:
        self.repository = repository
        self.client = client
        self._answers: dict[str, bool | None] = {}

    def can_write(self, author: Author) -> bool | None:
        """Whether they may write now, or None when GitHub will not say. Deciding takes nothing less than a yes."""
        if author.handle not in self._answers:
            self._answers[author.handle] = access.can_write(self.repository, self.client, author)
        return self._answers[author.handle]

    def believes(self, author: Author) -> bool:
        """Whether this is the token's own account, a login that the settings list, or a writer."""
        listed = self.repository.trusted_handles
        return bool(author.login) and (author.handle.lower() in listed or bool(self.can_write(author)))
