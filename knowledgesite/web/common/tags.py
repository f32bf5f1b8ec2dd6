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
from knowledgesite.web.common.icons import ICONS
from knowledgesite.web.common.markdown import diff_html, markdown_html, with_code_spans

register = template.Library()
register.filter("markdown", markdown_html)
register.filter("diff", diff_html)
register.filter("count", wording.count)
register.filter("excerpt", excerpt)

EXCERPT_CHARACTERS = 520
HUNK_LINES = 4
MOST_CHANGE_LINES = 8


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
        lines = [f"-{line}" for line in marker.code.splitlines()[:MOST_CHANGE_LINES]]
        lines += [f"+{line}" for line in marker.suggestion.splitlines()[:MOST_CHANGE_LINES]]
    else:
        lines = [line for line in marker.comment.diff_hunk.splitlines()[-HUNK_LINES:] if not line.startswith("@@")]
    indent = min((len(line) - len(line[1:].lstrip()) for line in lines if line[1:].strip()), default=1)
    return diff_html("\n".join(f"{line[:1]} {line[indent:][:300]}" for line in lines)) if lines else ""


@register.filter
def has_more(marker: Marker) -> bool:
    """Whether its comment holds much that the marker's excerpt and suggestion do not show."""
    shown = min(len(marker.text), EXCERPT_CHARACTERS) + len(marker.suggestion or "")
    return len(marker.comment.body) > shown + 60


@register.simple_tag
def icon(name: str) -> SafeString:
    return format_html('<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d="{}"/></svg>', ICONS[name])


@register.simple_tag(takes_context=True)
def scoped_url(context: template.RequestContext, name: str, *arguments: Any, **query: Any) -> str:
    """A page's address that keeps the selected repository."""
    query = {"repo": selected_repository(context.request), **query}
    pairs = {key: value for key, value in query.items() if value not in (None, "")}
    return reverse(name, args=arguments) + (f"?{urlencode(pairs, safe='/')}" if pairs else "")
