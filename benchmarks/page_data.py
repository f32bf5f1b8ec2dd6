"""Fills an empty database with made-up history and all that the pipeline would derive from it, without running it."""

from collections import Counter, defaultdict
from datetime import timedelta
from itertools import cycle, permutations
from random import Random

import numpy as np
from django.db import connection, transaction
from django.utils import timezone

from benchmarks.inserting import insert
from feedback.categories import CATEGORIES
from feedback.library.search import facets_of
from feedback.library.vectors import pack
from feedback.models import (
    AuditEvent,
    Comment,
    Connection,
    Evidence,
    Heartbeat,
    Marker,
    Pattern,
    PullRequest,
    Repository,
    RepositoryFile,
    Schedule,
    Tree,
    Twin,
)
from feedback.models.library import Appraisal, Disposition, Entry, EntryLink, Library, Room, Status, Trigger
from feedback.models.outcomes import CATEGORY_BITS, REWARDS, Outcome, OutcomeKind, OutcomeState, RevertStatus
from feedback.records import CommentKind, PullState
from feedback.text.embedding import DIMENSIONS
from knowledgesite.runtime.table_statistics import refresh_statistics
from promotions.impact.service import measure_rules
from promotions.models import Event, Promotion, Via, Write, WrittenLine
from promotions.rulefiles.section import SECTION_HEADING
from promotions.states import GONE, IN_FORCE, WAITING, Move, State

COMMENTS_PER_PULL = 5
MARKER_SHARE = 0.6
MARKERS_PER_PATTERN = 40
MARKERS_PER_EVIDENCE = 3
PATTERNS_PER_PROMOTION = 2
MARKERS_PER_ENTRY = 10
COMMON_REQUESTS = 3  # These recur in every repository.
HISTORY = timedelta(days=730)
OUTCOME_WEIGHTS = dict(zip(OutcomeKind, (55, 28, 10, 2, 5), strict=True))
PULL_STATES = {OutcomeKind.OPEN: PullState.OPEN, OutcomeKind.CLOSED_UNMERGED: PullState.CLOSED}
# Most promotions end as rules, and every state occurs.
STATES = [state for each in (State.APPROVED, *State) for state in (State.LANDED, each)]
REVIEWERS = [f"reviewer-{number}" for number in range(12)]
VERBS = ["Validate", "Cache", "Document", "Rename", "Test", "Log", "Close", "Escape", "Translate", "Batch"]
THINGS = ["query", "session", "token", "header", "migration", "payload", "handler", "index", "upload", "timeout"]
PATHS = [f"src/{folder}/{name}_{number}.py" for folder in THINGS for name in THINGS for number in range(10)]
HUNK = "@@ -10,8 +10,8 @@\n" + "+    result = handler.process(payload, timeout=timeout)\n" * 7


@transaction.atomic
def fill_database(comments: int, repositories: int = 50) -> None:
    """As in a real organisation, sizes differ: the second repository is half the first, the third a third."""
    if Repository.objects.exists():
        raise RuntimeError("This database already holds repositories. Give the benchmark an empty one.")
    weights = [1 / rank for rank in range(1, repositories + 1)]
    sizes = [int(comments * weight / sum(weights)) for weight in weights]
    sizes[0] += comments - sum(sizes)
    states = cycle(STATES)
    common: dict[int, list[Pattern]] = defaultdict(list)
    for index, size in enumerate(sizes):
        history = _History(f"benchmark/service-{index:02}")
        markers = history.add_markers(history.add_comments(size))
        patterns = history.add_patterns(markers)
        history.add_promotions(list(zip(patterns[1::PATTERNS_PER_PROMOTION], states, strict=False)))
        history.add_library(markers)
        for request, pattern in enumerate(patterns[::PATTERNS_PER_PROMOTION][:COMMON_REQUESTS]):
            common[request].append(pattern)
    Twin.objects.bulk_create(
        Twin(pattern=one, other=other) for twins in common.values() for one, other in permutations(twins, 2)
    )
    Heartbeat.objects.update_or_create(queue="outbox", defaults={"seen_at": timezone.now()})
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")  # As its autovacuum would have by now.
    refresh_statistics()  # As the pipeline would have.


