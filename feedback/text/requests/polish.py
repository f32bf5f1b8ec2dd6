"""Makes an order stand without the diff that it was written beside."""

import re

from feedback.text import english
from feedback.text.sentences import CODE, LINK, any_of, is_whole, terms

CONDITION = any_of(r"(?:if|when|whenever|unless|for|in|on|before|after|instead of|rather than|to) [^,]{3,70}$")
_AFTERTHOUGHT = any_of(
    r"(?:(?:;|\s[-–—]+\s|—)(?! ?(?:unless|except|only|not|but not|but only)\b)"
    r"|, (?:but(?! not| only)|which|and (?:it|we|you|i|that|this)|or (?:we|you|is|are|do|does)|so|it|it's|this|that"
    r"|that's"
    r"|i|we|you|they|there|see|same as|(?:no|right|correct|ok|yes)(?= *$)|like|as (?:in|above)|wdyt|thanks|e\.?g|i\.?e"
    r"|for example|something like|etc|don't you|be it|both$)\b"
    r"| (?:but|and) (?:i|it's|we|that's)\b| but (?:it|that|this)\b).*"
)
_ASIDE = re.compile(r" ?\((?![^()]*\b(?:only|unless|except)\b)[^()]*(?:\)|$)")
_PLACE = any_of(
    r",? \b(?:(?:(?:in|from|over|up|down|right) )?here(?: and "
    r"(?:below|above|elsewhere|throughout|in other places|there))?"
    r"|(?:as|like|and|see) (?:above|below|elsewhere)(?=$|,)|as well(?! as)|(?:too|instead|at least)(?=$|,)"
    r"|like (?:this|these)(?= (?:use|in|to|into|with)\b)|(?:for|in|with|about) (?:all (?:of )?)?(?:this|that|these)"
    r"(?: one| case)?(?=$|,)|(?:something )?like (?:this|that|so|the following)(?=$|,|:)|as follows"
    r"|(?:in|on|for) (?:this|that) (?:case|place|line|file|function|pr)(?=$|,)|or (?:so|something|similar)(?=$|,)"
    r"|while (?:we're|you're|you are|we are) at it|if (?:possible|it makes sense(?: to do so)?|you "
    r"(?:can|like|want|prefer))(?=$|,)|any ?more"
    r"|a (?:little )?bit(?! of)|in (?:the )?future$|(?:again|also|then|now|etc|otherwise|somewhere|regardless"
    r"|(?<!to )see)$|(?:further )?(?:above|below)$|at all$|either$|and (?:later|elsewhere)$"
    r"|at some point|any way$)\b"
)
_POINTER = any_of(
    r"\b(?:(?:all|both|any|some) (?:of )?)?(?P<word>this|these|those|that"
    r"(?= one\b|$|,| (?:to|in|into|with|as|from|instead)\b))\b"
    r"(?P<one> ones?\b)?(?: (?P<next>[^\s,]+))?"
)
_ADJECTIVE = any_of(r"\w+(?:able|ible|ive|ous|ful|less|ic|al|ent|icit)$")
_COMPLEMENT = any_of(
    r"\w+(?:ed|ly)$|(?:private|public|const|async|clear|clearer|simpler|earlier|later|down|back|away|off|first|last"
    r"|once|together|inline)$"
)
_NAMING_VERBS = frozenset({"make", "call", "name", "mark", "declare"})
_SINGLING_OUT = frozenset(
    {"remove", "delete", "drop", "revert", "keep", "leave", "use", "change", "add", "include", "avoid", "skip"}
)
_ROUNDABOUT = any_of(rf"^(do not |)(?:(?:start|stick to|switch to) using |do (?={CODE}))")
_THAT_THING = any_of(
    r"^((?:do not )?(?!(?:check|ensure|test|verify|assert|assume|document|mention|note|explain|state|confirm|specify"
    r"|show"
    r"|require|guarantee|indicate|clarify|validate|warn|comment|enforce|signal)\b)[\w-]+ )that\b"
)
_NO_OBJECT = any_of(
    r"^((?:move|add|put|extract|rename|replace|wrap|convert|change|split|merge|exclude|refactor|set) )(?:also )?"
    r"(?=(?:to|into|with|in|on|from) )"
)
_LOOSE_IT = any_of(r"^((?:do not |always |\w+ly )?[\w-]+ )(?:it|them)\b(?! (?:clear|explicit|obvious|possible|easy))")
_NO_ARTICLE = any_of(
    r"^(add|include|use) ((?!(?:an?|the|no|one|some|any|this|that|to|in|another|each|our)\b)(?:\w+ )?"
    r"(?:check|comment|docstring|test|link|example|constant|helper|note|guard|newline|enum))"
    r"(?=$| (?:with|for|to|on|in|at|that|as|\w+ing)\b)"
)
_OF_THE_MOMENT = any_of(
    r"\b(?:we|above|below|same|latter|former|there|other|the (?:two|three"
    r"|second|last|old|new|whole|rest)|something|things?|stuff)\b"
)
_WANTS_ANSWER = any_of(r"(?:explain|clarify|confirm|describe|share|show|check|verify) (?:why|what|how|if|whether|me)\b")
ANYTHING = "the code"


