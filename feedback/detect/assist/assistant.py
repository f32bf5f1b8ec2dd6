"""Asks a model about the top candidates, within a budget, and keeps the local result wherever that fails."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from feedback.detect.assist import prompts
from feedback.detect.assist.advice import Advice, Candidate, Verdict
from feedback.detect.assist.endpoint import CallFailed, Endpoint, complete, fault_in
from feedback.detect.assist.replies import MAX_REPLY, InvalidReply, read_repeats, read_verdict, without_thoughts

MAX_COMPARED = 60


class Cache(Protocol):
    """Keys are 64 hexadecimal digits. Values are ASCII, and never empty."""

    def get(self, key: str) -> str | None: ...

    def set(self, key: str, value: str) -> None: ...


@dataclass(frozen=True, slots=True)
class Assistant:
    endpoint: Endpoint
    cache: Cache
    max_calls: int  # For each `review`. A cached reply costs none.

    def review(self, candidates: Sequence[Candidate]) -> Advice:
        """Give the best candidates first: the calls may run out. Each takes one, and finding repeats one more."""
        if fault := fault_in(self.endpoint):
            return Advice((Verdict(),) * len(candidates), (fault,), calls=0)
        run = _Run(self.endpoint, self.cache)
        kept_for_repeats = 1 if len(candidates) > 1 and self.max_calls > 2 else 0
        verdicts = [run.judge(candidate, self.max_calls - kept_for_repeats) for candidate in candidates]
        rules = {position: verdict.wording for position, verdict in enumerate(verdicts) if verdict.wording}
        positions = list(rules)[:MAX_COMPARED]
        for later, first in run.compare([rules[position] for position in positions], self.max_calls).items():
            verdicts[positions[later]] = replace(verdicts[positions[later]], repeats=positions[first])
        return Advice(tuple(verdicts), run.problems(self.max_calls), run.calls)


@dataclass(slots=True)
class _Run:
    endpoint: Endpoint
    cache: Cache
    calls: int = 0
    has_stopped: bool = False
    is_over_budget: bool = False
    failures: list[str] = field(default_factory=list)
    ignored: Counter[str] = field(default_factory=Counter)

    def judge(self, candidate: Candidate, limit: int) -> Verdict:
        remarks = prompts.shown(candidate.remarks)
        reply = self._ask(prompts.REVIEW, prompts.review_question(candidate.rule, remarks), limit) if remarks else None
        try:
            return Verdict() if reply is None else read_verdict(reply, remarks)
        except InvalidReply as cause:
            self.ignored[str(cause)] += 1
            return Verdict()

    def compare(self, rules: Sequence[str], limit: int) -> dict[int, int]:
        reply = self._ask(prompts.REPEATS, prompts.repeats_question(rules), limit) if len(rules) > 1 else None
        try:
            return {} if reply is None else read_repeats(reply, rules)
        except InvalidReply as cause:
            self.ignored[str(cause)] += 1
            return {}

    def problems(self, max_calls: int) -> tuple[str, ...]:
        problems = list(dict.fromkeys(self.failures))
        for cause, count in self.ignored.items():
            times = "once" if count == 1 else f"{count} times"
            problems.append(f"The model's reply was ignored {times} because {cause}.")
        if self.is_over_budget:
            problems.append(f"The limit on calls to the model ({max_calls} a run) was reached; the next run goes on.")
        return tuple(problems)

    def _ask(self, instructions: str, question: str, limit: int) -> str | None:
        content = json.dumps([self.endpoint.url.rstrip("/"), self.endpoint.model, instructions, question])
        key = hashlib.sha256(content.encode()).hexdigest()
        if (cached := self._cached(key)) is not None:
            return cached
        if self.has_stopped:
            return None
        if self.calls >= limit:
            self.is_over_budget = True
            return None
        self.calls += 1
        try:
            reply = without_thoughts(complete(self.endpoint, instructions, question))[: MAX_REPLY + 1]
        except CallFailed as failure:
            self.failures.append(str(failure))
            self.has_stopped = failure.lasting
            return None
        self.cache.set(key, json.dumps(reply))  # Escaped, since a reply can hold characters that a database refuses.
        return reply

    def _cached(self, key: str) -> str | None:
        try:
            reply = json.loads(self.cache.get(key) or "null")
        except ValueError:
            return None
        return reply if isinstance(reply, str) else None
