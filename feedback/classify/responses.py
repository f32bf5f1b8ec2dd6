"""Decides whether a request was taken up or refused, from what happened in its thread afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from feedback.classify.trust import HUMAN, Policy, is_same_account
from feedback.records import Author, CommentRecord
from feedback.text.cleaning import clean
from feedback.text.replies import ReplyStance, gives_way, insists, read_answer, withdraws


class Sign(StrEnum):
    REPLY = "reply"
    REACTION = "reaction"
    CHANGED = "changed"
    RESOLVED = "resolved"


@dataclass(frozen=True, slots=True)
class Response:
    is_refused: bool
    sign: Sign
    reply: CommentRecord | None = None


def response_to(
    request: CommentRecord, replies: Sequence[CommentRecord], pull_author: Author, policy: Policy
) -> Response | None:
    """What became of the comment that opens a thread. None while nothing shows it, or while it is disputed.

    The last reply that takes a side decides. Reactions and the thread's state count only where there is none.
    """
    thread = _Thread(request, pull_author, policy)
    for reply in replies:
        thread.follow(reply)
    if thread.is_argued:
        return thread.response
    # A reaction has no name on it, so it is the team's only where no outsider has a stake in the PR.
    is_outsiders_pull = pull_author.login and not pull_author.is_bot and not policy.counts_as_writer(pull_author)
    if request.thumbs < 0:
        return Response(True, Sign.REACTION) if _is_bot(request.author, policy) and not is_outsiders_pull else None
    signs = {Sign.CHANGED: request.is_outdated, Sign.RESOLVED: request.is_resolved, Sign.REACTION: request.thumbs}
    return next((Response(False, sign) for sign, is_shown in signs.items() if is_shown), None)


@dataclass(slots=True)
class _Thread:
    """Follows a thread reply by reply."""

    request: CommentRecord
    pull_author: Author
    policy: Policy
    response: Response | None = None
    is_argued: bool = False  # Someone has taken a side, even if nothing came of it.
    objection: CommentRecord | None = None  # The reply that the asker may yet give way to.
    is_explicit: bool = False  # That reply refuses in so many words.

    def follow(self, reply: CommentRecord) -> None:
        text = clean(reply.body)
        if is_same_account(reply.author, self.request.author):
            self._follow_asker(text)
            return
        is_from_bot = _is_bot(self.request.author, self.policy)
        answer = read_answer(text, "" if is_from_bot else clean(self.request.body))
        self.is_argued |= answer is not None
        if answer is ReplyStance.ACCEPTS:
            self.response, self.objection = Response(False, Sign.REPLY, reply), None
        elif answer is ReplyStance.REFUSES:
            # An author who pushes back on a maintainer speaks for the PR, and not for the team.
            is_author = not self.pull_author.login or is_same_account(reply.author, self.pull_author)
            if self._is_team(reply) and not (is_author and self._is_team(self.request)):
                self.response = Response(True, Sign.REPLY, reply)
            self.objection, self.is_explicit = reply, True
        elif self.objection is None:
            self.objection, self.is_explicit = (None if answer is ReplyStance.DEFERS else reply), False
        elif self._is_team(reply) and reply.author != self.objection.author and insists(text):
            self._dispute()

    def _follow_asker(self, text: str) -> None:
        if self.objection and (withdraws(text) or (self.is_explicit and gives_way(text))):
            # A bot gives way to anyone, so one of the two has to be of the team.
            if self._is_team(self.request) or self._is_team(self.objection):
                self.response, self.objection, self.is_argued = Response(True, Sign.REPLY, self.objection), None, True
        elif self.objection and self._is_team(self.request):
            self._dispute()

    def _dispute(self) -> None:
        self.objection = None
        if self.response and self.response.is_refused:
            self.response = None

    def _is_team(self, comment: CommentRecord) -> bool:
        return self.policy.counts_as_writer(comment.author) and not _is_bot(comment.author, self.policy)


def _is_bot(author: Author, policy: Policy) -> bool:
    return policy.provider_of(author) != HUMAN
