"""Makes other people's words safe to repeat on GitHub.

Whatever could act is split by a zero-width space. Escapes and code spans would stop GitHub, but not the tools that
search a raw body for `- [x] Approve` or for their own @name.
"""

import re
import unicodedata
from collections.abc import Callable

from feedback.text.cleaning import excerpt
from feedback.text.credentials import mask_credentials
from feedback.text.markdown import split_code_spans

_BREAK = "\u200b"
JOINERS = "\u200c\u200d"  # The only invisible characters that emoji and some scripts need.

_ACTS_ANYWHERE = (
    r"@(?=\w)",
    r"#(?=[\d# ])",
    r"\bGH-(?=\d)",
    r"(?:clos(?:e[sd]?)|fix(?:e[sd])?|resolve[sd]?)(?=[ :]*+(?:<?https?:|[\w.-]{1,100}+/[\w.-]{1,100}+#|#\d|GH-\d))",
    r"<(?=!)",
    r"--(?=!?>)",
    r"\[(?= ?x? ?\]|(?:skip|no)[ -](?:ci|actions)\]|(?:ci|actions)[ -]skip\])",
    r"(?:loreli|precedent)(?=:\w)",
)
_ACTS_IN_A_BODY = (
    r"<(?=[a-z/?])",
    r"!(?=\[)",
    r"\](?=[(\[:])",
    r"&(?=#?\w{1,32};)",
    r"(?<!\w)/(?=approve|reject)",
    r"\*(?=\*\w{1,20} \w{1,20}\*\*)",  # A field such as **Target file**, which stays unescaped inside a code span.
)
_TITLE_TRIGGER = re.compile("|".join(_ACTS_ANYWHERE), re.IGNORECASE)
_BODY_TRIGGER = re.compile("|".join(_ACTS_ANYWHERE + _ACTS_IN_A_BODY), re.IGNORECASE)
_BLOCK_OPENING = re.compile(r"[-+=#>:/<]|\d++[.)]")
_INLINE_MARK = re.compile(r"(\\.)|[*~|\\]|(?<![^\W_])_|_(?![^\W_])")


def inert_line(text: str, limit: int) -> str:
    """One line of Markdown, of at most `limit` characters, that reads like the text and does nothing."""
    return _fit(text, limit, _disarm_markdown)


def prompt_line(text: str, limit: int) -> str:
    """The same for an agent, which copies code and paths as they stand. So nothing is put into a code span."""
    return _fit(text, limit, _disarm_prose)


def inert_title(text: str, limit: int) -> str:
    """The same for the title of an issue, PR or commit, where an escape would show."""
    return _fit(text, limit, _disarm_title)


def _fit(text: str, limit: int, disarm: Callable[[str], str]) -> str:
    # Masking comes first, since half a credential would no longer be recognised.
    line = mask_credentials(_visible_line(text))
    room = limit
    while len(result := disarm(excerpt(line, room))) > max(limit, 0):
        room = min(room, len(line)) * limit // len(result)
    return result


def _visible_line(text: str) -> str:
    line = " ".join(text.split())
    if line.isprintable():
        return line
    visible = (each for each in line if each in JOINERS or unicodedata.category(each) not in ("Cc", "Cf", "Cs"))
    return " ".join("".join(visible).split())


def _disarm_title(line: str) -> str:
    return _TITLE_TRIGGER.sub(rf"\g<0>{_BREAK}", line)


def _disarm_markdown(line: str) -> str:
    line = "".join(piece if is_code else _escape(piece) for piece, is_code in split_code_spans(line))
    lead = _BREAK if _BLOCK_OPENING.match(line) else ""
    return lead + _BODY_TRIGGER.sub(rf"\g<0>{_BREAK}", line)


def _disarm_prose(line: str) -> str:
    pieces = (
        piece if is_code else _BODY_TRIGGER.sub(rf"\g<0>{_BREAK}", _escape(piece))
        for piece, is_code in split_code_spans(line)
    )
    return (_BREAK if _BLOCK_OPENING.match(line) else "") + "".join(pieces)


def _escape(prose: str) -> str:
    # A stray backtick could pair with one in the text around the quotation.
    return _INLINE_MARK.sub(lambda mark: mark[1] or "\\" + mark[0], prose.replace("`", "'"))
