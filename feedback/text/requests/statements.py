"""Orders from clauses that speak of the code: "X should be Y", "missing X", "X is deprecated"."""

import re

from feedback.text import english
from feedback.text.requests.frames import FIRM, GUESSED, LIKELY, Order, as_order, from_doing
from feedback.text.sentences import CODE

_MODAL = re.compile(
    r"(?:(?P<subject>.+?) )??(?P<modal>should|must|(?:will |would )?needs? to|ha(?:s|ve) to|ought to|can|could)"
    r"(?P<no>n't| not| never)? (?P<always>always )?(?P<rest>.+)",
    re.IGNORECASE,
)
_INVERTED = re.compile(r"(?P<modal>should|can|could)(?:n't|'t)? (?!i |we |you |be )(?P<rest>.+)", re.IGNORECASE)
_NEEDLESS = r"(?:unnecessary|unneeded|redundant|unused|superfluous|useless|obsolete|duplicated?|stale|outdated)"
_IS = r"(?:is|are|seems?|looks?)(?: to be)?"
_NOT_NEEDED = (
    rf"(?:{_IS} (?:not|no longer)|isn't|aren't|(?:doesn't|does not|don't) seem(?: to be)?|not|no longer)"
    r" (?:needed|necessary|required)(?: any ?more| here| now)*"
)
_BAD = (
    r"(?:(?:always|very|quite|too|a bit|rather) )?(?:bad(?: practice)?|dangerous|unsafe|risky|fragile|brittle"
    r"|confusing|misleading"
    r"|error[- ]prone|wasteful|an anti-?pattern|a (?:code smell|bad idea)|(?:hard|difficult) to "
    r"(?:read|follow|understand|interpret|maintain))"
    r"(?: here)?"
)
_STATEMENTS = tuple(
    (re.compile(pattern, re.IGNORECASE), template, certainty)
    for pattern, template, certainty in (
        (rf"(?P<a>{CODE}|\w+) ?(?:-+>|=>|→) ?(?P<b>{CODE}|\w+)", "use {b} instead of {a}", LIKELY),
        (r"s/(?P<a>[^/]+)/(?P<b>[^/]+)/?g?", "use {b} instead of {a}", LIKELY),
        (rf"(?:-+> ?|→ ?)?(?P<a>{CODE})(?: here| instead)*", "use {a}", GUESSED),
        (rf"(?P<b>{CODE}),? (?:instead of|rather than|not) (?P<a>.+)", "use {b} instead of {a}", LIKELY),
        (
            r"(?P<a>.+?) (?:is|are|was|has been) deprecated,? (?:in favou?r of|use|prefer) (?P<b>.+?)(?: instead)?",
            "use {b} instead of {a}",
            FIRM,
        ),
        (
            r"(?P<a>.+?) (?:is|are|was|has been) (?:now )?(?:deprecated|discouraged|not allowed|forbidden)\b.*",
            "do not use {a}",
            LIKELY,
        ),
        (r"(?:this |it )?(?:is |are |you're |you are |we're |we are )?missing:? (?P<a>.+)", "include {a}", LIKELY),
        (r"(?P<a>.+?) (?:is |are )?missing(?: here)?", "include {a}", LIKELY),
        (r"(?P<a>.+?) (?:is|are) missing (?:from|in) (?P<b>.+)", "include {a} in {b}", LIKELY),
        (r"(?P<b>.+?) (?:is missing|are missing|lacks) (?P<a>.+)", "include {a} in {b}", LIKELY),
        (r"(?:there's |there is )?no need (?:for|of) (?P<a>.+)", "leave out {a}", LIKELY),
        (r"(?:(?:we|you) )?(?:don't|do not|no longer) (?:need|want) (?!to |\w+ing )(?P<a>.+)", "leave out {a}", LIKELY),
        (
            rf"(?:this|that|the|these|those) (?P<a>.+?) {_IS} (?P<b>{_NEEDLESS})(?: here| now)?",
            "remove {b} {many}",
            LIKELY,
        ),
        (rf"(?:this|that|these|those) (?P<a>.+?) {_NOT_NEEDED}", "remove unnecessary {many}", LIKELY),
        (rf"(?P<a>.+?) (?:{_NOT_NEEDED}|{_IS} {_NEEDLESS}(?: here| now)?)", "leave out {a}", LIKELY),
        (rf"(?P<b>{_NEEDLESS}|extra|stray|leftover) (?P<a>.+)", "remove {b} {many}", LIKELY),
        (r"(?:(?:this|it|we|you) )?(?:will )?needs? (?!(?:\w+ )?to )(?P<a>.+)", "include {a}", LIKELY),
        (r"(?P<b>.+?) needs? (?P<a>an? .+)", "give {b} {a}", GUESSED),
        (rf"(?P<a>(?:\w+ing|an?) .+?|{CODE}|\w+s) {_IS} {_BAD}", "avoid {a}", 0.65),
        (
            r"(?:why|any reason (?:for|to)|is there a reason (?:for|to)) (?:(?:do |are )?(?:we |you )?us(?:e|ing) )?"
            rf"(?P<a>{CODE})(?: here)?,? (?:instead of|rather than|and not|over) (?P<b>{CODE})(?: here)?",
            "use {b} instead of {a}",
            0.65,
        ),
        (
            r"(?:this|it) (?:is|looks like|would be) an? (?:\w+ )?(?:candidate|job|use case) for (?P<a>.+)",
            "use {a}",
            LIKELY,
        ),
        (r"(?P<a>.+?) belongs? (?P<b>(?:in|with|under) .+)", "put {a} {b}", LIKELY),
        (r"(?P<a>.+?) (?:doesn't|does not|don't) belong (?P<b>(?:in|with|under) .+)", "do not put {a} {b}", LIKELY),
    )
)
_A_CHANGE = re.compile(
    r"(?:use|include|go in(?:to)?|live in) |be (?:(?:remov|replac|mov|simplifi|inlin|dropp|merg|combin|delet|extract"
    r"|shorten"
    r"|renam|refactor|omitt|avoid|document|add|test|assert|hoist|reus|shar)ed|split|made|rewritten|written|const|static"
    r"|private|an? (?:\w+ )?(?:constant|function|method|helper|enum))\b"
)
_A_FORECAST = re.compile(r"(?:fix|solve|resolve|address|make|do|get|give|allow|cover|improve|reduce|prevent) ")
_LITERAL = re.compile(r"(?:true|false|none|null|nil|\d+)$", re.IGNORECASE)
_NOT_QUALITIES = re.compile(
    r"(?:fine|ok|okay|good|enough|able|possible|safe to|easy|sufficient|no|nothing|it|here|there|obvious|unnecessary)\b"
)
_NOT_SUBJECTS = frozenset(
    {"i", "we", "you", "we're", "i'm", "you're", "you'll", "we'll", "so", "because", "there"}
    | {"what", "why", "how", "which", "who", "if", "when", "no", "not"}
)
_NEGATIVE_SUBJECTS = frozenset({"nothing", "none", "neither", "nobody", "only", "never"})


