"""Renders other people's Markdown so that it can neither run nor fetch anything."""

from collections.abc import Sequence
from typing import Any

import nh3
from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

from feedback.text.markdown import split_code_spans

MOST_CHARACTERS = 20_000
TAGS = {
    *("a", "b", "blockquote", "br", "code", "del", "details", "em", "hr", "i", "kbd", "li", "ol", "p", "pre", "s"),
    *("span", "strong", "sub", "summary", "sup", "table", "tbody", "td", "th", "thead", "tr", "ul"),
}


def diff_html(text: str) -> SafeString:
    lines = text.replace("\r", "").removesuffix("\n").split("\n")
    rows = format_html_join("", '<span class="line {}">{}\n</span>', ((_line_kind(line), line) for line in lines))
    return format_html('<pre class="diff">{}</pre>', rows)


def _line_kind(line: str) -> str:
    if line.startswith(("@@", "diff --git", "--- a/", "--- /dev", "+++ b/", "+++ /dev", "new file", "deleted file")):
        return "meta"
    return {"+": "added", "-": "removed", "…": "meta"}.get(line[:1], "same")


def _fence(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    language, code = tokens[index].info.strip(), tokens[index].content
    if language == "suggestion":
        return diff_html("\n".join(f"+{line}" for line in code.splitlines()))
    return diff_html(code) if language == "diff" else format_html("<pre><code>{}</code></pre>", code)


def _image(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """A link instead, since loading an image would tell its host who is reading."""
    return format_html('<a href="{}">[image: {}]</a>', tokens[index].attrGet("src"), tokens[index].content or "open")


def _heading(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """A comment's headings are no part of the page's outline."""
    return "<p><strong>" if tokens[index].nesting == 1 else "</strong></p>"


_PARSER = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
for _name, _rule in {"fence": _fence, "image": _image, "heading_open": _heading, "heading_close": _heading}.items():
    _PARSER.add_render_rule(_name, _rule)
_LINE_PARSER = MarkdownIt("commonmark", {"html": False})


def markdown_html(text: str) -> SafeString:
    shown = text if len(text) <= MOST_CHARACTERS else text[:MOST_CHARACTERS] + "\n\n…"
    cleaned = nh3.clean(
        _PARSER.render(shown),
        tags=TAGS,
        attributes={"a": {"href"}},
        allowed_classes={"pre": {"diff"}, "span": {"line", "added", "removed", "meta", "same"}},
        url_schemes={"http", "https", "mailto"},
        url_relative="deny",
        link_rel="nofollow noopener noreferrer",
    )
    return mark_safe(cleaned)


def line_html(markdown: str) -> SafeString:
    """A line of Markdown as it reads, with its code spans and without its escapes, bold type or links."""
    return mark_safe("".join(map(_piece, _LINE_PARSER.parseInline(markdown)[0].children or ())))


def _piece(token: Token) -> str:
    if token.type == "code_inline":
        return format_html("<code>{}</code>", token.content)
    if token.type.endswith("break"):
        return " "
    # Other emphasis stays as typed, since `__init__` and `a*b*c` are more often code.
    return escape(token.content or (token.markup if token.markup in ("*", "_", "__") else ""))


def with_code_spans(text: str) -> SafeString:
    pieces = (
        format_html("<code>{}</code>", piece.strip("`").strip()) if is_code else escape(piece)
        for piece, is_code in split_code_spans(text)
    )
    return mark_safe("".join(pieces))
