"""Puts a draft together from a pattern's evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

from feedback.drafting.edits import Example, Suggestion, code_tokens, edit_of, example_of, layout_wording, shared_edit
from feedback.drafting.fallback import last_resort, observations
from feedback.drafting.generalising import generalised, with_what_it_replaces
from feedback.drafting.ranking import Consensus, Option, consensus, ranked, stances
from feedback.drafting.reasons import reason_for
from feedback.drafting.scope import scope_of
from feedback.drafting.tools import tooling
from feedback.markers import MarkerRecord
from feedback.text.requests.rewording import MAX_LENGTH, Wording, wordings
from feedback.text.sentences import code_spans, names, parse_prose, terms
from feedback.text.stock import StockRequest, shared_stock_request, stock_request_of_rule

MAX_READ = 20  # The most central markers say all that the rest do.
MAX_REWORDED = 12
MAX_ALTERNATIVES = 3
MAX_TERSE_WORDS = 6
MAX_EDITED_TOKENS = 8
MIN_OWN_QUALITY = 0.6
MIN_OWN_WORDS = 5

Scored = list[tuple[float, Wording]]


@dataclass(frozen=True, slots=True)
class Draft:
    rule: str
    alternatives: tuple[str, ...] = ()
    reason: str = ""
    example: Example | None = None
    scope: tuple[str, ...] = ()
    tooling: str = ""


def imperative(text: str) -> str:
    """The request in one comment as an imperative sentence; empty if it says nothing to make one from."""
    prose = parse_prose(text)
    found = list(wordings(prose))
    if not found and len(text.split()) <= MAX_TERSE_WORDS:
        stock_request, _ = shared_stock_request([text])
        if stock_request and stock_request.rule:
            return stock_request.rule
    found = found or observations(prose)
    return max(found, key=lambda wording: wording.quality).text if found else ""


def draft_rule(markers: Sequence[MarkerRecord]) -> Draft:
    """Word a pattern from its evidence, given most central first."""
    central = markers[:MAX_READ]
    edits = [edit for edit in map(edit_of, central) if edit]
    agreed = consensus(
        [(marker.number, terms(marker.text)) for marker in central]
        + [(edit.marker.number, names(" ".join(edit.removed + edit.added))) for edit in edits]
    )
    scored = ranked(_options(central, edits, agreed), agreed)
    worded = [marker.text for marker in central if marker.text]
    stock_request, share = shared_stock_request(worded)
    if stock_request and stock_request.rule and len(worded) >= len(central) / 3:
        scored = _with_stock_wording(scored, stock_request, agreed)
    rule = scored[0][1].text if scored else last_resort(central)
    stock = stock_request if stock_request and stock_request.rule == rule else None
    if stock:
        scored[1:] = [item for item in scored[1:] if _speaks_for(stock, item[1].text, agreed)]
    reasons = (
        wording.reason for _, wording in scored if wording.reason and _asks_the_same(rule, wording.text, stock, agreed)
    )
    return Draft(
        rule=rule,
        alternatives=_alternatives(scored),
        reason="" if stock else reason_for(rule, reasons, agreed),
        example=_example(rule, edits, stock, agreed),
        scope=() if stock else scope_of(markers),
        tooling=tooling(stock_request_of_rule(rule) or (stock_request if share >= 0.6 else None), central),
    )


def _options(markers: Sequence[MarkerRecord], edits: Sequence[Suggestion], agreed: Consensus) -> list[Option]:
    worded = [(marker.number, parse_prose(marker.text)) for marker in markers if marker.text][:MAX_REWORDED]
    found = [list(wordings(prose)) for _, prose in worded]
    if not any(found):
        found = [observations(prose) for _, prose in worded]
    options = [
        Option(with_what_it_replaces(general, markers, edits), number, 1 - place / len(markers))
        for place, (number, _) in enumerate(worded)
        for wording in found[place]
        for general in generalised(wording, agreed)
    ]
    if edit := shared_edit(edits, agreed.pr_count):
        options.append(Option(edit, None, 1.0))
    return options


def _with_stock_wording(scored: Scored, stock_request: StockRequest, agreed: Consensus) -> Scored:
    """A stock wording goes first, or second if the reviewers' own names something more that they keep naming."""
    if not scored:
        return [(1.0, Wording(stock_request.rule, 1.0))]
    for place, (_, own) in enumerate(scored[:MAX_ALTERNATIVES]):
        if own.quality >= MIN_OWN_QUALITY and _names_the_teams_code(own.text, stock_request, agreed):
            best = scored[0][0]
            return [(best, own), (best, Wording(stock_request.rule, 1.0)), *scored[:place], *scored[place + 1 :]]
    score, own = scored[0]
    code = names(" ".join(code_spans(own.text)))
    says_more = any(
        agreed.share(term) >= (0.3 if term in code else 0.5)
        and term not in stock_request.cue
        and not stock_request.is_mentioned_in(term)
        for term in terms(own.text) - terms(stock_request.rule) - terms(" ".join(stock_request.about))
    )
    place = 1 if says_more and own.quality >= MIN_OWN_QUALITY else 0
    return [*scored[:place], (score, Wording(stock_request.rule, 1.0)), *scored[place:]]