def _noun_phrase(text: str) -> str:
    """The text as the object of a verb, or nothing if it is more than a noun phrase."""
    words = text.lower().split()
    if len(words) > 9 or "," in text or not english.FINITE.isdisjoint(words):
        return ""
    if not _NOT_SUBJECTS.isdisjoint(words) or words[0] in english.SUBORDINATORS - english.PRONOUNS:
        return ""
    if words[0] in english.PREPOSITIONS or "me" in words or "it" in words[1:] or "(" in words[0]:
        return ""
    if words[0] in _NEGATIVE_SUBJECTS or any(word.endswith("n't") for word in words):
        return ""
    if text[1:2].isupper():
        return text
    return "them" if words == ["they"] else text[0].lower() + text[1:]


def _to_be(subject: str, rest: str, negated: bool) -> str:
    """The order behind "<subject> should be <rest>"."""
    adverb = re.match(r"(\w+ly) (?=\w+ed\b)", rest)
    word, _, tail = rest[adverb.end() if adverb else 0 :].partition(" ")
    if word in ("needed", "necessary", "required"):
        return f"leave out {subject}" if negated else ""
    if _NOT_QUALITIES.match(rest):
        return ""
    if verb := english.from_participle(word):
        order = " ".join(filter(None, (adverb and adverb[1], verb, subject, tail)))
    elif word.endswith("ing"):
        order = from_doing(rest)
    elif word.endswith("ed") and tail:
        return ""
    elif word in english.PREPOSITIONS or word in ("first", "last"):
        order = f"put {subject} {rest}"
    elif subject in english.PRONOUNS and (re.match(CODE, word) or word in english.DETERMINERS):
        order = f"use {rest}"
    elif re.fullmatch(CODE, subject) and re.fullmatch(CODE, rest) and not negated:
        order = f"change {subject} to {rest}"
    elif _LITERAL.match(rest):
        order = f"set {subject} to {rest}"
    else:
        order = f"make {subject}{' one' * (subject in ('this', 'that', 'these', 'those'))} {rest}"
    return f"do not {order}" if negated and order else order


