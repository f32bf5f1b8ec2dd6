"""Finds the sentence of a finding that stands without its diff. It becomes the title; with none, there is no entry."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from feedback.text import english
from feedback.text.markdown import split_code_spans
from feedback.text.sentences import CODE, LINK, MARK, Prose, any_of, is_whole, parse_prose, terms, without_hedges

LONGEST_TITLE = 150
LONGEST_READ = 1200
LONG_COMMENT = 400
LEAST_PROSE = 0.55  # Of a title; the rest may be code.
MOST_CUTS = 5
ENOUGH_WEIGHT = 1.5
FEWEST_WORDS = 5
FEWEST_TERMS = 4
FEWEST_TERMS_ABOUT_THE_CHANGE = 6


_ROUGH_SENTENCE = re.compile(r"(?:[^.?!]++|[.?!](?!\s|$))++[.?!]?")
_ROUGH_BREAK = re.compile(r"[;:()—\n]| - |, (?=so|and|which|e\.?g|i\.?e|see|like|as)| (?=because|since|but |so that)")
_HOPELESS = re.compile(r"\b(?:this|these|those|above|below|could|would|might|seems?|i'd|my|now|was)\b")
_FILE_SUFFIX = re.compile(r"(?<= )\.[a-z][\w.]*\w")
_ASIDE = re.compile(r" ?\((?![^()]*\b(?:only|unless|except|not)\b)[^()]*\)")
_DASH = re.compile(r"\s[-–—]+\s|—")
_TURN = any_of(r"[;:] |\s[-–—]+\s|—|,? (?:because|since|but) |, so ")
_AFTERTHOUGHT = any_of(
    r";|:(?= |$)",
    r", (?=(?:but|so|and (?:it|we|you|i|that|this|the)|which|e\.?g|i\.?e|see|like|as|since|because)\b)",
    r" (?=(?:because|so that|since|but) )",
)
_TRAILING_HEDGE = any_of(r",? (?:ii[ru]c|afai[a-z]+|unfortunately|too|as well|here)$")
_THIS_DOES = any_of(r"^(?:this|that) (?:change |PR |code )?(?=(?:\w+(?:s|ed)|broke|will|would|can|must|should) )")
_THIS_THING = any_of(r"\bth(?:is|ese) (?!(?:is|are|one|to|in|and|with|for|from|as|on|into|the|a) )(?=\w)")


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


@dataclass(frozen=True, slots=True)
class Statement:
    title: str
    weight: float


def lasting_statement(text: str, *, is_weighty: bool = False) -> str:
    """The sentence that stands without the diff, or "". Less is asked of a finding that `is_weighty`."""
    text = text[:LONGEST_READ]
    if not (is_weighty or any(map(_is_promising, _ROUGH_SENTENCE.findall(text)))):
        return ""
    prose = parse_prose(_with_suffixes_as_code(text))
    statements = list(_statements(prose, is_weighty))
    best = max((statement.weight for statement in statements), default=-1)
    # In a long comment, such as a test report, some sentence will sound like a rule by chance.
    if best < (0 if is_weighty else ENOUGH_WEIGHT + 0.5 * (len(text) > LONG_COMMENT)):
        return _about_the_change(prose) if is_weighty else ""
    # People open with their point and then explain it, so an early sentence beats a slightly weightier one.
    good_enough = min(best, 0.5 if is_weighty else ENOUGH_WEIGHT)
    return next(each.title for each in statements if each.weight >= good_enough)


def _is_promising(sentence: str) -> bool:
    """A quick look, which spares most comments a closer one."""
    if sentence.endswith("?") or sentence.count(" ") < FEWEST_WORDS - 1:
        return False
    parts = _ROUGH_BREAK.split(sentence.lower())
    return any(not _HOPELESS.search(part) and _sounds_lasting(part) for part in parts)


def _with_suffixes_as_code(text: str) -> str:
    """Marks the suffix in "a .toml file" as code, since its dot would be read as the end of a sentence."""
    pieces = split_code_spans(text)
    return "".join(piece if is_code else _FILE_SUFFIX.sub(r"`\g<0>`", piece) for piece, is_code in pieces)


def _statements(prose: Prose, is_weighty: bool) -> Iterator[Statement]:
    for whole, following in zip(prose.sentences, (*prose.sentences[1:], ""), strict=False):
        if "?" in whole or not (is_weighty or _sounds_lasting(whole)):
            continue
        sentence = _ASIDE.sub("", whole.removeprefix("("))
        starts = [0, *(turn.end() for turn in _TURN.finditer(sentence))]
        for start in starts[:MOST_CUTS]:
            if clause := _standing_part(sentence[start:], prose):
                weight = _weight(clause, sentence, following, is_order=is_order(clause))
                # What follows a turn often leans on what came before it.
                yield Statement(_title(clause, prose), weight - 0.5 * bool(start))


def _about_the_change(prose: Prose) -> str:
    """A title from a sentence such as "This breaks…", which stands only if it says enough about what is at stake."""
    for sentence in prose.sentences:
        if "?" in sentence or not _sounds_lasting(sentence):
            continue
        plain = _without_preamble(_ASIDE.sub("", sentence))
        clause = _standing_part(_THIS_THING.sub("the ", _THIS_DOES.sub("the code ", plain)), prose)
        if _substance(clause) >= FEWEST_TERMS_ABOUT_THE_CHANGE:
            return _title(re.sub("^the code ", "the change ", clause), prose)
    return ""


def _standing_part(sentence: str, prose: Prose) -> str:
    """The longest beginning of the sentence that fits a title and makes sense alone."""
    text = _without_preamble(_DASH.split(sentence)[0])
    ends = [gap.start() for gap in _AFTERTHOUGHT.finditer(text)][:MOST_CUTS]
    for end in (len(text), *reversed(ends)):
        clause = _TRAILING_HEDGE.sub("", text[:end].rstrip(" ,.!"))
        if _stands(clause) and len(prose.restore(clause)) <= min(LONGEST_TITLE, len(clause) / LEAST_PROSE):
            return clause
    return ""


def _title(clause: str, prose: Prose) -> str:
    title = prose.restore(clause)
    keeps_its_spelling = re.match(r"\w*[A-Z\d]|\w+-", title)  # Such as "macOS", "x86" and a package's name.
    return title if keeps_its_spelling else title[:1].upper() + title[1:]


def _without_preamble(sentence: str) -> str:
    """Strips hedges and lead-ins. Gives "" if the sentence only carries on from the one before."""
    text = without_hedges(sentence)
    while preamble := _PREAMBLE.match(text):
        text = without_hedges(text[preamble.end() :].lstrip(" ,:"))
    return "" if _GOES_ON_FROM_BEFORE.match(text) else text


def is_order(clause: str) -> bool:
    first, _, rest = clause.lower().partition(" ")
    if first in ("don't", "never", "always"):
        return True
    return first in english.VERBS and not english.has_finite_verb(rest)


def _stands(clause: str) -> bool:
    """Whether a clause, with its code set aside, makes sense to someone without the diff or the thread."""
    if len(clause.split()) < FEWEST_WORDS or _POINTS_AT_THE_DIFF.search(clause) or _OF_THE_MOMENT.search(clause):
        return False
    if not (is_order(clause) or _STATES.search(clause)) or not is_whole(clause) or _UNFINISHED.search(clause):
        return False
    pronoun = None if _EMPTY_SUBJECT.match(clause) else _LOOSE_PRONOUN.search(clause)
    if pronoun and _substance(clause[: pronoun.start()]) < 2:
        return False
    return _substance(clause) + _is_general(clause) >= FEWEST_TERMS


def _substance(clause: str) -> int:
    """The number of words and pieces of code that carry meaning."""
    return len(terms(clause)) + clause.count(MARK)


def _sounds_lasting(text: str) -> bool:
    return bool(_ANY.search(text.lower()))


def _is_general(clause: str) -> bool:
    return bool(_GENERAL.search(clause))


def _weight(clause: str, sentence: str, following: str, *, is_order: bool) -> float:
    """Weighs how much a clause sounds like something that stays true. The text around it may give the reason."""
    around = f"{sentence} {following}"
    signs = (
        (2.0, _is_general(clause) or (_is_general(sentence) and len(clause) > len(sentence) / 2)),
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