def _names_the_teams_code(wording: str, stock_request: StockRequest, agreed: Consensus) -> bool:
    """A rule that leaves out the function which half of the reviews name, such as `tr()`, is harder to follow."""
    spans = code_spans(wording)
    has_rare_word = any(agreed.share(term) < 0.2 for term in terms(wording) - terms(stock_request.rule))
    if len(wording.split()) < MIN_OWN_WORDS or has_rare_word or any(map(agreed.is_passing, spans)):
        return False
    return any(agreed.share(name) >= 0.5 for name in names(" ".join(spans)) - terms(stock_request.rule))


def _speaks_for(stock: StockRequest, wording: str, agreed: Consensus) -> bool:
    """Whether the wording makes the stock request, or at least one on its subject that takes nothing away."""
    if any(map(agreed.is_passing, code_spans(wording))):
        return False
    stance = stock.stance_of(wording)
    is_on_subject = stock.is_mentioned_in(wording.lower()) or agreed.weight(terms(wording)) > agreed.top_share
    return stance > 0 or (stance == 0 and is_on_subject and -1 not in stances(wording).values())


def _asks_the_same(rule: str, request: str, stock: StockRequest | None, agreed: Consensus) -> bool:
    """Whether the request has most of what the evidence supports in the rule, and asks for none of the opposite."""
    if stock:
        return stock.stance_of(request) > 0
    common, ours, theirs = terms(rule) & terms(request), stances(rule), stances(request)
    if any(ours.get(term, 0) * theirs.get(term, 0) < 0 for term in common):
        return False
    return _overlap(rule, request) >= 0.6 or (
        len(common) > 1 and agreed.weight(common) > 0.6 * agreed.weight(terms(rule))
    )


def _overlap(first: str, second: str) -> float:
    ours, theirs = terms(first), terms(second)
    return len(ours & theirs) / len(ours | theirs) if ours | theirs else 1.0


def _alternatives(scored: Scored) -> tuple[str, ...]:
    chosen: list[str] = []
    for score, wording in scored:
        if len(chosen) > MAX_ALTERNATIVES or score < 0.35 * scored[0][0]:
            break
        if not any(_overlap(wording.text, other) >= 0.75 or terms(wording.text) < terms(other) for other in chosen):
            chosen.append(wording.text)
    return tuple(chosen[1:])


def _fit(edit: Suggestion, rule: str, stock: StockRequest | None, agreed: Consensus) -> float:
    """How well the edit shows the rule: by the code that the rule names, or as the fix that came with the request."""
    named, stance = code_tokens(" ".join(code_spans(rule))), stances(rule)

    def weight(tokens: Sequence[str]) -> int:
        return sum(stance.get(name, 0) for token in tokens if token in named for name in names(token))

    gained, lost = weight(edit.added), weight(edit.removed)
    if gained != lost:
        return gained - lost
    if rule.startswith("Use `") and named and named[0] in edit.added:
        return 1.0
    if rule == layout_wording(edit):
        return 0.5
    # A rewrite, or the fix to a long comment, shows other things besides.
    allowed = 0 if stock and stock.tool == "formatter" else MAX_EDITED_TOKENS
    if len(edit.removed + edit.added) > allowed or len(edit.marker.text) > MAX_LENGTH:
        return 0.0
    request = edit.marker.text if stock or not terms(rule) & terms(edit.marker.text) else imperative(edit.marker.text)
    return 0.5 if request and _asks_the_same(rule, request, stock, agreed) else 0.0


def _example(rule: str, edits: Sequence[Suggestion], stock: StockRequest | None, agreed: Consensus) -> Example | None:
    best, best_fit = None, 0.0
    for edit in edits:
        if example := example_of(edit):
            fit = _fit(edit, rule, stock, agreed) / (1 + (len(example.before) + len(example.after)) / 200)
            if fit > best_fit:
                best, best_fit = example, fit
    return best