def _to_do(subject: str, rest: str, negated: bool) -> str:
    """The order behind "<subject> should <rest>"."""
    verb, _, tail = rest.partition(" ")
    vague = subject.split()[0] in english.PRONOUNS
    if verb in ("go", "live", "come", "move") and tail and not tail.startswith(("away", "from")):
        action = {"to": "move", "via": "send", "through": "send"}.get(tail.split()[0], "put")
        order = f"{action} {subject} {tail}"
    elif verb in ("have", "contain") and not tail.startswith("been"):
        if subject in english.PRONOUNS:
            order = f"include {tail}"
        else:
            order = f"include {tail} in {subject}" if len(tail.split()) <= 3 else f"give {subject} {tail}"
    elif not (as_order(rest) or (tail and (english.could_be_verb(verb) or (verb == "happen" and not vague)))):
        return ""
    elif vague:
        if _A_FORECAST.match(rest) and not negated:  # "This should fix it" asks for nothing.
            return ""
        order = rest
    elif verb == "use" and len(tail.split()) <= 3:
        order = f"{rest} in {subject}"
    else:
        order = f"{'let' if negated else 'make'} {subject} {rest}"
    return f"do not {order}" if negated else order


def _uninverted(clause: str) -> str:
    """ "Shouldn't the flag be set" as "the flag should be set"."""
    if not (match := _INVERTED.fullmatch(clause)):
        return clause
    words = match["rest"].split()
    if "not" in words or "ever" in words or "really" in words:
        return ""
    verbs = [place for place, word in enumerate(words[:8]) if place and word in ("be", "have", "go")]
    if not verbs and words[0].lower() in english.DETERMINERS and len(words) > 3:
        verbs = [place for place in (1, 2) if words[place] in english.VERBS][:1]
    if not verbs and (words[0].lower() in english.PRONOUNS or re.match(CODE, words[0])):
        verbs = [1]
    if not verbs:
        return clause if as_order(match["rest"]) else ""
    return " ".join([*words[: verbs[0]], match["modal"].lower(), *words[verbs[0] :]])


def _modal_order(clause: str) -> Order | None:
    match = _MODAL.fullmatch(_uninverted(clause))
    if not match or not (subject := _noun_phrase(match["subject"] or "it")):
        return None
    rest, negated = match["rest"], bool(match["no"])
    # "It can be null" and "it could fail" describe; only a change that can be made is a request.
    if match["modal"].lower() in ("can", "could") and (negated or not _A_CHANGE.match(rest)):
        return None
    order = _to_be(subject, rest[3:], negated) if rest.startswith("be ") else _to_do(subject, rest, negated)
    if not order:
        return None
    if clause.lower().startswith("should ") and order.startswith("make ") and not rest.startswith("be "):
        return None  # "Should the model know about HTTP?" doubts what the code does now.
    return Order(f"always {order}" if match["always"] and not negated else order, FIRM)


def implied_order(clause: str) -> Order | None:
    if order := _modal_order(clause):
        return order
    for pattern, template, certainty in _STATEMENTS:
        if not (match := pattern.fullmatch(clause)):
            continue
        parts = {name: _noun_phrase(text) for name, text in match.groupdict().items() if text.strip()}
        if len(parts) == len(match.groupdict()) and all(parts.values()):
            thing = parts["a"].removesuffix(" here")
            many = english.plural(thing) if re.fullmatch(r"[a-z]+(?: [a-z]+)?", thing) else thing
            return Order(template.format(many=many, **parts), certainty)
    return None
