"""Puts a draft together from a pattern's evidence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from feedback.detect.drafting.commonplaces import shared_commonplace, tooling
from feedback.detect.drafting.edits import Edit, Example, edit_of, example_of, is_layout, shared_edit
from feedback.detect.drafting.fallback import LAST_RESORT, observations
from feedback.detect.drafting.ranking import Consensus, Option, consensus, ranked, stances
from feedback.detect.drafting.rewording import Wording, wordings
from feedback.detect.drafting.scope import scope_of
from feedback.detect.drafting.sentences import code_spans, names, read, terms
from feedback.remarks import Remark

MAX_READ = 30  # The most central remarks say all that the rest do.
MAX_ALTERNATIVES = 3


@dataclass(frozen=True, slots=True)
class Draft:
    rule: str
    alternatives: tuple[str, ...] = ()
    reason: str = ""
    example: Example | None = None
    scope: tuple[str, ...] = ()
    tooling: str = ""


def imperative(text: str) -> str:
    """The request in one comment as an imperative sentence; empty if the comment has no words to make one from."""
    prose = read(text)
    found = list(wordings(prose))
    if not found and (commonplace := shared_commonplace([text])[0]) and commonplace.rule:
        return commonplace.rule
    found = found or list(observations(prose))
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
        stock = (_stock_score(share, central), Wording(commonplace.rule, 1.0))
        scored = sorted([*scored, stock], key=lambda item: -item[0])
    rule = scored[0][1].text if scored else LAST_RESORT
    return Draft(
        rule=rule,
        alternatives=_alternatives(scored),
        reason=_reason(rule, scored),
        example=_example(rule, edits),
        scope=() if commonplace and commonplace.rule == rule else scope_of(remarks),
        tooling=tooling(rule, commonplace if share >= 0.6 else None, central),
    )


def _options(remarks: Sequence[Remark], edits: Sequence[Edit], agreed: Consensus) -> list[Option]:
    options = []
    for place, remark in enumerate(remarks):
        prose = read(remark.text)
        found = list(wordings(prose)) or observations(prose)
        options += [Option(wording, remark.number, 1 - place / len(remarks)) for wording in found]
    if edit := shared_edit(edits, agreed.pr_count):
        options.append(Option(edit, None, 1.0))
    return options


def _stock_score(share: float, remarks: Sequence[Remark]) -> float:
    """A stock wording reads well, but loses to the reviewers' own where they keep naming the same code."""
    named = Counter(
        span for _, span in {(remark.number, span) for remark in remarks for span in code_spans(remark.text)}
    )
    prs = len({remark.number for remark in remarks})
    worded = sum(bool(remark.text) for remark in remarks) / len(remarks)
    is_specific = max(named.values(), default=0) >= max(2, prs / 2)
    return (0.5 + share) * min(1.0, 2 * worded) * (0.4 if is_specific else 1.0)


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


def _example(rule: str, edits: Sequence[Edit]) -> Example | None:
    """The short suggestion that best shows the rule."""
    wanted = stances(rule)
    about_layout = bool(tooling(rule, None, []))
    best, best_fit = None, 0.0
    for edit in edits:
        added, removed = names(" ".join(edit.added)), names(" ".join(edit.removed))
        fit = float(sum(wanted.get(name, 0) for name in added) - sum(wanted.get(name, 0) for name in removed))
        said = terms(edit.remark.text)
        if fit == 0 and (is_layout(edit) if about_layout else len(said & wanted.keys()) * 2 > len(wanted) > 0):
            fit = 0.5
        fit /= 1 + (len(edit.before) + len(edit.after)) / 200
        if fit > best_fit and (example := example_of(edit)):
            best, best_fit = example, fit
    return best
