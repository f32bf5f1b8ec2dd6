"""Reads what a request asks for and against, to tell when two ask for opposite things.

It reads plain English directives and says nothing where it is unsure.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from feedback.text.english import stem, word_set

MAX_CHARACTERS = 1500
MAX_SUBJECT_WORDS = 6


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


# These verbs only say whether their object should be there. The others are part of what is asked.
_FOR = _stems("use add prefer keep include need want have call put write enable adopt switch stick go try restore")
_AGAINST = _stems("avoid remove drop delete stop omit disable skip replace ban rid")
_ACTIONS = _stems(
    "wrap inline split merge sort log catch throw raise return import export mock test document annotate validate "
    "check escape quote cache pin commit squash rebase hardcode translate mark make declare define pass prefix "
    "indent capitalize capitalise abbreviate nest await lock retry set update edit modify change expose extract move"
)
_NEGATIONS = word_set("not never no")
_LEAD_INS = word_set(
    "please pls always just also maybe perhaps so then and nit we you i it this that to be do does would could can "
    "should must will shall may might lets let us rather better really probably think suggest recommend consider "
    "like is there here get sure ever generally actually instead"
)
_FILLERS = word_set(
    "a an the this that these those our your my any some all it them here there please too again now just"
)
_BOUNDARIES = word_set(
    "in for on at to of from with into inside within around when where if as than which so like by after before "
    "and or is are was would will should can instead everywhere anywhere anymore throughout consistently directly"
)
_TOKEN = re.compile(r"`[^`\n]{1,80}`|\w++(?:[.:/-]{1,2}\w++)*+")
_CLAUSE_END = re.compile(r"[.!?:](?:\s|$)|[,;\n—]|\s-+\s|\b(?:but|because|since|otherwise)\b")
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b(?:(?:do|does)n'?t|do not|never) forget(?: to)?\b|\bwhy (?:not|don't (?:we|you))\b", ""),
        (r"\b(?:should|could|can|would)n?'t (?=we|you|this|it)", ""),
        (r"\b(?:can't|cannot|won't|dont)\b|n't\b", " not"),
        (r"'(?:s|d|re|ll|m)\b", ""),
        (r"^missing\b", "add"),
    )
]
_LACK = re.compile(r"^no [^.?!]{1,80}\?")  # "No tests?" asks for them.
_INSTEAD = re.compile(r"\b(?:instead of|rather than|in place of)\b")
_SWAPS = [
    re.compile(r"\b(?:replace|swap) (?P<old>.{1,80}?) (?:with|by|for) (?P<new>.+)"),
    re.compile(r"\b(?:switch|migrate) from (?P<old>.{1,80}?) to (?P<new>.+)"),
    re.compile(r"\b(?:drop|remove|avoid) (?P<old>.{1,80}?) in favou?r of (?P<new>.+)"),
    re.compile(r"\b(?:prefer|favou?r) (?P<new>.{1,80}?) (?:over|to) (?P<old>.+)"),
]
_VERDICT = re.compile(
    r" (?:is|are|should|must|can|could|would) (?P<negated>not |never |no longer )?(?:be )?(?:"
    r"(?P<good>used|needed|required|necessary|allowed|preferred|wanted|added|better|cleaner|missing)"
    r"|removed|dropped|avoided|deleted|deprecated|unnecessary|banned|forbidden|discouraged)\b"
)


@dataclass(frozen=True, slots=True)
class Demand:
    subject: str  # Stemmed, after its verb where that matters: "mock", "wrap string".
    is_wanted: bool
    setting: frozenset[str]  # The words after the subject, which say where it applies.


def opposes(a: str, b: str) -> bool:
    """Whether one asks for something that the other asks against, in the same setting, and they agree on nothing."""
    if _forbids(a, b) or _forbids(b, a):
        return True
    verdicts = [
        first.is_wanted != second.is_wanted
        for second in demands(b)
        for first in _demands_on(a, second.subject)
        if first.setting <= second.setting or second.setting <= first.setting
    ]
    return bool(verdicts) and all(verdicts)


def _forbids(a: str, b: str) -> bool:
    """Whether `a` is `b` word for word after "don't", which holds for any verb."""
    first, second = (text.lower().replace("’", "'").strip(" .!").removeprefix("please ") for text in (a, b))
    return any(first == f"{opening} {second.removeprefix('always ')}" for opening in ("don't", "do not", "never"))


def _demands_on(text: str, subject: str) -> list[Demand]:
    return [demand for demand in demands(text) if sorted(demand.subject.split()) == sorted(subject.split())]


@lru_cache(maxsize=2000)
def demands(text: str) -> tuple[Demand, ...]:
    text = text[:MAX_CHARACTERS].lower().replace("’", "'")
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    text = _LACK.sub("", text)
    return tuple(demand for clause in _CLAUSE_END.split(text) for demand in _read_clause(clause))


def _read_clause(clause: str) -> Iterator[Demand]:
    asked, *rejected = _INSTEAD.split(clause, maxsplit=1)
    if rejected:
        yield from _directive(asked) or _about(asked.rpartition(" be ")[2], True)
        yield from (replace(each, is_wanted=False) for each in _directive(rejected[0]) or _about(rejected[0], False))
    elif swap := next(filter(None, (pattern.search(clause) for pattern in _SWAPS)), None):
        is_meant = _NEGATIONS.isdisjoint(clause[: swap.start()].split())
        yield from _about(swap["new"], is_meant) + _about(swap["old"], not is_meant)
    elif verdict := _VERDICT.search(clause):
        is_wanted = bool(verdict["good"]) != bool(verdict["negated"])
        yield from _directive(clause) or _about(clause[: verdict.start()], is_wanted)
    else:
        first, _, second = clause.partition(" and ")
        yield from _directive(first) + _directive(second)


def _directive(clause: str) -> list[Demand]:
    """Reads "[please] [don't] verb object", and stacked verbs such as "stop using"."""
    words = _TOKEN.findall(clause)
    is_wanted, has_verb = True, False
    for position, word in enumerate(words):
        root = stem(word)
        # "This uses X" describes the code, and asks for nothing.
        is_verb_form = not word.endswith(("ed", "s")) or word in ("need", "needs", "pass")
        is_last = position == len(words) - 1
        if word == "no" and position > 0 and words[position - 1] in ("is", "are") and "need" not in words:
            return []  # "There is no test" reports a lack.
        if word in _NEGATIONS or (root in _AGAINST and is_verb_form):
            is_wanted, has_verb = not is_wanted, has_verb or root in _AGAINST
        elif (root in _FOR or word == "using") and is_verb_form and not is_last:
            has_verb = True
        elif root in _ACTIONS and is_verb_form and (not has_verb or _continues_verb(words, position)):
            return _demand(words[position + 1 :], is_wanted, verb=root)
        elif word not in _LEAD_INS and not (has_verb and word in ("for", "with", "of")):
            return _demand(words[position:], is_wanted) if has_verb or words[0] in ("not", "no") else []
    return []


def _continues_verb(words: list[str], position: int) -> bool:
    return words[position - 1] == "to" or (words[position].endswith("ing") and position < len(words) - 1)


def _about(phrase: str, is_wanted: bool) -> list[Demand]:
    words = _TOKEN.findall(phrase)
    start = next((position for position, word in enumerate(words) if word not in _LEAD_INS), len(words))
    return _demand(words[start:], is_wanted)


def _demand(words: list[str], is_wanted: bool, verb: str = "") -> list[Demand]:
    words = [word for word in words if word not in _FILLERS]
    end = next((position for position, word in enumerate(words) if word in _BOUNDARIES), len(words))
    # A name in backticks is the subject, whatever is said around it.
    subject = [word for word in words[:end] if word.startswith("`")][:1] or words[:end]
    if not subject or len(subject) > MAX_SUBJECT_WORDS:
        return []
    setting = frozenset(_name(word) for word in words[end:] if word not in _BOUNDARIES)
    return [Demand(" ".join([verb, *map(_name, subject)]).strip(), is_wanted, setting)]


def _name(word: str) -> str:
    return stem(word.strip("`").removesuffix("()"))
