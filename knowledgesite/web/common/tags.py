"""Tags and filters that every template has without loading them."""

from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.timesince import timesince, timeuntil

from feedback import wording
from feedback.models import Marker
from feedback.text.cleaning import clean, excerpt
from knowledgesite.web.common.access import selected_repository
from knowledgesite.web.common.charts import bars_path, gaps_path
from knowledgesite.web.common.markdown import diff_html, line_html, markdown_html, with_code_spans

register = template.Library()
register.filter("markdown", markdown_html)
register.filter("written", line_html)
register.filter("diff", diff_html)
register.filter("count", wording.count)
register.filter("excerpt", excerpt)
register.filter("bars", bars_path)
register.filter("gaps", gaps_path)

EXCERPT_CHARACTERS = 520
HUNK_LINES = 4
MOST_CHANGE_LINES, MOST_LINE_CHARACTERS = 8, 300
# Line icons on a 16-point grid, as SVG path data.
ICONS = {
    "overview": "M2 2.5h5v5H2zM9 2.5h5v3H9zM9 7.5h5v6H9zM2 9.5h5v4H2z",
    "inbox": "M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 2h3l1-2H14",
    "promotions": "M8 14.25a6.25 6.25 0 100-12.5 6.25 6.25 0 000 12.5zM8 11V5M5.5 7.5L8 5l2.5 2.5",
    "rules": "M4 1.75h5.5L13 5v9.25H4zM9 2v3.5h3.75M6 10l1.5 1.5L11 8",
    "library": "M8 4C6.5 2.7 4 2.5 2 2.75v10C4 12.5 6.5 12.7 8 14c1.5-1.3 4-1.5 6-1.25v-10C12 2.5 9.5 2.7 8 4v10",
    "outcomes": "M2.5 13.5h11M4.5 11V8M8 11V3.5M11.5 11V6",
    "feedback": "M2 3h12v8H7.5L4.5 13.75V11H2z",
    "repositories": "M3 12.5v-9A1.5 1.5 0 014.5 2H13v9H4.5a1.5 1.5 0 000 3H13v-3",
    "people": "M6 7.5a2.5 2.5 0 100-5 2.5 2.5 0 000 5zM1.5 13.5a4.5 4.5 0 019 0"
    "M10.5 2.8a2.5 2.5 0 010 4.4M12.5 9.8a4.5 4.5 0 012 3.7",
    "check": "M3 8.5l3.25 3.25L13 4.5",
    "cross": "M4 4l8 8M12 4l-8 8",
    "alert": "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01",
    "info": "M8 14.25a6.25 6.25 0 100-12.5 6.25 6.25 0 000 12.5zM8 7.5V11M8 5.25v.01",
    "question": "M8 14.25a6.25 6.25 0 100-12.5 6.25 6.25 0 000 12.5zM6.25 6.5A1.75 1.75 0 118 8.25V9M8 11.25v.01",
    "clock": "M8 14.25a6.25 6.25 0 100-12.5 6.25 6.25 0 000 12.5zM8 4.5V8l2.5 1.5",
    "search": "M7 11.75a4.75 4.75 0 100-9.5 4.75 4.75 0 000 9.5zM10.5 10.5L14 14",
    "plus": "M8 3v10M3 8h10",
    "external": "M7 3H3v10h10V9M9.5 2.5h4v4M13.5 2.5L8 8",
    "upload": "M8 10.5v-8M5 5.5l3-3 3 3M2.5 10.5v3h11v-3",
    "download": "M8 2.5v8M5 7.5l3 3 3-3M2.5 10.5v3h11v-3",
    "link": "M6.5 9.5l3-3M7.5 4.5l1-1a2.83 2.83 0 014 4l-1 1M8.5 11.5l-1 1a2.83 2.83 0 01-4-4l1-1",
    "flask": "M6 2h4M6.5 2v4.5L3 13.5h10L9.5 6.5V2M4.75 10h6.5",
    "revert": "M5.5 3L2.5 6l3 3M2.5 6H10a3.5 3.5 0 010 7H7",
    "refresh": "M13.5 8a5.5 5.5 0 11-1.7-4M13.5 2v3.5H10",
    "left": "M10 3L5 8l5 5",
    "right": "M6 3l5 5-5 5",
}


@register.filter
def code(text: object) -> SafeString:
    """Plain text in which `backticks` mark code."""
    return with_code_spans(str(text))


@register.filter
def own_words(body: str) -> str:
    """A comment without its quotes and markup, or as written when it has nothing else."""
    return clean(body) or body


@register.filter
def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


@register.filter
def ago(moment: datetime | None) -> SafeString | str:
    if moment is None:
        return "never"
    seconds = (timezone.now() - moment).total_seconds()
    if abs(seconds) < 60:
        words = "just now" if seconds >= 0 else "in a moment"
    else:
        words = f"{timesince(moment, depth=1)} ago" if seconds > 0 else f"in {timeuntil(moment, depth=1)}"
    exact = date_format(timezone.localtime(moment), "DATETIME_FORMAT")
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, words)


@register.filter
def change(marker: Marker) -> SafeString | str:
    """The edit that a marker suggests, or else the last lines of the diff that it is about."""
    if marker.suggestion is not None:
        lines = _first_lines("-", marker.code) + _first_lines("+", marker.suggestion)
    else:
        lines = [line for line in marker.comment.diff_hunk.splitlines()[-HUNK_LINES:] if not line.startswith("@@")]
    source = (line for line in lines if line[1:].strip() and not line.startswith("…"))
    indent = min((len(line) - len(line[1:].lstrip()) for line in source), default=1)
    shown = (line if line.startswith("…") else f"{line[:1]} {line[indent:]}" for line in lines)
    return diff_html("\n".join(map(_shortened, shown))) if lines else ""


def _shortened(line: str) -> str:
    return line if len(line) <= MOST_LINE_CHARACTERS else f"{line[: MOST_LINE_CHARACTERS - 1]}…"


def _first_lines(sign: str, text: str) -> list[str]:
    lines = [sign + line for line in text.splitlines()]
    left_out = len(lines) - MOST_CHANGE_LINES
    return [*lines[:MOST_CHANGE_LINES], f"… {wording.count(left_out, 'more line')}"] if left_out > 0 else lines


@register.filter
def has_more(marker: Marker) -> bool:
    """Whether its comment holds much that the marker's excerpt and suggestion do not show."""
    suggestion = marker.suggestion or ""
    shown = min(len(marker.text), EXCERPT_CHARACTERS) + len(suggestion)
    return len(marker.comment.body) > shown + 60 or len(suggestion.splitlines()) > MOST_CHANGE_LINES


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d="{}"/></svg>', ICONS[name])


@register.simple_tag(takes_context=True)
def scoped_url(context: template.RequestContext, name: str, *arguments: Any, **query: Any) -> str:
    """A page's address that keeps the selected repository."""
    query = {"repo": selected_repository(context.request), **query}
    pairs = {key: value for key, value in query.items() if value not in (None, "")}
    return reverse(name, args=arguments) + (f"?{urlencode(pairs, safe='/')}" if pairs else "")
