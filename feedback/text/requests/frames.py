"""The ways in which a reviewer asks for something, each with its imperative.

A frame takes one clause, without lead-in or final punctuation, and gives an order or nothing.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from feedback.text import english
from feedback.text.sentences import CODE

FIRM, LIKELY, GUESSED = 1.0, 0.8, 0.5


@dataclass(frozen=True, slots=True)
class Order:
    text: str
    certainty: float  # That the reviewer meant this.


def _lead(*choices: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{'|'.join(choices)}),? (?P<rest>.+)", re.IGNORECASE)


WE = r"(?:we|you|u|one)"
_GOOD = (
    r"(?:(?:a (?:bit|lot|little)|always|often|much|more|slightly|even|very|also) )*"
    r"(?:better|best|good|great|nice|nicer|cleaner"
    r"|clearer|simpler|safer|easier|preferable|preferred|helpful|useful|important|wise|ideal|readable|idiomatic"
    r"|faster|consistent|efficient|appropriate|recommended|enough|sufficient|a good idea|(?:good|best|better) practice)"
)
_IT_IS = (
    r"(?:(?:it|that|this)(?:'s|'d be| is| seems| (?:would|might|may|will|could) be) |(?:would|might|may) be |seems )?"
)
_IS_IT = r"(?:(?:would|wouldn't|might|will) it be|is it|isn't it) "
_I_SUGGEST = r"(?:(?:i|we)(?:'d|'ll| would)? )?(?:suggest|recommend|prefer|propose|advise)"
_ASKS = _lead(
    rf"(?:can|could|would|will|should|shall|can't|couldn't|shouldn't|should not) {WE}(?! really| not)(?: be able to)?",
    rf"(?:how about|what if) {WE}|why (?:not|don't {WE}|{WE} (?:not|don't))",
    rf"(?:{WE} )?(?:(?:will|would|may|might|should) )?(?:needs? to|ha(?:ve|s) to|ought to|want to|prefer to|try to)",
    rf"(?:{WE} )?(?:should|must|can|could)(?: be able to| try to| prefer to)?",
    rf"{WE}(?:'ll|'d) (?:need to|want to|have to|like to|prefer to|better|rather)",
    rf"let'?s(?: try to)?|let us|(?:{WE} )?(?:should |must )?always try to",
    r"i(?:'d| would)? (?:prefer|like|suggest|recommend|propose|advise)(?: (?:it )?if| that)? (?:to|we|you)(?: could)?",
    r"i(?:'d| would)(?: rather(?: we| you)?| be tempted to| tend to)?|(?:suggest|prefer|recommend) to",
    rf"(?:{_IT_IS}|{_IS_IT}){_GOOD}(?: to| if {WE}(?: could| can)?)",
    rf"{_IS_IT}possible to|(?:(?:would|does|wouldn't) it|(?:it )?(?:would|might|may)|it) makes? (?:more )?sense to",
    r"(?:make sure|be sure|remember|(?:don't|do not) forget|feel free|you forgot|forgot) to",
    r"(?:is there )?(?:any|a) (?:\w+ )?reason (?:not to|to not|(?:why )?we (?:can't|don't))|any chance (?:we|you) "
    r"(?:can|could)",
    r"(?:the|our) (?:\w+ ){0,2}(?:convention|rule|practice|style|policy|preference) is to|better"
    r"(?= \w+ (?:the|an?|this|it)\b)",
    rf"(?:the|an?) (?:{_GOOD}|usual|right|correct|proper) (?:way|approach|option|solution)(?: \w+){{0,3}} "
    r"(?:is|would be) to",
)
_FORBIDS = _lead(
    rf"(?:{WE} )?(?:don't|do not|doesn't|does not|shouldn't|should not)(?: (?:need|want|have|like) to)",
    rf"(?:{WE} )?(?:don't|do not|shouldn't|should not|must not|mustn't|(?:should |must )?never|(?:try|prefer) not to)",
    rf"{WE} (?:can't|cannot|can not|no longer)",
    r"(?:there's |there is )?no (?:need|reason) to|(?:it's |it is )?(?:not necessary|unnecessary) to",
    r"(?:make|be) sure (?:not to|to not)|let'?s not|i(?:'d| would) (?:rather not|prefer not to|prefer to not|not)"
    rf"|i wouldn't|{_IT_IS}{_GOOD} (?:not to|to not)",
)
_DOUBTS = _lead(rf"(?:why )?do {WE} (?:need|have) to")
_SUGGESTS_DOING = _lead(
    rf"(?:{WE} (?:should|could|can|might|may)(?: want to)? |(?:can|could|should) {WE} |i(?:'d| would) )?consider",
    r"(?:how|what) about|(?:would you |do you )?mind|have you considered|(?:what do you think|wdyt) (?:about|of)|try",
    rf"(?:{_IT_IS}|{_IS_IT})worth",
    _I_SUGGEST,
    rf"{WE} should be",
)
_FORBIDS_DOING = _lead(
    rf"(?:we're |we are |{_I_SUGGEST} )?not|{_I_SUGGEST} against|{WE} (?:shouldn't|should not) be|no (?:point|need) "
    r"(?:in|for)"
)
_SUGGESTS_THING = _lead(
    r"(?:how|what) about|why not|(?:i|we)(?:'d| would)? (?:suggest|recommend|prefer)|try|consider|we (?:already )?have"
)
# Any other "we…" may be a complaint about what the code does now.
_HABIT = _lead(r"we(?= (?:always|use|prefer|avoid|follow|prefix|name|spell|keep|stick|require)\b)")
_ADVERB = re.compile(r"(?:always|only|(?!mostly|currently|previously)\w+ly) (?=\w)", re.IGNORECASE)
_NOT_ORDERS = re.compile(
    r"(?:do (?:we|you|i|they|these|those|the same|so|not)|let (?:me|us)|look(?! up| for)|take a look|tell me|wait"
    r"(?! for)"
    r"|end up|makes? sense|(?:get|try) (?:it|this|that)$|\w+ (?:of|is|are|than|not|already|still)|try (?:and )?"
    r"(?:set|use|add))\b",
    re.IGNORECASE,
)


def as_order(phrase: str) -> str:
    """The phrase if it starts with a verb in the imperative."""
    adverb = _ADVERB.match(phrase)
    verb, _, rest = phrase[adverb.end() if adverb else 0 :].partition(" ")
    if verb.lower().rstrip(",").split("/")[0] not in english.VERBS or _NOT_ORDERS.match(f"{verb} {rest}".strip()):
        return ""
    if rest.lower().startswith("it ") or not english.has_finite_verb(rest):
        return phrase[0].lower() + phrase[1:] if not verb.isupper() else f"{verb.lower()} {rest}"
    return ""


def from_doing(phrase: str) -> str:
    """ "moving it and adding a test" as "move it and add a test"."""
    if phrase.startswith("always ") and (order := from_doing(phrase.removeprefix("always "))):
        return f"always {order}"
    gerund, _, rest = phrase.partition(" ")
    if not (verb := english.from_gerund(gerund)) or english.has_finite_verb(rest):
        return ""
    if not re.search(r"\b(?:of|than|by|without|before|after|avoid|for) \w+ing\b", rest):
        rest = re.sub(r"\b(and|or) (\w+ing)\b(?= )", lambda m: f"{m[1]} {english.from_gerund(m[2]) or m[2]}", rest)
    return f"{verb} {rest}".strip()


def _after_modal(phrase: str) -> str:
    if match := re.match(r"have (?!to\b|been\b|.*\w+ed\b)(.+)", phrase, re.IGNORECASE):
        return f"include {match[1]}"
    if match := re.match(r"go with (.+)", phrase, re.IGNORECASE):
        return f"use {match[1]}"
    verb, _, rest = phrase.partition(" ")
    is_new_verb = verb not in english.VERBS and english.could_be_verb(verb) and not english.has_finite_verb(rest)
    is_new_verb = is_new_verb and not rest.startswith("to ") and not verb.endswith("ought")
    return phrase if (rest and is_new_verb) or phrase.startswith("be consistent") else as_order(phrase)


def _use_code(phrase: str) -> str:
    if english.has_finite_verb(phrase) or not re.match(rf"(?:an? |the )?{CODE}", phrase):
        return ""
    return f"use {phrase}"


_LEADS: tuple[tuple[re.Pattern[str], Callable[[str], str], str, float], ...] = (
    (_FORBIDS, _after_modal, "do not ", FIRM),
    (_FORBIDS_DOING, from_doing, "do not ", LIKELY),
    (_SUGGESTS_DOING, from_doing, "", FIRM),
    (_ASKS, _after_modal, "", FIRM),
    (_SUGGESTS_THING, _use_code, "", LIKELY),
    (_DOUBTS, as_order, "do not ", GUESSED),
    (_HABIT, as_order, "", 0.65),
)
_PRAISED = re.compile(
    rf"(?P<thing>.+?) (?:is|are|seems?|(?:still )?tends? to be|(?:would|might|may|will) (?:be|read|look|work)) {_GOOD}"
    r"(?: (?:choice|fit|option))?(?: for [\w ]{1,30}?(?= than))?"
    r"(?: (?:than|over|to) (?P<other>(?<=than |over ).+|" + CODE + "))?(?: here)?",
    re.IGNORECASE,
)


def _praised(clause: str) -> Order | None:
    if not (match := _PRAISED.fullmatch(clause)):
        return None
    thing = match["thing"]
    order = from_doing(thing) or _use_code(thing)
    if not order and re.match(r"an? ", thing, re.IGNORECASE):
        order = f"{'add' if re.search('good|nice|great|helpful|useful', clause) else 'use'} a{thing[1:]}"
    if (
        not order
        and match["other"]
        and len(thing.split()) <= 3
        and english.FUNCTION_WORDS.isdisjoint(thing.lower().split())
    ):
        order = f"use {thing if thing[1:2].isupper() else thing[0].lower() + thing[1:]}"
    if not order:
        return None
    return Order(f"{order} instead of {match['other']}" if match["other"] else order, LIKELY)


def direct_order(clause: str) -> Order | None:
    """An order from a clause that speaks to the author: "could you…", "let's not…", "worth adding…"."""
    for lead, convert, prefix, certainty in _LEADS:
        if (match := lead.fullmatch(clause)) and (order := convert(match["rest"])):
            if prefix and re.match(r"(?:avoid|remove|drop|delete|omit|skip|stop)\b", order) and certainty < FIRM:
                return None
            return Order(prefix + order, certainty)
    if not clause.partition(" ")[0].endswith(",") and (order := as_order(clause)):
        return Order(order, FIRM)
    return _praised(clause)
