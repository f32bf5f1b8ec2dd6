import re
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from feedback.detect.standing import UNKNOWN_PROVIDERS
from feedback.models import Pattern
from feedback.text.markdown import split_code_spans
from feedback.text.sameness import request_for
from feedback.wording import WORD, listing
from knowledgesite.web.common import charts
from knowledgesite.web.common.markdown import diff_html, with_code_spans
from promotions.impact.statistics import Impact, Verdict
from promotions.listing import model_behind, wording_of
from promotions.models import Write
from promotions.proposals.service import full_body, promotion_of
from promotions.states import State

register = template.Library()
register.filter("wording", wording_of)
register.filter("promotion", promotion_of)  # A template is slow to find that `pattern.promotion` is missing.

TREND_BARS = 12
LEAST_TREND_CEILING = 3  # In PRs, so that a single one does not fill the chart.
LEAST_IMPACT_CEILING = 0.05
IMPACT_BOTTOM, IMPACT_HEIGHT = 128, 110  # In pixels.
TONES: dict[str, str] = {
    State.DISCUSSING: "info",
    State.APPROVED: "good",
    State.ISSUE_OPEN: "good",
    State.PULL_OPEN: "good",
    State.ISSUE_CLOSED: "warn",
    State.PULL_CLOSED: "warn",
    State.DROPPED: "warn",
    State.LANDED: "done",
    State.EDITED: "done",
    State.REMOVED: "bad",
    State.REJECTED: "bad",
    State.RETIRING: "warn",
    Verdict.WORKING: "good",
    Verdict.STILL_RECURRING: "bad",
    Verdict.NO_CLEAR_CHANGE: "warn",
    Write.Status.SENT: "good",
    Write.Status.FAILED: "bad",
    Write.Status.WAITING: "warn",
    Write.Status.SENDING: "info",
}


@register.filter
def heading(pattern: Pattern) -> SafeString:
    """Its rule, or else its quotation with the words marked that other PRs share."""
    text = wording_of(pattern)
    if text != pattern.quotation or pattern.rule:
        return with_code_spans(text)

    def marked(piece: str) -> SafeString:
        parts = (
            format_html("<mark>{}</mark>", part) if part in pattern.shared_words else part
            for part in re.split(f"({WORD})", piece)
        )
        return format_html_join("", "{}", zip(parts))

    pieces = (
        format_html("<code>{}</code>", marked(piece.strip("`").strip())) if is_code else marked(piece)
        for piece, is_code in split_code_spans(text)
    )
    return format_html("<q>{}</q>", format_html_join("", "{}", zip(pieces)))


@register.filter
def model_mark(pattern: Pattern) -> str:
    """Says that a model wrote its heading, if one did."""
    model = model_behind(pattern)
    return format_html('<span title="Worded by {}">worded by a model</span>', model) if model else ""


@register.filter
def written_by(providers: list[str]) -> str:
    """Says which review bots or models wrote a pattern's comments. Where only people did, there is nothing to add."""
    bots = [name for name in providers if name not in ("human", *UNKNOWN_PROVIDERS)]
    share = "Some" if len(bots) < len(providers) else "All"
    return f"{share} comments are by AI, from {listing(bots)}." if bots else ""


@register.filter
def tone(state: str) -> str:
    return TONES.get(state, "plain")


@register.filter
def body(write: Write) -> str:
    return full_body(write, write.promotion)


@register.filter
def hunks(patch: str) -> str:
    """A patch without its file headers."""
    return patch[patch.find("\n@@") + 1 :]


@register.filter
def example(example: dict[str, str]) -> SafeString:
    lines = [
        f"{sign} {line}" for sign, side in (("-", "before"), ("+", "after")) for line in example[side].splitlines()
    ]
    return format_html('<figure class="hunk">{}</figure>', diff_html("\n".join(lines)))


@register.inclusion_tag("patterns/parts/trend.html")
def trend(pattern: Pattern, until: datetime | None = None, months_per_bar: int = 2) -> dict[str, Any]:
    """The PRs that drew the request, in equal periods up to the repository's latest activity."""
    end = until or timezone.now()
    bars = [0] * TREND_BARS
    for month, pulls in pattern.asked_by_month.items():
        day = date.fromisoformat(f"{month}-01")
        back = max((end.year - day.year) * 12 + end.month - day.month, 0) // months_per_bar
        if back < TREND_BARS:
            bars[-1 - back] += pulls
    label = f"Asked for on {sum(bars)} PRs in the {TREND_BARS * months_per_bar} months to {end:%B %Y}"
    return {"label": label, "heights": charts.bar_heights(bars, LEAST_TREND_CEILING)}


@dataclass(frozen=True)
class Bar:
    column: charts.Column
    y: float
    height: float
    is_after: bool
    label: str


@register.inclusion_tag("patterns/parts/impact_chart.html")
def impact_chart(impact: Impact) -> dict[str, Any]:
    """The share of PRs that drew the request, before and after landing. The impact must have buckets."""
    buckets = impact.buckets
    ceiling = max(LEAST_IMPACT_CEILING, *(bucket.rate.share for bucket in buckets))
    bars = []
    for column, bucket in zip(charts.columns(len(buckets)), buckets, strict=True):
        height = max(round(IMPACT_HEIGHT * bucket.rate.share / ceiling), 1)
        first, last = timezone.localdate(bucket.start), timezone.localdate(bucket.end)
        label = f"{first:%d %b %Y} to {last:%d %b %Y}: {bucket.rate.count} of {bucket.rate.total} PRs"
        bars.append(Bar(column, IMPACT_BOTTOM - height, height, bucket.is_after, label))
    landing = next((bar.column.left for bar in bars if bar.is_after), 100)
    return {"bars": bars, "ceiling": ceiling, "landing": landing, "start": buckets[0].start, "end": buckets[-1].end}


@register.filter
def cut_prefix(text: str, prefix: str) -> str:
    return text.removeprefix(prefix)


@register.filter
def asking_for(comment: str, rule: str) -> str:
    """The part of a comment to quote under a rule, since a long one may come to it late."""
    return request_for(rule, comment, is_request=False) or comment
