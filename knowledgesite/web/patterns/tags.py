from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from feedback.models import Pattern
from knowledgesite.web.common.markdown import diff_html
from promotions.impact.statistics import Impact, Verdict
from promotions.listing import wording_of
from promotions.models import Write
from promotions.proposals.service import full_body, promotion_of
from promotions.states import State

register = template.Library()
register.filter("wording", wording_of)
register.filter("promotion", promotion_of)  # A template is slow to find that `pattern.promotion` is missing.

TREND_BARS = 12
TONES: dict[str, str] = {
    State.DISCUSSING: "info",
    State.APPROVED: "good",
    State.ISSUE_OPEN: "good",
    State.PULL_OPEN: "good",
    State.ISSUE_CLOSED: "warn",
    State.PULL_CLOSED: "warn",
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


@register.simple_tag
def trend(pattern: Pattern, until: datetime | None = None, months_per_bar: int = 2) -> SafeString:
    """The PRs that drew the request, in equal periods up to the repository's latest activity."""
    end = until or timezone.now()
    bars = [0] * TREND_BARS
    for month, pulls in pattern.asked_by_month.items():
        day = date.fromisoformat(f"{month}-01")
        back = max((end.year - day.year) * 12 + end.month - day.month, 0) // months_per_bar
        if back < TREND_BARS:
            bars[-1 - back] += pulls
    top = max(*bars, 3)
    heights = [max(round(18 * pulls / top), 4) if pulls else 1 for pulls in bars]
    rectangles = "".join(map(_trend_bar, range(TREND_BARS), heights))
    label = f"Asked for on {sum(bars)} PRs in the {TREND_BARS * months_per_bar} months to {end:%B %Y}"
    return format_html(
        '<svg class="trend" viewBox="0 0 70 18" role="img" aria-label="{0}"><title>{0}</title>{1}</svg>',
        label,
        SafeString(rectangles),
    )


def _trend_bar(index: int, height: int) -> str:
    kind = "on" if height > 1 else "off"
    return f'<rect x="{index * 6:d}" y="{18 - height:d}" width="4" height="{height:d}" rx="1" class="{kind}"/>'


@dataclass(frozen=True)
class Bar:
    x: float
    y: float
    width: float
    height: float
    is_after: bool
    label: str


@register.inclusion_tag("patterns/parts/impact_chart.html")
def impact_chart(impact: Impact) -> dict[str, Any]:
    left, right, top, bottom = 40, 600, 18, 128
    buckets = impact.buckets
    ceiling = max([0.05, *(bucket.rate.share for bucket in buckets)])
    step = (right - left) / max(len(buckets), 1)
    bars = []
    for index, bucket in enumerate(buckets):
        height = max(round((bottom - top) * bucket.rate.share / ceiling, 1), 1)
        label = f"{bucket.start:%d %b %Y} to {bucket.end:%d %b %Y}: {bucket.rate.count} of {bucket.rate.total} PRs"
        bars.append(
            Bar(
                round(left + (index + 0.15) * step, 1),
                bottom - height,
                round(step * 0.7, 1),
                height,
                bucket.is_after,
                label,
            )
        )
    landing = round(left + step * sum(not bucket.is_after for bucket in buckets), 1)
    return {"bars": bars, "ceiling": ceiling, "landing": landing, "buckets": buckets, "label_left": landing > 520}


@register.filter
def cut_prefix(text: str, prefix: str) -> str:
    return text.removeprefix(prefix)
