"""Finds the requests in a comment. It takes away the polite frame around each, and leaves the reviewer's own words."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from feedback.text import english
from feedback.text.sentences import CODE, LINK, Prose, any_of, is_whole, parse_prose, without_hedges

MAX_CLAUSES = 5
MAX_SUBJECT_WORDS = 6


@dataclass(frozen=True, slots=True)
class Request:
    text: str  # A sentence. It may still point at the diff, as "Move it there." does.
    reason: str = ""


def _frame(*openings: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{'|'.join(openings)}),? (?P<rest>.+)", re.IGNORECASE)


_WE = r"(?:we|you|u|one)"
_GOOD = (
    r"(?:(?:a (?:bit|lot|little)|always|much|more|slightly|even|also) )*(?:better|best|good|great|nice|nicer|cleaner"
    r"|clearer|simpler|safer|easier|preferable|helpful|useful|important|readable|a good idea|(?:good|best) practice)"
)
_IT_IS = (
    r"(?:(?:it|that|this)(?:'s|'d be| is| seems| (?:would|might|may) be) |(?:would|might|may) be "
    r"|(?:would|wouldn't) it be |is it |isn't it )?"
)
_I_SUGGEST = r"(?:(?:i|we)(?:'d| would)? )?(?:suggest|recommend|prefer|propose)"
_ASKS = _frame(
    rf"(?:can|could|would|should|shall|can't|couldn't|shouldn't) {_WE}(?! really| not)",
    rf"(?:how about|what if) {_WE}|why (?:not|don't {_WE})|let'?s(?: try to)?",
    rf"(?:{_WE} )?(?:(?:will|would|may|might) )?(?:needs? to|have to|ought to|want to|try to)",
    rf"{_WE} (?:should|must|can|could)(?: be able to| try to)?|should",
    rf"{_I_SUGGEST}(?: if| that)? (?:to|we|you)|i(?:'d| would)(?: rather(?: we| you)?)?",
    rf"{_IT_IS}(?:{_GOOD}|possible)(?: to| if {_WE}(?: could| can)?)|(?:would|does) it make sense to",
    r"(?:make sure|be sure|remember|(?:don't|do not) forget|forgot) to",
    r"(?:the|our) (?:\w+ ){0,2}(?:convention|rule|practice|style|policy) is to",
    r"we(?= (?:always|use|prefer|avoid|follow|prefix|require)\b)",  # Any other "we…" may be a complaint.
)
_FORBIDS = _frame(
    rf"(?:{_WE} )?(?:don't|do not|shouldn't|should not)(?: (?:need|want|have) to)",
    rf"(?:{_WE} )?(?:don't|do not|shouldn't|should not|must not|(?:should |must )?never|(?:try|prefer) not to)",
    rf"(?:there's |there is )?no (?:need|reason) to|i (?:don't|do not) think {_WE} (?:should|need to)",
    rf"let'?s not|i(?:'d| would) (?:rather not|prefer not to)|{_IT_IS}{_GOOD} (?:not to|to not)",
)
_SUGGESTS = _frame(
    rf"(?:{_WE} (?:should|could|might) |(?:can|could|should) {_WE} )?consider",
    rf"(?:how|what) about|(?:would you |do you )?mind|{_IT_IS}worth|{_I_SUGGEST}|{_WE} should be",
)
_NAMES_CODE = _frame(
    rf"(?:(?:this|it) )?(?:should|must) be|shouldn't (?:this|it) be|(?:how|what) about|why not|(?=i|we){_I_SUGGEST}"
)
_SWAP = re.compile(rf"{CODE},? (?:instead of|rather than|not) {CODE}")
_STANDARD = re.compile(r"(?P<subject>[^,:]+?) (?:should|must|(?:needs?|ha(?:s|ve)) to)(?:n't)? \w.+")
_NO_SUBJECT = english.FINITE | english.SUBORDINATORS - {"of"} | {"no", "not", "there", "nothing", "only", "or"}
_NOT_AN_ORDER = any_of(
    r"(?:do|let|look(?! up| for)|take a look|tell|wait(?! for)|end up|try|get)\b",
    r"makes? sense|\w+ (?:of|is|are|than|not|already|still)\b",
)
_ADVERB = any_of(r"(?:always|only|(?!mostly|currently|previously)\w+ly) (?=\w)")
_PLEASE = any_of(r"\b(?:please|pls) (\w+)")
_DOUBT = any_of(
    r"\b(?:not sure|unsure|doubt|don't (?:think|know|see|understand)|or not|tempted|bad idea|never ?mind)\b",
    r"\bbut\b.{0,40}(?:\b(?:not|never|no|bad|worse|wrong|overkill)\b(?! (?:in|for|on|when|if)\b)|n't)",
)
_CONDITION = any_of(r"\b(?:if|when|whenever|unless|for|in|on|before|after|instead of|rather than)\b")
_NEGATION = any_of(r"\b(?:not|never|no|without)\b|n't")
_CLAUSE_BREAK = any_of(r"(?:,? (?:but|so)|, (?:and|then)|[;:,]| [-–—]+|—) (?=\S)")
_REASON = any_of(
    r"(?:,? \(?|\s[-–—] )(?:because(?! of)|since|as(?= (?:it|this|that|they|we|there)\b)|(?P<kept>otherwise"
    r"|so(?: that|(?= (?:it|we|they|you|the)\b))|(?:in order )?to (?:avoid|prevent|ensure|reduce)))\b,? ?"
)
_ASIDE = re.compile(r" ?\((?![^()]*\b(?:only|unless|except)\b)[^()]*(?:\)|$)")
_AFTERTHOUGHT = any_of(
    r"(?:;|\s[-–—]+\s|—)(?! ?(?:unless|except|only|not|but)\b).*",
    r", (?:which|so|it|it's|this|that|that's|i|we|you|they|there|see|like|as in|wdyt|thanks|e\.?g|i\.?e)\b.*",
    rf",? (?:as|like|see|per|in|at|from):? {LINK}$|: {LINK}$|(?<! to) see\W*$",
)
_PLACE = any_of(
    r",? \b(?:(?:in )?here(?: and (?:below|above|elsewhere))?|as well(?! as)|(?:too|instead|again|now|then)(?=$|,)"
    r"|(?:as|like|and) (?:above|below|elsewhere)$|(?:for|in) this(?: case)?$|(?:something )?like (?:this|so)$)\b"
)


def _order(phrase: str, *, is_verb: bool = False) -> str:
    """The phrase if it is in the imperative. `is_verb` says that grammar alone makes its first word a verb."""
    adverb = _ADVERB.match(phrase)
    action = phrase[adverb.end() if adverb else 0 :]
    verb, _, rest = action.partition(" ")
    verb = verb.rstrip(",") if is_verb else verb
    is_known = verb.lower() in english.VERBS or (is_verb and rest and english.could_be_verb(verb))
    if not is_known or _NOT_AN_ORDER.match(action) or (english.has_finite_verb(rest) and not rest.startswith("it ")):
        return ""
    return phrase[0].lower() + phrase[1:]


def _after_modal(phrase: str) -> str:
    return _order(phrase, is_verb=True)


def _from_gerund(phrase: str) -> str:
    """ "moving it and adding a test" as "move it and add a test"."""
    gerund, _, rest = phrase.partition(" ")
    if not re.search(r"\b(?:of|than|by|without|before|after|avoid|for) \w+ing\b", rest):
        rest = re.sub(r"\b(and|or) (\w+ing)\b(?= )", lambda m: f"{m[1]} {english.from_gerund(m[2]) or m[2]}", rest)
    return _order(f"{english.from_gerund(gerund)} {rest}")


def _use_code(phrase: str) -> str:
    return _order(f"use {phrase}") if re.match(rf"(?:an? )?{CODE}", phrase) else ""


_FRAMES: tuple[tuple[re.Pattern[str], Callable[[str], str], str], ...] = (
    (_FORBIDS, _after_modal, "do not "),
    (_SUGGESTS, _from_gerund, ""),
    (_ASKS, _after_modal, ""),
    (_NAMES_CODE, _use_code, ""),
)


def _request_of(clause: str, pleas: set[str]) -> str:
    """The clause without its frame, or nothing if it asks for nothing. `pleas` are the words that follow "please"."""
    for frame, convert, prefix in _FRAMES:
        if (match := frame.fullmatch(clause)) and (order := convert(match["rest"])):
            return prefix + order
    if _SWAP.fullmatch(_trimmed(clause)):
        return f"use {clause}"
    # "Prices should be stored in cents" is a rule as it stands.
    if standard := _STANDARD.fullmatch(clause):
        subject = standard["subject"].lower().split()
        if len(subject) <= MAX_SUBJECT_WORDS and _NO_SUBJECT.isdisjoint(subject):
            return clause
    return _order(clause, is_verb=clause.partition(" ")[0] in pleas)


def _first_request(text: str, pleas: set[str]) -> str:
    """The request in the first clause that makes one, with the condition that leads up to it."""
    if request := _request_of(text, pleas):
        return "" if _DOUBT.search(request) else request
    for gap in list(_CLAUSE_BREAK.finditer(text))[:MAX_CLAUSES]:
        before, after = text[: gap.start()], without_hedges(text[gap.end() :])
        # After "no printing," the rest may be a list that falls under the negation.
        if _DOUBT.search(f"{before} {after}") or (_NEGATION.search(before) and not english.has_finite_verb(before)):
            break
        if request := _request_of(after, pleas):
            is_conditional = _CONDITION.match(before) or re.search(r"\b(?:if|unless)\b", before)
            return f"{before}, {request}" if is_conditional else request
    return ""


def _trimmed(clause: str) -> str:
    """The clause without asides, afterthoughts and words that say where in the diff it is."""
    return _PLACE.sub("", _PLACE.sub("", _AFTERTHOUGHT.sub("", _ASIDE.sub("", clause)))).strip(" ,;:.!?")


def _sentence(clause: str, prose: Prose) -> str:
    text = _trimmed(clause)
    return prose.restore(f"{text[:1].upper()}{text[1:]}.") if text and is_whole(text) else ""


def _requests(prose: Prose) -> Iterator[Request]:
    for original in prose.sentences:
        clause, pleas = without_hedges(original.removeprefix("(")), set(_PLEASE.findall(original))
        why = _REASON.search(clause)
        request = _first_request(clause[: why.start()], pleas) if why else ""
        reason = _sentence(f"{why['kept'] or ''} {clause[why.end() :]}", prose) if why and request else ""
        if text := _sentence(request or _first_request(clause, pleas), prose):
            yield Request(text, reason)


@lru_cache(maxsize=4096)  # Ranking and drafting ask about the same comments.
def requests_in(text: str) -> tuple[Request, ...]:
    """One for each sentence that asks for something. A doubt or a complaint is no request."""
    return tuple(_requests(parse_prose(text)))
