"""Cuts a comment into sentences whose code is set aside, so that rewording never touches it."""

import re
from dataclasses import dataclass
from functools import lru_cache

from feedback.drafting.english import FUNCTION_WORDS, stem
from feedback.text.credentials import mask_credentials

MAX_CHARACTERS = 1200
MAX_SENTENCES = 6
MAX_SENTENCE_LENGTH = 400
MARK = "ǂ"  # A letter without case, so that a piece of code behaves as one word.
CODE = rf"{MARK}\d+"
LINK = f"{MARK}{MARK}"  # A URL, a person, an issue or a commit: no rule may depend on one.

_BLOCK = re.compile(r"(```|~~~).*?(?:\1|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_MARKDOWN_LINK = re.compile(r"!?\[([^\[\]\n]{0,200})\]\([^()\s]*\)")
_PIECE = re.compile(
    r"""``?(?P<span>[^`\n]+)``?
    | (?P<link>\b(?:https?://|www\.)\S*[^\s.,?!)] | (?<![\w.])@[\w/-]+ | (?<![\w&])\#\d+\b
        | \b(?=[a-f]{0,39}\d)(?=\d{0,39}[a-f])[\da-f]{7,40}\b)
    | (?<![\w./-])(?!e\.g\b|i\.e\b)(?P<bare>
        [A-Za-z_]\w*(?:(?:\.|::?|->)\w+)*\((?!s\))[\w.]{0,30}\)(?:\.\w+)*
        | [A-Za-z_]\w*\[\w+\]
        | [\w-]{2,}(?:/[\w.-]+)+(?:\.|_)\w+ | (?!s/)[\w-]+(?:/[\w.-]+)*/(?=[.,]?(?!\S))
        | [A-Za-z_]\w+(?:(?:\.|::)[A-Za-z_]\w+)+
        | (?!snake_case)_*(?:[a-z]+:)?[A-Za-z0-9]+_\w+
        | (?!camelCase)[a-z]{2,}[A-Z][a-z]\w*
    )""",
    re.VERBOSE,
)
_BOUNDARY = re.compile(
    r"(?<=[.?!])(?<!e\.g\.)(?<!i\.e\.)(?<!etc\.)(?<!vs\.)(?<!\beg\.)\s+|(?<=[.?!]\))\s+|\n(?![a-z])\s*|(?<=\w) \.(?=\w)"
)
_BULLET = re.compile(r"^(?:[-*+•#>]+\s+|\d{1,2}[.)]\s*|\[[ xX]\]\s*)+")
_DECORATION = re.compile(
    r"\*+|(?<!\w)_(?=\w)|(?<=\w)_(?!\w)|</?[a-z]{1,10}\s?/?>|(?<!\S):\w+:|(?<!\S)[:;]-?[()DP/](?!\w)"
    r"|[\u2600-\u27bf\ufe0f\U0001f000-\U0001faff`]"
)
_APOSTROPHE = re.compile(r"\b(do|does|is|are|should|would|could|ca|wo)nt\b", re.IGNORECASE)
_TERM = re.compile(r"[A-Za-z_][\w'-]*")
_NAME = re.compile(r"[A-Za-z_](?:\w+|(?=\())")  # One letter is a name only when called, as in `t()`.


@dataclass(frozen=True, slots=True)
class Prose:
    sentences: tuple[str, ...]
    spans: tuple[str, ...]

    def restore(self, text: str) -> str:
        return re.sub(rf"{MARK}(\d+)", lambda match: f"`{self.spans[int(match[1])]}`", text)


def read(text: str) -> Prose:
    spans: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        code = (match["span"] or match["bare"] or "").strip()
        if not code or "<!--" in code or "://" in code or re.fullmatch(r"[\da-f]{12,40}", code):
            return LINK
        spans.append(code)
        before, after = match.string[match.start() - 1 : match.start()], match.string[match.end() : match.end() + 1]
        return " " * before.isalnum() + f"{MARK}{len(spans) - 1}" + " " * after.isdigit()

    text = mask_credentials(text[: 2 * MAX_CHARACTERS])
    text = text[:MAX_CHARACTERS].replace(MARK, "").replace("\r", "").replace("’", "'")
    if not text.replace("\n", "").isprintable():
        text = "".join(letter if letter.isprintable() or letter == "\n" else " " for letter in text)
    text = _MARKDOWN_LINK.sub(r"\1", _BLOCK.sub("\n\n", text))
    text = _DECORATION.sub(lambda match: " " * match[0].endswith(">"), _PIECE.sub(set_aside, text))
    text = re.sub(r"\bpr(?=s?\b)", "PR", _APOSTROPHE.sub(r"\1n't", text))
    parts = (_BULLET.sub("", " ".join(part.split())) for part in _BOUNDARY.split(text))
    sentences = [part for part in parts if len(part) <= MAX_SENTENCE_LENGTH and any(map(str.isalpha, part))]
    return Prose(tuple(sentences[:MAX_SENTENCES]), tuple(spans))


def code_spans(text: str) -> list[str]:
    return text.split("`")[1::2]


def names(code: str) -> set[str]:
    return {stem(name.lower()) for name in _NAME.findall(code)}


@lru_cache(maxsize=256)
def terms(text: str) -> frozenset[str]:
    """The stems that carry a text's meaning, code included."""
    words = (word.lower().strip("'-") for word in _TERM.findall(text[:MAX_CHARACTERS]))
    found = {stem(word) for word in words if len(word) > 1 and word not in FUNCTION_WORDS}
    return frozenset(found.union(*map(names, code_spans(text[:MAX_CHARACTERS]))))
