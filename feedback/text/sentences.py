"""Cuts a comment into sentences, with its code set aside, and finds the words that carry their meaning."""

import re
from dataclasses import dataclass
from functools import lru_cache

from feedback.text.credentials import mask_credentials
from feedback.text.english import FUNCTION_WORDS, stem

MAX_CHARACTERS = 1200
MAX_SENTENCES = 6
MAX_SENTENCE_LENGTH = 400
MARK = "ǂ"  # A letter without case, so that a piece of code behaves as one word.
CODE = rf"{MARK}\d+"
LINK = f"{MARK}{MARK}"  # A URL, a person, an issue or a commit: no rule may depend on one.

# Cuts a text and changes nothing in it, where `parse_prose` also tidies it.
SENTENCE_END = re.compile(r"(?<=[.?!])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。？！])|\n")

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
_TERM = re.compile(rf"(?!{MARK})[^\W\d][\w'-]*")
_NAME = re.compile(r"[A-Za-z_](?:\w+|(?=\())")  # One letter is a name only when called, as in `t()`.


def any_of(*choices: str) -> re.Pattern[str]:
    return re.compile("|".join(choices), re.IGNORECASE)


_LEAD_IN = any_of(
    r"\[[\w -]{1,20}\]",
    r"\(?(?:(?:small|minor|tiny|style|micro|super|optional)[ -])?nit(?:pick(?:ing)?)?s?\b\)?",
    r"(?!(?:don't|do|not|no|never|avoid|missing|remove|use|add|bad|wrong|instead)\b)(?:[\w-]+ )?[\w-]+"
    r"(?: \([\w, -]+\))?:(?= )",
    rf'(?:in|re|for) (?:commit )?(?:{LINK}(?: \(?"[^"]*"\)?)?|(?<=commit )"[^"]*")(?: \({LINK}\))?',
    rf"{LINK}(?! (?:is|has)\b)",
    r"(?:also|and|but|so|then|now(?! that)|again|well|oh|ah|hm+|ok|okay|yes|yeah|btw|fwiw|imo|imho|fyi|however|besides"
    r"|actually|ideally|personally|generally|typically|usually|similarly|likewise|ditto|maybe|perhaps|probably|just"
    r"|simply|please|pls|plz|kindly|thanks|sorry|anyway|alternatively|additionally|surely|although|yet|here"
    r"(?! is| are|'s))\b(?!-)",
    r"(?:in general|as a (?:general )?rule|same here|in (?:this|that|any) case|in (?:the )?future|for now|if possible"
    r"|if so|if not(?=,)|in my opinion|note that|while (?:you're|we're|you are) at it|if i understand(?: \w+){0,3}"
    r"(?=,))\b",
    r"(?:instead|same|note|minor|as (?:above|before|elsewhere|mentioned|discussed))(?=,)",
    r"i (?:\w+ )?(?<!n't )(?<!not )(?<!never )(?:think|guess|believe|feel(?: like)?|suppose|suspect)\b"
    r"(?: that(?= the| we| you| it| this))?",
    r"(?:i(?: was|'m| am)? )?wonder(?:ing)? (?:if|whether)\b|i(?:'d| would) (?:say|argue|think)(?: that)?\b"
    r"|do you think\b",
    r"(?:it |this )?(?:seems|looks|feels) (?:like|that)(?= (?:we|you|this|it|the)\b)",
)
_FILLERS = (
    r" nit:",
    r"(?<!not)(?<!n't) (?:just|simply)\b(?! (?:like|as|before|after|because|one|once)\b)",
    r"(?:,(?= \w+(?: \w+)?(?:,|\W*$)))? (?:please|pls|plz|maybe|perhaps|probably|possibly|definitely|actually|basically"
    r"|ideally|generally|usually|normally|typically|kindly|imo|imho|i think|i guess|i believe|though(?=\W*$|,)|anyway"
    r"|for now|btw)\b,?",
    r"(?:(?<=should)|(?<=n't)|(?<=not)|(?<=^we)|(?<=is)|(?<='d)|(?<='s))(?<!this) really\b",
    r"(?:(?<=uld)|(?<=can)|(?<=may)|(?<=\bwe)|(?<=you)|(?<='s)|(?<='d)|(?<=this)|(?<=must))"
    r" (?:also|still|now|then|likely|at least|instead(?! of))\b",
)
_FILLER = any_of(f"(?=[ ,])(?:{'|'.join(_FILLERS)})")  # The lookahead spares most positions the alternatives.
_CUSTOM = any_of(
    r"\b(?:we (?:usually|generally|normally|typically|tend to)|(?:as a (?:general )?rule|by convention),? we)"
    r" (?!do not|don't|never|have|can|only|should|would)"
)
_DANGLING = any_of(
    r"\b(?:the|a|an|to|of|with|like|as|and|or|for|e\.?g|i\.?e|use|something|following|be|by|than|at|into|from|if|not"
    r"|the one|because|by \w+ing)$"
    r"|[&|=<>+]$"
)


@dataclass(frozen=True, slots=True)
class Prose:
    sentences: tuple[str, ...]
    spans: tuple[str, ...]

    def restore(self, text: str) -> str:
        return re.sub(rf"{MARK}(\d+)", lambda match: f"`{self.spans[int(match[1])]}`", text)


def parse_prose(text: str) -> Prose:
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


def without_hedges(clause: str) -> str:
    """The clause without labels, hedges and final punctuation."""
    clause = _CUSTOM.sub("we should ", clause.lstrip())
    while lead_in := _LEAD_IN.match(clause):
        clause = clause[lead_in.end() :].lstrip(" ,:.!–—-")
    return _FILLER.sub("", clause).rstrip(" ,;:.!?…")


def is_whole(text: str) -> bool:
    """Whether the clause is complete: its quotes and brackets close, and it leans on no link."""
    balanced = text.count('"') % 2 == 0 and text.count("(") == text.count(")")
    return balanced and LINK not in text and "?" not in text and not _DANGLING.search(text)
