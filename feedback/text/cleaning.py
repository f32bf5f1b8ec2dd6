"""Reduces a comment to what its author says."""

import html
import re
from collections.abc import Callable

from feedback.text.html import drop_comments, drop_elements, drop_tags
from feedback.text.markdown import Block, BlockKind, code_span, normalise, split_blocks, split_code_spans

LONGEST_KEPT_CODE = 160  # A fence this short is usually the end of a sentence; a longer one is a log or a patch.

_EMAIL_FOOTER = re.compile(
    r"^(?:On [^\n]{5,200}(?:\n[^\n]{0,100})?wrote: *+\n\s*+(?=>|\Z)"
    r"|-- $|-{2,9} ?Original Message|Sent from my \w++[^\n]{0,30}$|Get Outlook for "
    r"|(?:[—-]\n)?(?:Reply to this email directly|You are receiving this because))",
    re.MULTILINE,
)
_HELD_CODE = re.compile(r"\0(\d+)\0")
_DESTINATION = r"\((?:[^()\n]|\([^()\n]*+\))*+\)"
_IMAGE = re.compile(rf"!\[[^\[\]\n]*+\]{_DESTINATION}")
_LINK = re.compile(rf"\[((?:[^\[\]\n]|\[[^\[\]\n]*+\])*+)\](?=\((?:https?:|mailto:|[#./])){_DESTINATION}")
_AUTOLINK = re.compile(r"<(https?://[^\s<>]++)>")
_ATTACHMENT = re.compile(r"https://(?:user-images\.githubusercontent\.com|github\.com/user-attachments)/\S++")
_LINE_MARKS = re.compile(r"^[ \t]*+(?:#{1,6} ++|[-*+] ++\[[ xX]\] ++|[-*_=|: ]{3,}+$)", re.MULTILINE)
_STRUCK_OUT = re.compile(r"(?<!\S)(~~?+)(?=\S)[^~\n]++(?<=\S)\1(?![\w/])")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}+)(?=[^\s,)])([^*\n]++)(?<=\S)\1(?![\w*])")
_UNDERSCORED = re.compile(r"(?<!\w)_(?=\S)([^_\n]++)(?<=\S)_(?!\w)")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")


def clean(body: str | None) -> str:
    """Plain lines without quotes, HTML, folded details, images, suggestions or an e-mail's footer.

    Code spans keep their backticks, and a short fence becomes one.
    """
    lines = (" ".join(line.split()) for line in _own_words(body, _strip_markup).split("\n"))
    return "\n".join(line for line in lines if line)


def visible_prose(body: str) -> str:
    """The author's own lines as they were typed, without what is quoted, hidden, folded or in a block of code."""
    return _own_words(body, lambda prose: drop_elements(drop_comments(prose), "blockquote", "details", "pre"))


def _own_words(body: str | None, edit: Callable[[str], str]) -> str:
    """Leaves out quotes and an e-mail's footer, and edits the rest apart from its code."""
    text = normalise(body)
    if footer := _EMAIL_FOOTER.search(text):
        text = text[: footer.start()] + _after_quoted_mail(text[footer.end() :], footer[0])
    held: list[str] = []
    prose = "\n".join(_hold_code(block, held) for block in split_blocks(text))
    return _HELD_CODE.sub(lambda found: held[int(found[1])], edit(prose))


def excerpt(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words, with no code span left open."""
    line = " ".join(normalise(text).split())
    if len(line) <= limit:
        return line
    if limit < 1:
        return ""
    cut = line.rfind(" ", limit // 2, limit)
    if cut < 0:
        cut = limit - 1
    start = 0
    for piece, is_code in split_code_spans(line):
        if start + len(piece) > cut:
            if is_code and start >= limit // 2:
                cut = start
            elif is_code:
                return (line[:start] + line[start:cut].lstrip("`")).rstrip() + "…"
            break
        start += len(piece)
    return line[:cut].rstrip(" ,;:.") + "…"


def _after_quoted_mail(rest: str, footer: str) -> str:
    """Some people answer below the mail that they quote, so only a signature ends the comment."""
    if not footer.startswith("On "):
        return ""
    signature = _EMAIL_FOOTER.search(rest)
    return rest[: signature.start()] if signature else rest


def _hold_code(block: Block, held: list[str]) -> str:
    """Swaps code for numbered placeholders, which no rule about markup can touch."""
    if block.kind is BlockKind.PROSE:
        pieces = list(split_code_spans(block.text))
    elif _is_short_code(block):
        pieces = [(code_span(block.text), True)]
    else:
        pieces = []
    kept = []
    for piece, is_code in pieces:
        kept.append(f"\0{len(held)}\0" if is_code else piece)
        if is_code:
            held.append(piece)
    return "".join(kept)


def _is_short_code(block: Block) -> bool:
    is_code = block.kind is BlockKind.FENCE and not block.language.startswith(("suggestion", "diff", "patch"))
    return is_code and 0 < len(block.text.strip()) <= LONGEST_KEPT_CODE


def _strip_markup(text: str) -> str:
    if "<" in text:
        text = drop_elements(drop_comments(text), "details", "blockquote")
        text = drop_tags(_AUTOLINK.sub(r"\1", text))
    text = _ATTACHMENT.sub("", _LINK.sub(r"\1", _IMAGE.sub("", text)))
    text = _STRUCK_OUT.sub("", _LINE_MARKS.sub("", text))
    text = _UNDERSCORED.sub(r"\1", _EMPHASIS.sub(r"\2", text))
    return _ENTITY.sub(lambda entity: normalise(html.unescape(entity[0])), text)
