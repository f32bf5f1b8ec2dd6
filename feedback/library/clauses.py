"""Judges whether a clause makes sense to someone who has neither the diff nor the thread. Its code is set aside."""

from feedback.library.signs import any_of, is_general
from feedback.text import english
from feedback.text.sentences import CODE, LINK, MARK, is_whole, terms, without_hedges

FEWEST_WORDS = 5
FEWEST_TERMS = 4

_PREAMBLE = any_of(
    r"(?:as (?:far|much) as i (?:can )?\w+|afai[a-z]+|ii[ru]c|if i (?:recall|remember)(?: correctly)?|to me|for me)\b",
    r"(?:keep in mind|bear in mind|remember|be aware|beware|it turns out|it (?:seems|appears)|i (?:just )?noticed?"
    r"|(?:the|my|one|another) (?:\w+ )?(?:problem|issue|point|concern|reason|thing|idea|understanding|opinion) "
    r"(?:here )?is)(?: that\b|[,:]| -)",
    r"(?:no|nope|right|true|sure|indeed|agreed|yep|plus|still|first|second(?:ly)?|finally|overall|that said|in fact"
    r"|in short|in other words|for (?:example|instance|reference)|on the other hand|otoh|e\.g\.|i\.e\.)(?=,)",
    r"(?:unfortunately|apparently|obviously|basically|technically|honestly|moreover|furthermore|therefore|thus|really"
    r"|ultimately|essentially|definitely|in principle|tho|i mean)\b",
)
_GOES_ON_FROM_BEFORE = any_of(
    r"(?:otherwise|in which|which|or|even|whereas|while|although|though|not|nor|then|else|because|except|after all"
    r"|on \w+ thought|at least|either|neither|all of|any of|what|why|how|only (?:for|the|if|when)|especially|mainly"
    r"|mostly|similar|until|despite|as part|first|second|third|you never know)\b",
    r"(?:is|are|does|do(?= (?!not))|can|could|would|will|should|might|may|must|needs?|has|have|don't need)(?:n't)?\b",
    r"(?:always|never) (?:\w+ful|\w+er than)\b",
)
_POINTS_AT_THE_DIFF = any_of(
    r"\b(?:this|these|those|here|above|below|former|latter|ditto|such(?! as)|likewise|again|too(?! \w)|as well)\b",
    r"\bsame\b(?! \w+ (?:whether|as|for (?:all|every))| (?:transaction|thread|time|commit))",
    r"\bthat(?:'s| is| was| would| one| way| case|$|,)|^that\b",
    r"\b(?:for|of|to|in|with|about|do|like|on|than|use|need) that\b",
    r"(?<!^)\bthere\b(?!'s| is| are)|\blines? \d|\bthe (?:following|previous|next|last|first|second|other|old|new|two"
    r"|whole|rest|original|current|existing|change|changes|pr|patch|diff|commit|line|comment|suggestion)\b",
    rf"{LINK}|\b(?:commit|pr) {CODE}",
)
_OF_THE_MOMENT = any_of(
    r"\b(?:i|i'm|i'd|i've|i'll|me|my|your|he|she|his|her|now|yet|already|currently|today|anymore|later|was|were|did"
    r"|didn't|wasn't|had|been|seems?|looks?|sounds?|feels?|(?<!make )sure|wonder|thanks?|sorry|follow-?up|still"
    r"|something|somehow|stuff|things?|some kind of|whatever|fine|ok|okay"
    r"|nice|indeed|no longer|we've|mean|needed|as discussed"
    r"|handy|welcome|alternative|op|we're|we are)\b"
)
_UNFINISHED = any_of(
    r"\b(?:but|so|is|are|was|do|does|says?|should|would|could|can|since|because|in|on|write|follows)$",
    r"\botherwise$|(?<![,;])(?<!if)(?<!when)(?<!that)(?<!and)(?<!because) there is no\b|^\w+ing [^,]*\bit$",
    r"^(?:if|when|since|as|unless|once|given)\b(?!.*(?:,| then ))",
    r"[|{}]|\.\.\.|…|^[^\w\"']| ,|, that\b|\b(?:and|or) also\b",
)
_LOOSE_PRONOUN = any_of(r"\b(?:it|it's|its|they|they're|them|their|both|one|ones|either)\b")
_EMPTY_SUBJECT = any_of(
    r"it(?:'s| is) (?:\w+ )?(?:better|best|safer|safe|unsafe|important|common|good practice|preferable) to\b"
)
_STATES = any_of(
    r"\b(?:is|are|isn't|aren't|has|have|does|doesn't|don't|will|won't|would|should|shouldn't|must|can|can't|cannot"
    r"|may|might|could|needs?|requires?|means|makes|returns|uses?|takes|leads|causes|breaks|gets?|allows|prefer|stays?"
    r"|belongs?|broke|caused|loses|leaks|never|always|only \w+s|\w+s (?:the|a|an|no|every|all))\b",
    r"^the code \w+(?:s|ed)\b",
)


def without_preamble(sentence: str) -> str:
    """Without hedges and lead-ins; empty if the sentence only carries on from the one before."""
    text = without_hedges(sentence)
    while preamble := _PREAMBLE.match(text):
        text = without_hedges(text[preamble.end() :].lstrip(" ,:"))
    return "" if _GOES_ON_FROM_BEFORE.match(text) else text


def is_order(clause: str) -> bool:
    first, _, rest = clause.lower().partition(" ")
    if first in ("don't", "never", "always"):
        return True
    return first in english.VERBS and not english.has_finite_verb(rest)


def stands(clause: str) -> bool:
    if len(clause.split()) < FEWEST_WORDS or _POINTS_AT_THE_DIFF.search(clause) or _OF_THE_MOMENT.search(clause):
        return False
    if not (is_order(clause) or _STATES.search(clause)) or not is_whole(clause) or _UNFINISHED.search(clause):
        return False
    pronoun = None if _EMPTY_SUBJECT.match(clause) else _LOOSE_PRONOUN.search(clause)
    if pronoun and substance(clause[: pronoun.start()]) < 2:
        return False
    return substance(clause) + is_general(clause) >= FEWEST_TERMS


def substance(clause: str) -> int:
    """The number of words and pieces of code that carry meaning."""
    return len(terms(clause)) + clause.count(MARK)
