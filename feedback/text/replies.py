"""Reads what a reply says to a request. A reply that takes no clear side says nothing, which is the safe answer."""

import re
from enum import Enum, auto

_OPENING_LENGTH = 300  # A reply takes its side at once. What follows is argument.
_CLAUSE = r"(?:^|[.,;:!—–] ?| - |\n|\b(?:but|and|so) )\W{0,3}(?:(?:ok|now|just|also) )?"
_IT_IS = r"(?:(?:this|that|it|these|they)(?: one)?(?: is|'s| are| was) )?(?:an? )?"
_MENTIONS = re.compile(r"^(?:`?@[\w-]++(?:\[bot\])?`?[,:]?\s*+)++")

_DONE = re.compile(
    rf"{_CLAUSE}(?:{_IT_IS}|(?:i|we)(?:'ve| have)? |should be |(?:this|that|it) has been )(?:now )?"
    r"(?:done(?! (?:on purpose|intentionally|deliberately|by|this way))|fixed|addressed|applied|added|removed|renamed"
    r"|changed|updated|moved|dropped|replaced|reverted|switched|taken|implemented|corrected)\b"
    rf"|{_CLAUSE}(?:(?:i|we)(?:'ll| will)|will) (?:do|fix|add|remove|rename|change|update|move|drop|replace|use)\b"
    r"|已修[改复]|修正しました|수정했|\b(?:erledigt|corregido|corrigido|corrigé)\b"
)
_REFUSES = re.compile(
    r"(?<!not a )\bfalse (?:positive|alarm)|\bwon'?t[ -]?(?:fix|do\b)|\b(?:by design|works as (?:intended|designed))\b"
    r"|\b(?:won't|will not|not going to|no plans? to) (?:be )?(?:chang|add|fix|address|appl)"
    rf"|{_CLAUSE}(?:{_IT_IS}|i |we )"
    r"(?:declin(?:ed?|ing)|reject(?:ed|ing)|(?:respectfully )?disagree|dismiss(?:ed|ing))\b"
    r"|(?<!not )(?<!n't )\b(?:intentional|deliberate|on purpose)\b"
    r"|\bnot (?:an? (?:real |actual )?(?:bug|issue|problem|concern)|applicable"
    r"|our (?:convention|style|policy|practice))"
    r"|\b(?:stop|don't|do not|never) (?:suggest|flag|ask|report|comment|recommend|rais)"
    r"|\b(?:leav(?:e|ing)|keep(?:ing)?) (?:\w++ ){0,2}(?:as[ -](?:it )?is|unchanged|this way)\b"
    r"|\bno changes? (?:is )?needed"
    r"|\b(?:bad|wrong|incorrect|invalid) (?:suggestion|finding|advice|bot)\b|\bhallucinat"
    r"|\byou(?:'re| are) (?:wrong|mistaken)"
    r"|误报|誤検[知出]|오탐|\b(?:fehlalarm|falso positivo|faux positif)\b"
)
_DEFERS = re.compile(
    r"\b(?:follow[ -]?up|(?:separate|another|later|next|future|different) (?:pr|pull request|commit|change)"
    r"|(?:out of|outside(?: the| of)?|beyond the) scope|(?:in|for|of) this (?:pr|pull request)|for now|not yet"
    r"|next time|pre-?existing)\b"
)
_AGREES = re.compile(
    rf"{_CLAUSE}{_IT_IS}(?:(?:good|nice|great|fair) (?:catch|point|idea|call|spot|suggestion)|(?:i )?agreed?\b"
    r"|you(?:'re| are) (?:\w++ly )?right|makes sense|fair enough)|^(?:👍|:?\+1)"
)
_BARE_NO = re.compile(
    r"(?:(?:no|nope|nah|nein|não|non|нет)(?: thanks| thank you)?(?:[.,;:!]|$| [-—–])"
    r"|👎|:?-1:?$|n/a\b|不需要|不用|不要です)"
    rf"|{_IT_IS}(?:no need|not (?:needed|necessary|required|relevant|worth|true|correct)|unnecessary|overkill|wrong"
    r"|incorrect|invalid|irrelevant|intended|expected|fine(?: as| here|[.,!]|$)|skip(?:ped|ping)\b|ignor(?:ed?|ing)\b)"
    r"|we (?:don't|do not|never) (?!know|have)"
    r"|i don't (?:want|agree|think (?:so|\w++ (?:need|is needed|is necessary)))"
)
# "No" answers a question, and "we don't" or "not needed" agrees with a request to do without something.
_INVITES_A_NO = re.compile(r"\?|\b(?:no|not|never|avoid|remove|drop|delete|unnecessary|unused|redundant)\b|n't\b")
_WITHDRAWS = re.compile(
    r"\b(?:withdraw|retract|disregard|never ?mind|nvm|stand corrected|false positive|my (?:mistake|bad|error)"
    r"|i was (?:wrong|mistaken)|i mis(?:read|understood)|ignore (?:me|my|this|that)"
    r"|apolog\w++ for the (?:incorrect|noise)"
    r"|(?:won't|will not) (?:flag|suggest|raise))"
)
_GIVES_WAY = re.compile(r"\W*+(?:(?:ah|oh),? )?(?:ok(?:ay)?|fine|understood|got it|i see|right|true|fair)\b")
_HOLDS_ON = re.compile(r"\b(?:but|still|however|though|please|anyway|should|let's|instead)\b|\?")
_INSISTS = re.compile(
    r"\b(?:please (?:do(?! not)|add|fix|apply|address|change)|(?:we|i) (?:do|still) (?:want|need)"
    r"|(?:is|has) (?:right|a point))\b"
)


class ReplyStance(Enum):
    ACCEPTS = auto()
    REFUSES = auto()
    DEFERS = auto()  # "Not in this PR" leaves the request itself standing.


def read_answer(reply: str, request: str = "") -> ReplyStance | None:
    """The side that a cleaned reply takes. Give a person's `request`, which may turn a "no" into a plain answer."""
    text = _opening(reply)
    done, refusal = _DONE.search(text), _REFUSES.search(text)
    if refusal and re.match(r"[^.!\n]*\?", text[refusal.end() :]):
        refusal = None
    if done and not (refusal and refusal.start() < done.start()):
        return ReplyStance.ACCEPTS
    if _DEFERS.search(text):
        return ReplyStance.DEFERS
    if refusal:
        return ReplyStance.REFUSES
    if _AGREES.search(text):
        return None if _HOLDS_ON.search(text) else ReplyStance.ACCEPTS
    is_no = _BARE_NO.match(text) and not _INVITES_A_NO.search(request.lower().replace("’", "'"))
    return ReplyStance.REFUSES if is_no else None


def withdraws(reply: str) -> bool:
    """Whether the one who asked takes the request back."""
    text = _opening(reply)
    return bool(_WITHDRAWS.search(text)) and not _HOLDS_ON.search(text)


def insists(reply: str) -> bool:
    """Whether someone who joins an argument still wants something done."""
    return bool(_INSISTS.search(_opening(reply)))


def gives_way(reply: str) -> bool:
    """Whether the one who asked goes along with what was just said, and asks for nothing more."""
    text = _opening(reply)
    return bool(_GIVES_WAY.match(text) or _AGREES.search(text)) and not _HOLDS_ON.search(text)


def _opening(reply: str) -> str:
    return _MENTIONS.sub("", reply)[:_OPENING_LENGTH].lower().replace("’", "'")
