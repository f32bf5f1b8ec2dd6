"""A repository whose rules, patterns and evidence a test lays out by hand. All dates are in days before now."""

from datetime import timedelta
from itertools import count

from django.utils import timezone

from feedback.collect import store
from feedback.models import Repository
from feedback.outcomes.service import update_outcomes
from promotions.models import Promotion
from tests.builders import comment, pull


def ago(days):
    return timezone.now() - timedelta(days=days)


class History:
    def __init__(self, name="acme/app"):
        self.repository = Repository.objects.create(full_name=name)
        self.numbers, self.keys = count(1), count()

    def marker(self, days, *, opened=None, number=None, **fields):
        """A request on a new PR by Codex, or on the PR with that number."""
        records = (
            [] if number else [pull(number := next(self.numbers), at=ago(opened or days + 0.1), head_ref="codex/a")]
        )
        said = comment(number, "Please <b>wrap</b> it.", at=ago(days))
        store.save(self.repository, [*records, said])
        row = self.repository.comments.get(github_id=said.github_id)
        fields |= {"key": f"inline:{row.github_id}", "number": number, "text": row.body, "created_at": row.created_at}
        return self.repository.markers.create(comment=row, category="style", confidence=1, provider="human", **fields)

    def _markers(self, asked):
        return [self.marker(each) if isinstance(each, int | float) else each for each in asked]

    def pattern(self, rule, asked):
        markers = self._markers(asked)
        pulls = len({marker.number for marker in markers})
        pattern = self.repository.patterns.create(
            rule=rule,
            fingerprint=f"{next(self.keys):012}",
            category="style",
            strength="open" if pulls >= 5 else "emerging",
            pr_count=pulls,
            evidence_count=len(markers),
            last_asked_at=max((marker.created_at for marker in markers), default=None),
        )
        for marker in markers:
            pattern.evidence.create(marker=marker)
        return pattern

    def promotion(self, rule, asked=(), **fields):
        return Promotion.objects.create(
            repository=self.repository, pattern=self.pattern(rule, asked), rule=rule, **fields
        )

    def landed(self, rule, asked, days=100, **fields):
        fields = {"state": "landed", "path": "AGENTS.md", "landed_text": rule, "landed_at": ago(days), **fields}
        return self.promotion(rule, asked, **fields)

    def written(self, text, asked, **fields):
        rule = self.repository.written_rules.create(**{"text": text, "path": "CLAUDE.md", "line": 3, **fields})
        rule.evidence.set(self._markers(asked))
        return rule

    def revert(self, merged, reverted, words="Reverts"):
        number = self.marker(merged).number
        store.save(self.repository, [pull(next(self.numbers), at=ago(reverted), body=f"{words} #{number}")])
        self.repository.mark_changed()
        update_outcomes(self.repository)
        return number


def busy_week(name="acme/app", copies=1):
    history = History(name)
    for copy in range(copies):
        history.landed(f"Wrap strings in `tr()` {copy}.", asked=[2, 1, 9])
        history.written(f"Use the logger {copy}.", asked=[3])
        history.pattern(f"Freeze the clock {copy}.", asked=[1, 2, 3, *[50] * 5])
        history.promotion(f"Sort the imports {copy}.", state="pr_open", item_number=900)
        history.revert(merged=5, reverted=1)
    return history.repository
