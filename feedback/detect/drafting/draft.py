"""Puts a draft together from a pattern's evidence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from feedback.detect.drafting.commonplaces import commonplace_in, shared_commonplace
from feedback.detect.drafting.edits import Edit, Example, code_tokens, edit_of, example_of, layout_wording, shared_edit
from feedback.detect.drafting.fallback import last_resort, observations
from feedback.detect.drafting.generalising import with_what_it_replaces, without_passing_names
from feedback.detect.drafting.ranking import Consensus, Option, consensus, ranked, stances
from feedback.detect.drafting.rewording import Wording, wordings
from feedback.detect.drafting.scope import scope_of
from feedback.detect.drafting.sentences import code_spans, names, read, terms
from feedback.detect.drafting.tools import tooling
from feedback.remarks import Remark

MAX_READ = 20  # The most central remarks say all that the rest do.
MAX_ALTERNATIVES = 3
MAX_TERSE_WORDS = 6


@dataclass(frozen=True, slots=True)
class Draft:
    rule: str
    alternatives: tuple[str, ...] = ()
    reason: str = ""
    example: Example | None = None
    scope: tuple[str, ...] = ()
    tooling: str = ""


def _wordings_of(text: str) -> list[Wording]:
    prose = read(text)
    if found := list(wordings(prose)):
        return found
    if len(text.split()) <= MAX_TERSE_WORDS:
        commonplace, _ = shared_commonplace([text.strip()])
        if commonplace and commonplace.rule:
            return [Wording(commonplace.rule, 0.7)]
    return observations(prose)


def imperative(text: str) -> str:
    """The request in one comment as an imperative sentence; empty if it says nothing to make one from."""
    found = _wordings_of(text)
    return max(found, key=lambda wording: wording.quality).text if found else ""


def draft_rule(remarks: Sequence[Remark]) -> Draft:
    """Word a pattern from its evidence, given most central first."""
    central = remarks[:MAX_READ]
    edits = [edit for edit in map(edit_of, central) if edit]
    agreed = consensus(
        [(remark.number, terms(remark.text)) for remark in central]
        + [(edit.remark.number, names(" ".join(edit.removed + edit.added))) for edit in edits]
    )
    scored = ranked(_options(central, edits, agreed), agreed)
    commonplace, share = shared_commonplace([remark.text for remark in central if remark.text])
    if commonplace and commonplace.rule:
        score = _stock_score(share, central)
        if scored and commonplace_in(scored[0][1].text) is commonplace and not _recurring_code(central):
            score = max(score, scored[0][0])  # The same request, which the stock wording says in full.
        scored = sorted([(score, Wording(commonplace.rule, 1.0)), *scored], key=lambda item: -item[0])
    rule = scored[0][1].text if scored else last_resort(_recurring_code(central))
    return Draft(
        rule=rule,
        alternatives=_alternatives(scored),
        reason=_reason(rule, scored),
        example=_example(rule, edits),
        scope=() if commonplace and commonplace.rule == rule else scope_of(remarks),
        tooling=tooling(commonplace_in(rule) or (commonplace if share >= 0.6 else None), central),
    )


def _options(remarks: Sequence[Remark], edits: Sequence[Edit], agreed: Consensus) -> list[Option]:
    options = []
    for place, remark in enumerate(remarks):
        for wording in _wordings_of(remark.text):
            general = with_what_it_replaces(without_passing_names(wording, agreed), remarks, edits)
            options.append(Option(general, remark.number, 1 - place / len(remarks)))
    if edit := shared_edit(edits, agreed.pr_count):
        options.append(Option(edit, None, 1.0))
    return options


def _recurring_code(remarks: Sequence[Remark]) -> str:
    """The code that reviewers name on at least half of the PRs, if there is any."""
    mentions = {(span, remark.number) for remark in remarks for span in read(remark.text).spans}
    prs = len({remark.number for remark in remarks})
    for span, count in Counter(span for span, _ in sorted(mentions)).most_common(1):
        if count >= max(2, prs / 2):
            return span
    return ""


def _stock_score(share: float, remarks: Sequence[Remark]) -> float:
    """A stock wording reads well, but loses to the reviewers' own where they keep naming the same code."""
    worded = sum(bool(remark.text) for remark in remarks) / len(remarks)
    return (0.5 + share) * min(1.0, 2 * worded) * (0.4 if _recurring_code(remarks) else 1.0)


def _overlap(first: str, second: str) -> float:
    ours, theirs = terms(first), terms(second)
    return len(ours & theirs) / len(ours | theirs) if ours | theirs else 1.0


def _alternatives(scored: Sequence[tuple[float, Wording]]) -> tuple[str, ...]:
    chosen: list[str] = []
    for score, wording in scored:
        if len(chosen) > MAX_ALTERNATIVES or score < 0.35 * scored[0][0]:
            break
        if all(_overlap(wording.text, other) < 0.75 for other in chosen):
            chosen.append(wording.text)
    return tuple(chosen[1:])


def _reason(rule: str, scored: Sequence[tuple[float, Wording]]) -> str:
    """A reason that was given for this request, and not for another in the same evidence."""
    for score, wording in scored:
        if wording.reason and score >= 0.35 * scored[0][0] and _overlap(rule, wording.text) >= 0.25:
            return wording.reason
    return ""


def _fit(edit: Edit, rule: str) -> float:
    """How well the edit shows the rule: by the code that the rule names, or as the fix that came with the request."""
    named, stance = code_tokens(" ".join(code_spans(rule))), stances(rule)

    def weight(tokens: Sequence[str]) -> int:
        return sum(stance.get(name, 0) for token in tokens if token in named for name in names(token))

    gained, lost = weight(edit.added), weight(edit.removed)
    if gained != lost:
        return gained - lost
    if rule.startswith("Use `") and named and named[0] in edit.added:
        return 1.0
    request = imperative(edit.remark.text) if terms(rule) & terms(edit.remark.text) else ""
    return 0.5 if rule == layout_wording(edit) or (request and _overlap(rule, request) >= 0.5) else 0.0


def _example(rule: str, edits: Sequence[Edit]) -> Example | None:
    best, best_fit = None, 0.0
    for edit in edits:
        if example := example_of(edit):
            fit = _fit(edit, rule) / (1 + (len(example.before) + len(example.after)) / 200)
            if fit > best_fit:
                best, best_fit = example, fit
    return best
