"""The severity that a finding opens with: "nit:", a Conventional Comments label, a bot's "P1:"."""

import re

_WORDS = {
    "nit": "nit|nits|nitpick|nitpicks|nitpicking|trivial|quibble|polish|p3|pre-existing",
    "minor": "minor|low|medium|p2|optional|non-blocking|nonblocking|non blocking|not blocking|not a blocker|if-minor",
    "major": "major|high|p1|important|blocking|blocker|must fix|must-fix|required|action required",
    "critical": "critical|p0",
}
_SEVERITY_OF = {word: severity for severity, words in _WORDS.items() for word in words.split("|")}
_GRADE = "|".join(sorted(_SEVERITY_OF, key=len, reverse=True))
_DEGREE = r"(?:(?:just |only )?(?:an?|one) )?(?:(?:very|super|tiny|small|minor|micro|style)[ -]?){0,2}"
_GRADED = rf"{_DEGREE}(?P<grade>{_GRADE})(?: (?:severity|priority|issue|comment|suggestion))?"
_UNGRADED = "suggestion|issue|question|thought|todo|chore|note|praise|bug|logic|syntax"
_SEPARATOR = r"(?::(?!:)|[ ][-–—][ ]|—)"
_LABEL = re.compile(
    rf"[^\w`\[(\"'+-]{{0,6}}(?:(?:{_GRADED}|(?P<kind>{_UNGRADED})|\w{{1,20}}(?= ?\((?:{_GRADE})[,)]))"
    rf"(?: ?\((?P<decorations>[\w ,-]{{1,60}})\))?{_SEPARATOR}"
    rf"|[\[(]{_DEGREE}(?P<bracketed>{_GRADE})[\])]:?"
    rf"|{_DEGREE}(?P<bare>nit(?:pick)?)(?:[,.;]|(?=\s)))\s*+",
    re.IGNORECASE,
)


def severity_named(word: str) -> str:
    return _SEVERITY_OF.get(word.strip().lower(), "")


def split_severity(text: str) -> tuple[str, str]:
    """The severity ("" when none is given) and the text without its label. A line labelled as praise is dropped."""
    label = _LABEL.match(text)
    if not label:
        return "", text
    rest = text[label.end() :]
    if (label["kind"] or "").lower() == "praise":
        return "", rest.partition("\n")[2]
    words = [label["grade"] or label["bracketed"] or label["bare"] or "", *(label["decorations"] or "").split(",")]
    return next(filter(None, map(severity_named, words)), ""), rest
