"""Weighs how much a sentence sounds like something that stays true, rather than a move in one review."""

import re

from feedback.text.sentences import CODE

ENOUGH = 1.5


def any_of(*choices: str) -> re.Pattern[str]:
    return re.compile("|".join(choices), re.IGNORECASE)


_GENERAL = any_of(
    r"(?<!can )(?<!could )(?<!not )\b(?:always(?! ha(?:ve|s) a)|never|in general|generally|usually|commonly"
    r"|normally|typically|as a rule|convention\w*|policy|by design"
    r"|guidelines?|idiom\w*|(?:good|bad|best|common) practice|whenever|must|lesson|the hard way|discouraged)\b",
    r"\bwe (?:prefer|avoid|use|try|tend|follow|keep|require|support)\b",
    r"\bwe (?:don't|do not) (?:use|want|allow|accept|support)\b",
)
_NORM = any_of(
    r"\b(?:should(?:n't)?|(?<!we )needs?|ha(?:ve|s) to|prefer\w*|avoid|instead of|rather than|cannot|can't"
    r"|(?<!the )(?<!we )only(?<!^only)|requires?"
    r"|required|supposed to|meant to|ensure|make sure|belongs?|guarantee\w*|not allowed)\b|^do(?:n't| not)\b|, not\b"
)
_REASON = any_of(
    r"\b(?:because|otherwise|since|so that|or else|to (?:avoid|prevent|ensure)|means|leads? to|causes?|results? in)\b",
    r"[,;] (?:so|or an?) |^without\b",
)
_STAKES = any_of(
    r"\b(?:undefined behaviou?r|(?:un)?safe(?:ly)?|race|deadlock\w*|leak\w*|overflow\w*|crash\w*|injection|xss|forgery"
    r"|vulnerab\w+|security|attack\w*|deprecated|(?:in)?compatib\w+|portab\w+|break(?:s|ing)|broke|regress\w+|outage|los(?:es?|s)|corrupt\w*"
    r"|slow\w*|expensive|overhead|harmful|architecture|design|api|invariant|silently)\b"
)
# A sentence about "invoices" or `some_function` speaks of all of them; one about "the invoice" of the one in the diff.
_KIND_AS_SUBJECT = any_of(
    r"^(?!(?:the|we|you|it|there|if|when|since|as|in|for|with|to|on|by|let's|some|no|our)\b)"
    r"(?:(?!the |that |we |you )[^\s,]+ ){1,5}?"
    r"(?:is|are|isn't|aren't|has|have|does|doesn't|do not|don't|should|shouldn't|must|can't|cannot|can|may|needs?"
    r"|requires?|never|always|only|returns|takes|uses?|\w{3,}[^su]s (?=an? |the |all |no |every ))\b"
)
_PROPOSAL = any_of(
    r"\b(?:could|would|might|let's|(?:we|you)(?:'d|'ll| can| may)|(?:it|that)'d|there should"
    r"|should (?:work|be (?:enough|possible|fine))|consider|worth|going to|want to|plan to|enough)\b"
)
_ADDRESSED = any_of(r"\b(?:you|you're|we're)\b|^(?:if|since|as) we\b")
_HEDGE = any_of(r"\b(?:maybe|perhaps|probably|possibly|i (?:guess|suspect|wonder|assume|suppose)|not sure)\b")
_DEFINITE = any_of(rf"\bthe (?!{CODE})")
# Anchored once at the start of a word, and with no folding of case, it is several times faster than its parts.
_ANY = re.compile(rf"\b(?=[a-z,])(?:{_GENERAL.pattern}|{_NORM.pattern}|{_STAKES.pattern}|because)")


def has_any(text: str) -> bool:
    return bool(_ANY.search(text.lower()))


def is_general(clause: str) -> bool:
    return bool(_GENERAL.search(clause))


def weight(clause: str, sentence: str, following: str, *, is_order: bool) -> float:
    """The clause is what would become the title; the rest of its sentence and the next may give the reason."""
    around = f"{sentence} {following}"
    signs = (
        (2.0, is_general(clause) or (is_general(sentence) and len(clause) > len(sentence) / 2)),
        (1.0, _NORM.search(clause)),
        (0.5, is_order),
        (1.0, not is_order and _KIND_AS_SUBJECT.match(clause)),
        (0.5, _REASON.search(sentence) or _REASON.search(following)),
        (0.5, _STAKES.search(clause)),
        (0.5, _STAKES.search(around)),
        (-2.0, _PROPOSAL.search(clause)),
        (-0.5, _ADDRESSED.search(clause)),
        (-0.5, _HEDGE.search(sentence)),
        (-0.5, clause.lower().startswith("the ")),
    )
    return sum(points for points, is_there in signs if is_there) - 0.25 * len(_DEFINITE.findall(clause))