class _History:
    def __init__(self, name: str) -> None:
        self.random, self.now = Random(name), timezone.now()
        self.repository = repository = Repository.objects.create(full_name=name, default_branch="main")
        self.own = {"repository_id": repository.pk}
        Connection.objects.create(
            repository=repository, login="benchmark", synced_at=self.now, budget_remaining=4200, budget_limit=5000
        )
        Schedule.objects.create(repository=repository, finished_at=self.now, derived_revision=0)
        OutcomeState.objects.create(repository=repository, has_reviews=True, commit_count=1)
        Tree.objects.create(repository=repository, paths=["AGENTS.md", *PATHS], read_at=self.now)

    def add_comments(self, total: int) -> list[Comment]:
        pulls = self._add_pulls(max(total // COMMENTS_PER_PULL, 1))
        comments = []
        for index in range(total):
            pull = pulls[index * len(pulls) // total]
            at = pull.created_at + timedelta(minutes=self.random.randrange(600))
            comment = Comment(pull_id=pull.pk, number=pull.number, github_id=index + 1, **self.own)
            comment.kind, comment.created_at, comment.updated_at = CommentKind.INLINE, at, at
            comment.body = " ".join(self._request() for _ in range(3))
            comment.author_login, comment.author_association = self.random.choice(REVIEWERS), "MEMBER"
            comment.path, comment.line, comment.diff_hunk = self.random.choice(pull.paths), 12, HUNK
            comments.append(comment)
        return insert(comments)

    def add_markers(self, comments: list[Comment]) -> list[Marker]:
        chosen = sorted(self.random.sample(range(len(comments)), round(len(comments) * MARKER_SHARE)))
        return insert(
            Marker(
                comment=comment,
                key=f"inline:{comment.github_id}:0",
                number=comment.number,
                text=comment.body[:130],
                code=HUNK[-115:],
                category=self.random.choice(CATEGORIES),
                confidence=0.8,
                provider="human",
                source="pr",
                created_at=comment.created_at,
                is_placed=True,
                **self.own,
            )
            for comment in (comments[index] for index in chosen)
        )

    def add_patterns(self, markers: list[Marker]) -> list[Pattern]:
        """The first is the largest."""
        total = max(round(len(markers) / MARKERS_PER_PATTERN), 1)
        evidence = self.random.sample(markers, len(markers) // MARKERS_PER_EVIDENCE)
        groups = [evidence[index : 3 * total : total] for index in range(total)]
        for marker in evidence[3 * total :]:
            groups[int(total * self.random.random() ** 4)].append(marker)
        groups = sorted(filter(None, groups), key=len, reverse=True)
        patterns = Pattern.objects.bulk_create(self._pattern(group) for group in groups)
        insert(
            Evidence(pattern=pattern, marker=marker, closeness=self.random.random(), text=marker.text)
            for pattern, group in zip(patterns, groups, strict=True)
            for marker in group
        )
        WrittenLine.objects.bulk_create(
            WrittenLine(pattern=each, path="AGENTS.md", line=3, text=each.rule, conflicts=False, asked_since=3)
            for each in patterns[::10]
        )
        for pattern, group in zip(patterns[::10], groups[::10], strict=True):
            counts = {"asked_since": pattern.pr_count, "pulls_since": len(markers)}
            rule = pattern.repository.written_rules.create(text=pattern.rule, path="AGENTS.md", line=3, **counts)
            rule.evidence.set(group)
        return patterns

    def add_promotions(self, fates: list[tuple[Pattern, State]]) -> None:
        promotions = Promotion.objects.bulk_create(self._promotion(pattern, state) for pattern, state in fates)
        decided = [each for each in promotions if each.decided_at]
        Event.objects.bulk_create(
            Event(promotion=each, actor=each.decided_by, move=move.name, phrase=move.value.phrase)
            for each in decided
            for move in (Move.DISCUSS, Move.REJECT if each.state == State.REJECTED else Move.APPROVE)
        )
        AuditEvent.objects.bulk_create(
            AuditEvent(actor=each.decided_by, action="approved it", detail=each.rule, **self.own) for each in decided
        )
        Write.objects.bulk_create(
            Write(
                promotion=each,
                kind=Write.Kind.ISSUE,
                key=f"issue-{each.pk}",
                body=HUNK * 5,
                status=Write.Status.FAILED if each.state == State.APPROVED else Write.Status.SENT,
                **self.own,
            )
            for each in decided
        )
        rules = [
            f"- {each.rule} <!-- precedent:rule {each.rule_id} -->" for each in promotions if each.state in IN_FORCE
        ]
        written = [f"- {self._request()}" for _ in range(60)]
        text = "\n".join(["# Instructions", "", *written, "", SECTION_HEADING, "", *rules, ""])
        RepositoryFile.objects.create(path="AGENTS.md", text=text, **self.own)
        RepositoryFile.objects.create(path="CLAUDE.md", text="@AGENTS.md\n", **self.own)
        measure_rules(self.repository)

    def add_library(self, markers: list[Marker]) -> None:
        Library.objects.create(edition=f"{self.now:%H%M%S%f}", **self.own)
        kept = markers[::MARKERS_PER_ENTRY]
        vectors = np.random.default_rng(len(kept)).normal(scale=DIMENSIONS**-0.5, size=(len(kept), DIMENSIONS))
        entries = insert(self._entry(marker, pack(vector)) for marker, vector in zip(kept, vectors, strict=True))
        EntryLink.objects.bulk_create(
            EntryLink(newer=newer, older=older, similarity=0.6)
            for newer, older in zip(entries[3:], entries, strict=False)
        )
        entry_ids = {entry.key: entry.pk for entry in entries}
        insert(
            Appraisal(
                key=marker.key,
                number=marker.number,
                said_at=marker.created_at,
                verdict=Disposition.CAPTURED if marker.key in entry_ids else Disposition.NEEDS_DIFF,
                entry_id=entry_ids.get(marker.key),
                path=marker.comment.path,
                **self.own,
            )
            for marker in markers
        )

    def _request(self) -> str:
        verb, (first, second) = self.random.choice(VERBS), self.random.choices(THINGS, k=2)
        return f"{verb} the {first} before it reaches `{second}_handler()`, as elsewhere."

    def _add_pulls(self, total: int) -> list[PullRequest]:
        kinds = self.random.choices(list(OUTCOME_WEIGHTS), list(OUTCOME_WEIGHTS.values()), k=total)
        kinds[-1] = OutcomeKind.REVERTED  # So that even a small history has one.
        pulls = []
        for number, kind in enumerate(kinds, 1):
            at = self.now - timedelta(days=1) - HISTORY * (1 - number / total)
            pull = PullRequest(number=number, title=self._request(), body=self._request() * 6, **self.own)
            pull.state, pull.created_at, pull.updated_at = PULL_STATES.get(kind, PullState.MERGED), at, at
            pull.author_login, pull.paths = "contributor", self.random.choices(PATHS, k=4)
            pull.is_reviewed, pull.is_classified, pull.is_reverted = True, True, kind == OutcomeKind.REVERTED
            pulls.append(pull)
        insert(pulls)
        insert(self._outcome(pull, kind) for pull, kind in zip(pulls, kinds, strict=True))
        return pulls

    def _outcome(self, pull: PullRequest, kind: OutcomeKind) -> Outcome:
        outcome = Outcome(pull_id=pull.pk, number=pull.number, outcome=kind, reward=REWARDS[kind], **self.own)
        outcome.dated_at = pull.created_at
        outcome.agent, outcome.area = self.random.choice(["", "", "Copilot"]), pull.paths[0].rpartition("/")[0]
        outcome.category_bits = sum(self.random.sample(list(CATEGORY_BITS.values()), 2))
        if pull.is_reverted:
            outcome.revert_status, outcome.reverted_at = RevertStatus.REVERTED, pull.created_at + timedelta(hours=20)
            outcome.proof, outcome.proof_reference = f"Reverts #{pull.number}", f"#{pull.number + 1}"
        return outcome

    def _pattern(self, markers: list[Marker]) -> Pattern:
        times = sorted({marker.number: marker.created_at for marker in markers}.values())
        is_open = len(times) >= self.repository.threshold
        return Pattern(
            fingerprint=f"{self.random.getrandbits(48):012x}",
            rule=self._request(),
            category=markers[0].category,
            strength=Pattern.Strength.OPEN if is_open else Pattern.Strength.EMERGING,
            opened_at=times[-1] if is_open else None,
            score=self.random.random(),
            evidence_count=len(markers),
            pr_count=len(times),
            reviewers=sorted({marker.comment.author_login for marker in markers}),
            providers=["human"],
            asked_by_month=Counter(f"{moment:%Y-%m}" for moment in times),
            first_asked_at=times[0],
            last_asked_at=times[-1],
            is_dormant=self.now - times[-1] > timedelta(days=365),
            alternatives=[self._request() for _ in range(3)],
            **self.own,
        )

    def _promotion(self, pattern: Pattern, state: State) -> Promotion:
        promotion = Promotion(pattern=pattern, state=state, rule=pattern.rule, target="agents", **self.own)
        at = self.now - HISTORY * self.random.random() / 2
        if state not in WAITING:
            promotion.decided_by, promotion.decided_at = self.random.choice(REVIEWERS), at
            promotion.path, promotion.via = "AGENTS.md", Via.ISSUE
        if state in IN_FORCE | GONE:
            promotion.landed_at, promotion.landed_text = at, pattern.rule
        if state in GONE:
            promotion.ended_at = self.now
        if state == State.SNOOZED:
            promotion.snoozed_until = self.now + timedelta(days=30)
        return promotion

    def _entry(self, marker: Marker, vector: bytes) -> Entry:
        author = marker.comment.author_login
        return Entry(
            key=marker.key,
            status=self.random.choice([Status.CAPTURED, Status.CAPTURED, Status.OFFERED]),
            room=self.random.choice(list(Room)),
            score=self.random.randrange(40, 90),
            number=marker.number,
            said_at=marker.created_at,
            is_trusted=True,
            trigger=Trigger.AUTOMATIC,
            path=marker.comment.path,
            facets=facets_of([marker.category], [author]),
            author=author,
            category=marker.category,
            title=self._request(),
            tags=[marker.category],
            participants=[author],
            decision=marker.comment.body,
            vector=vector,
            **self.own,
        )
