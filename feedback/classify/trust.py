"""Whose tags are believed, and whose comments are feedback."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from feedback.bots import REVIEW_BOTS
from feedback.categories import CATEGORIES
from feedback.records import WRITER_ASSOCIATIONS, Author, CommentRecord
from feedback.text.cleaning import clean

HUMAN = "human"

# Automation that runs under an ordinary account. "Talbot" is a person.
_MACHINE_LOGIN = re.compile(r".*(?:[a-z]Bot|(?i:[-_](?:ro)?bot))|(?i:codecov(?:-\w+)?|coveralls|claassistant|bors)")


@dataclass(frozen=True)
class Policy:
    """Accounts are named as in `Author.handle`, in any letter case."""

    own_login: str = ""
    writers: frozenset[str] | None = None  # None in an import, where associations decide.
    non_writers: frozenset[str] = frozenset()  # Those of whom GitHub has said no, in lower case.
    trusted_logins: frozenset[str] = frozenset()
    review_bots: frozenset[str] = frozenset()  # Besides the well-known ones.
    categories: Sequence[str] = CATEGORIES
    discussion_category: str = "Loreli"
    boilerplate: frozenset[str] = frozenset()  # What `learn_boilerplate` found in the repository.

    def trusts(self, author: Author) -> bool:
        if not author.login:
            return False
        if author.handle.lower() in self._trusted_handles:
            return True
        return self.writers is None and author.association in WRITER_ASSOCIATIONS

    def counts_as_writer(self, author: Author) -> bool:
        """Whether their request weighs as a writer's. Unlike `trusts`, it uses the association until GitHub answers."""
        looks_like_one = author.association in WRITER_ASSOCIATIONS and author.handle.lower() not in self.non_writers
        return looks_like_one or self.trusts(author)

    def believes(self, comment: CommentRecord) -> bool:
        """Whether its author and its last editor are both trusted."""
        editor = comment.editor
        if editor is None or is_same_account(editor, comment.author):
            return self.trusts(comment.author)
        return self.trusts(comment.author) and self.trusts(editor)

    def vouches_for(self, comment: CommentRecord, is_tagged: bool) -> bool:
        """Whether a marker's words are a trusted person's own. A tag that stands alone borrows those of any review."""
        return self.believes(comment) and (not is_tagged or bool(clean(comment.body)))

    def provider_of(self, author: Author) -> str | None:
        """The author's provider, or None for a bot that does not review, such as one that reports coverage."""
        login = author.login.lower()
        # Copilot's inline comments carry no "[bot]", so an export without user types shows it as a person.
        if login in REVIEW_BOTS and (author.is_bot or login == "copilot"):
            return REVIEW_BOTS[login].provider
        if author.handle.lower() in self._review_bot_handles or (author.is_bot and login in self._review_bot_handles):
            return login
        if author.is_bot:
            return None
        is_machine = _MACHINE_LOGIN.fullmatch(author.login) and login not in self._named_handles
        return None if is_machine else HUMAN

    @cached_property
    def _named_handles(self) -> frozenset[str]:
        return frozenset(handle.lower() for handle in (self.own_login, *self.trusted_logins))

    @cached_property
    def _trusted_handles(self) -> frozenset[str]:
        return self._named_handles | {handle.lower() for handle in self.writers or ()}

    @cached_property
    def _review_bot_handles(self) -> frozenset[str]:
        return frozenset(handle.lower() for handle in self.review_bots)


def is_same_account(one: Author, other: Author) -> bool:
    """Deleted and unknown accounts have no login, and are nobody's equal."""
    return bool(one.login) and one.handle.lower() == other.handle.lower()
