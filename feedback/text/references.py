"""The issues and PRs that comments name, and which of them block."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from feedback.text.html import drop_comments
from feedback.text.markdown import BlockKind, split_blocks, split_code_spans

_REACH = 160  # How many characters on each side of a reference are read for a signal.

_MARKDOWN_LINK = re.compile(r"\[[^\[\]\n]*+\]\((https?://[^\s()]++)\)")
_COLOUR = r"\b(?:colou?r|background|bg|fill|stroke|border|outline|shadow|hex)[\w-]{0,20}+[\"']?"
_MENTION = re.compile(
    rf"""{_COLOUR}(?:[ ]?[:=](?:[ ]?[\w.]{{1,12}}+){{0,5}}|[ ](?:to|is|of))?[ ]?["']?\#(?:\d{{8}}|\d{{6}}|\d{{3,4}})\b
    |https?://[^\s/]++/(?P<linked>[\w.-]++/[\w.-]++)/(?:issues|pull|discussions)/(?P<page>[1-9]\d{{0,8}})\b
        (?:[/\#?][\w/\#?=&-]*+)?
    |https?://[^\s)>]++
    |(?<![\w./&\#-])(?:(?P<named>[\w.-]++/[\w.-]++)\#|(?:PR|issue)?\#|GH-)(?P<number>[1-9]\d{{0,8}})(?!\w)
    |(?<=\d[/-])\#(?P<next>[1-9]\d{{0,8}})(?!\w)""",
    re.IGNORECASE | re.VERBOSE | re.ASCII,
)
_LIST_ITEM = re.compile(r"\n\s*+(?:[-*+]|\d{1,3}[.)]) ++(?:\[[ x]\] ++)?")
_CLAUSE_END = re.compile(r"[.!?;](?:\s|$)|\n|\s[-–—]{1,2}\s|\b(?:but|however|although|though)\b")
# References that are only joined by these share one verdict: "#3, #4 and PR #5".
_CONJUNCTION = re.compile(
    r"(?:[\s,&+/•<>]|\([^()]{0,80}\)|\b(?:and|or|also|plus|both|then|on|by|for|as well as|prs?|issues?)\b)*+"
)
_FINISHED = r"(?:merge[ds]?|land(?:s|ed)?|close[ds]?|fixed|resolved|done|ship(?:s|ped)?|released?|completed?|in\b)"
_SIGNAL_BEFORE = re.compile(
    r"\b(?:(?:blocked|held up|gated) (?:by|on|until)|(?:un)?blocked(?=:)|blockers?|depend(?:s|ing|ent)? (?:up)?on"
    r"|dependenc(?:y|ies)(?=:)|wait(?:s|ing)? (?:for|on|until)|awaiting|on hold (?:for|until)|pending(?=:? *$)"
    r"|needs?|requires?|pre-?requisites?|(?P<refusal>(?:cannot|can't|can not|unable to) (?:proceed|continue|go ahead))"
    r"|before we can)\b"
)
_SIGNAL_AFTER = re.compile(
    r" *+(?P<negation>(?:is |are |does |do )?(?:not|no longer|isn't|aren't|doesn't|don't) )?"
    r"(?:(?:is |are )?(?:still )?(?:an? |the )?(?:hard )?(?:pre-?requisites?|blockers?|required|needed)\b"
    r"(?! (?:for|by) *$)"
    r"|(?:is |are )?(?:still )?block(?:s|ing)? (?:this|us|it)\b"
    rf"|(?:must|has to|have to|needs? to|should) (?:be |get |go )?{_FINISHED}(?: first| before| *$)"
    r"|[\w ]{0,40}before we can\b)"
)
_CONDITION = re.compile(r"\b(?:after|once|until|when) (?:(?:the )?(?:prs?|issues?) )?$")
_CONDITION_MET = re.compile(r" *+(?:(?:is|are|gets?|has been|have been|has|have) " + _FINISHED + r"|lands?\b|merges\b)")
_NEGATION = re.compile(r"(?:\b(?:not|no|never|nothing|neither|was|were|previously)|n't) (?:\w++ ){0,2}$")
_ASIDE = re.compile(r"\b(?:see|cf|like|unlike|similar|related|unrelated|as in|same as|example|blocks|context|e\.g)\b")
_BLOCKS_ANOTHER = re.compile(r"(?:blocker|requisite|dependency)s? (?:for|of|to) (?:pr |issue )?$")
_MOST_WORDS_BETWEEN = 6


class _Stance(Enum):
    NAMES = auto()
    BLOCKS = auto()
    UNBLOCKS = auto()


@dataclass(frozen=True, slots=True)
class References:
    blockers: list[int]
    references: list[int]


@dataclass(slots=True)
class _Run:
    """References in a row. Those to other repositories take their place in it, but have no number here."""

    start: int
    end: int
    numbers: list[int]


def extract_refs(comments: Iterable[str | None], repository: str = "") -> list[int]:
    """Each number once, in order of first mention. Without `repository` (owner/name), any issue's URL counts."""
    return list(dict.fromkeys(number for number, _ in _stances(comments, repository)))


def classify_refs(comments: Iterable[str | None], repository: str = "") -> References:
    """Give the comments oldest first: "no longer blocked by #5" lifts an earlier block; a plain mention does not."""
    is_blocker: dict[int, bool] = {}
    for number, stance in _stances(comments, repository):
        if stance is not _Stance.NAMES or number not in is_blocker:
            is_blocker[number] = stance is _Stance.BLOCKS
    return References(
        blockers=[number for number, blocks in is_blocker.items() if blocks],
        references=[number for number, blocks in is_blocker.items() if not blocks],
    )


def _stances(comments: Iterable[str | None], repository: str) -> Iterator[tuple[int, _Stance]]:
    for comment in comments:
        for block in split_blocks(comment):
            if block.kind is BlockKind.FENCE:
                continue
            text = _plain(block.text)
            for run in _runs(text, repository.lower()):
                # To quote someone is not to agree with them.
                stance = _Stance.NAMES if block.kind is BlockKind.QUOTE else _stance(text, run)
                yield from ((number, stance) for number in run.numbers)


def _plain(prose: str) -> str:
    text = "".join("code" if is_code else piece for piece, is_code in split_code_spans(prose))
    text = _MARKDOWN_LINK.sub(r"\1", drop_comments(text)).lower().replace("’", "'")
    lines = (" ".join(line.split()) for line in text.split("\n"))
    return _LIST_ITEM.sub(" • ", "\n".join(line for line in lines if line)).replace("*", "").replace(":\n", ": ")


def _runs(text: str, repository: str) -> list[_Run]:
    runs: list[_Run] = []
    for mention in _MENTION.finditer(text):
        number = mention["page"] or mention["number"] or mention["next"]
        if not number:
            continue
        if not (runs and _continues(text, runs[-1], mention)):
            runs.append(_Run(mention.start(), mention.end(), []))
        runs[-1].end = mention.end()
        named = mention["linked"] or mention["named"]
        if named in (None, repository) or (mention["linked"] and not repository):
            runs[-1].numbers.append(int(number))
    return runs


def _continues(text: str, run: _Run, mention: re.Match[str]) -> bool:
    between = text[run.end : mention.start()]
    if "•" in between and "\n" not in between and len(between) < _REACH:
        between = between.rpartition("•")[2]  # The words after a list item's reference are its title.
    return "\n" not in between and bool(_CONJUNCTION.fullmatch(between))


def _stance(text: str, run: _Run) -> _Stance:
    before = _CLAUSE_END.split(text[max(run.start - _REACH, 0) : run.start])[-1]
    after = _CLAUSE_END.split(text[run.end : run.end + _REACH])[0]
    if signal := _SIGNAL_AFTER.match(after):
        return _Stance.UNBLOCKS if signal["negation"] else _Stance.BLOCKS
    if _CONDITION.search(before) and _CONDITION_MET.match(after):
        return _Stance.BLOCKS
    signals = list(_SIGNAL_BEFORE.finditer(before))
    if not signals or _BLOCKS_ANOTHER.search(before):
        return _Stance.NAMES
    between = before[signals[-1].end() :]
    if "#" in between or _ASIDE.search(between) or len(between.split()) > _MOST_WORDS_BETWEEN:
        return _Stance.NAMES
    if "," in between and not (signals[-1]["refusal"] or signals[-1][0] == "before we can"):
        return _Stance.NAMES
    return _Stance.UNBLOCKS if _NEGATION.search(before[: signals[-1].start()]) else _Stance.BLOCKS