def trimmed(clause: str) -> str:
    """The clause without asides, afterthoughts and words that say where in the diff it is."""
    clause = _AFTERTHOUGHT.sub("", _ASIDE.sub("", clause))
    clause = re.sub(rf",? (?:(?:as|like|see|per|in|at|from|e\.g\.) ){{1,3}}{LINK}$|: {LINK}$", "", clause)
    for comma in re.finditer(r", (?!or |and )", clause):
        if english.has_finite_verb(re.sub(r"(?<=\w) don't\b", " doesn't", clause[comma.end() :])):
            clause = clause[: comma.start()]
            break
    return _PLACE.sub("", _PLACE.sub("", clause)).strip(" ,;:.!?")


def _is_noun(pointer: re.Match[str]) -> bool:
    """Whether the word after "this" or "these" is the thing pointed at, and not the rest of the sentence."""
    word = (pointer["next"] or "").lower()
    if not word or pointer["one"] or (word in english.FUNCTION_WORDS and word not in ("code", "change")):
        return False
    if pointer["word"].lower() == "this" and re.search(r"[^su]s$", word) and word != "alias":
        return False
    following = pointer.string[pointer.end() :].split()[:1]
    verb = pointer.string[: pointer.start()].lower().split()[-1:]
    if _NAMING_VERBS.intersection(verb) and re.match(CODE, word) and english.FUNCTION_WORDS.issuperset(following):
        return False
    if following and following[0] not in english.FUNCTION_WORDS:
        return not word.endswith("ly")
    if _ADJECTIVE.match(word) and (_NAMING_VERBS | {"keep", "leave"}).intersection(verb):
        return False
    return not _COMPLEMENT.match(word) and not (_NAMING_VERBS.intersection(verb) and not following)


def _in_general(pointer: re.Match[str]) -> str:
    """A rule is about all such things: "this path" becomes "paths", unless that would ask for too much."""
    noun, before, after = pointer["next"], pointer.string[: pointer.start()], pointer.string[pointer.end() :]
    is_object = len(before.removeprefix("do not ").split()) == 1 and before.split()[-1] not in _SINGLING_OUT
    ends_phrase = not after or after.split()[0] in english.PREPOSITIONS | english.DETERMINERS
    if is_object and ends_phrase and noun.isascii() and noun.islower() and not re.search(r"\bits?\b", after):
        return english.plural(noun)
    return f"the {noun}"


def without_pointers(text: str, antecedent: str = "") -> tuple[str, float]:
    """The text with no word that points at the diff, and the share of its meaning that this leaves."""
    kept = 1.0
    while pointer := _POINTER.search(text):
        if _is_noun(pointer):
            replacement = _in_general(pointer)
            kept *= 0.8 if replacement.startswith("the ") else 0.9
        elif pointer["word"].lower() in ("these", "those") and pointer["next"] in english.FINITE:
            replacement = f"they {pointer['next']}"
            kept *= 0.7
        else:
            replacement = f"{antecedent or ANYTHING} {pointer['next'] or ''}".strip()
            kept *= 0.7 if antecedent else 0.45
        text = text[: pointer.start()] + replacement + text[pointer.end() :]
    return re.sub(r"(?i),? ?\bhere\b", "", text).strip(), kept


def subject_of(text: str) -> str:
    """What a sentence such as "This loop is slow" is about, for a later "it" to stand for."""
    match = re.match(rf"(?i)(?:(?:this|the|these) ([a-z]+)|({CODE})) (?:is|are|seems|looks|has)\b", text)
    if not match or (match[1] or "").lower() in english.FUNCTION_WORDS | {"one", "problem", "issue", "reason", "idea"}:
        return ""
    return match[2] or f"the {match[1]}"


def standing_alone(order: str, antecedent: str) -> tuple[str, float]:
    """The order as a rule, and the share of its meaning that survives without the diff."""
    condition, comma, request = order.partition(", ")
    if not (comma and CONDITION.match(condition)):
        condition, request = "", order
    request = _ROUNDABOUT.sub(r"\1use ", trimmed(request))
    request = _NO_OBJECT.sub(r"\1this one ", _THAT_THING.sub(r"\1this", request))
    if not condition:
        request = _LOOSE_IT.sub(r"\1this one", request if " " in request else f"{request} it")
    request = _NO_ARTICLE.sub(lambda m: f"{m[1]} {'an' if m[2][0] in 'aeio' else 'a'} {m[2]}", request)
    if request.startswith("do not "):
        request = re.sub(r", (?=(?:use|prefer|call|import) [^,]+$)(?!\w+ (?:or|and) )", "; ", request)
    text, kept = without_pointers(f"{trimmed(condition)}, {request}" if condition else request, antecedent)
    kept *= 0.75 ** len(_OF_THE_MOMENT.findall(text))
    if re.search(r"^(?:\S+ ){1,2}(?:it|them)\b|\b(?:to|of|in|with|for|from) (?:it|them)\b|\bthat \w+ly$", text):
        kept *= 0.7
    if re.search(rf"{CODE} {CODE}|\bdo the code\b", text):
        kept *= 0.5
    if "either" in text.split() or re.match(r"make \S+$|make (?:you|we|\w+ly)\b|let |do not avoid ", text):
        kept *= 0.5
    if re.search(r"(?i)\b(?:my|me|i|us|you|your|line \d+)\b|…", text):
        kept *= 0.55
    if _WANTS_ANSWER.match(text) or re.match(r"do (?!not)|get |try |ask |tell ", text):
        kept *= 0.5
    return text, kept if is_whole(text) and (terms(text) or re.search(CODE, text)) else 0.0
