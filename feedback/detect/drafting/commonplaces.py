"""Requests that reviewers make everywhere, usually in a word or two."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

MAX_CHARACTERS = 300  # In a longer comment a cue is likely to be an aside.
MAX_RULE_WORDS = 8
MIN_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class Commonplace:
    cue: str
    rule: str = ""  # Empty where teams differ, so that only their own words can say which way.
    job: str = ""  # What a tool could do about it.
    tool: str = ""
    is_wanted: bool = False  # The cue names the remedy and not the fault, so any negation may turn it round.


_COMMONPLACES = (
    Commonplace(
        r"(?:missing|add|needs?|no|end with|lacks) (?:an? |the )?(?:new ?line|line (?:ending|break)).{0,20}\b"
        r"(?:eof|end of|last line)"
        r"|(?:missing|add|needs?) (?:an? |the )?(?:eol\b|(?:final|trailing) new ?line)|\beol (?:is )?missing"
        r"|end .{0,15}file with a new ?line",
        "End every file with a newline.",
        "add the final newline",
        "editorconfig",
    ),
    Commonplace(
        r"trailing (?:white ?)?spaces?", "Remove trailing whitespace.", "strip trailing whitespace", "formatter"
    ),
    Commonplace(
        r"unused (?:import|include)|(?:import|include)s? (?:is |are )?(?:now )?(?:unused|not used|no longer used)",
        "Remove unused imports.",
        "find unused imports",
        "linter",
    ),
    Commonplace(
        r"\bunused\b|\b(?:never|not|no longer) used\b|\bdead code",
        "Remove code that is not used.",
        "find unused code",
        "linter",
    ),
    Commonplace(
        r"\b(?:sort|order|alphabeti)\w*\b.{0,30}\b(?:import|include)s\b|\b(?:import|include)s?\b.{0,30}\b"
        r"(?:sorted|order|alphabeti)",
        "",
        "order imports",
        "imports",
    ),
    Commonplace(
        r"\btypos?\b|\bmisspel|^spelling\W*$|\bspelling (?:mistake|error)",
        "Check the spelling of names, comments and documentation.",
        "catch typos",
        "spelling",
    ),
    Commonplace(r"(?:single|double)[ -]quot", "", "settle the quote style", "formatter"),
    Commonplace(
        r"\btabs?\b.{0,20}\bspaces\b|\bspaces\b.{0,20}\btabs?\b|\bindent.{0,20}\btabs\b|\b(?:\d|two|four) spaces",
        "",
        "fix indentation",
        "formatter",
    ),
    Commonplace(r"\b(?:72|79|80|88|100|120) (?:char|col)", "", "wrap long lines", "formatter"),
    Commonplace(
        r"\bindent(?:ation)?\W*$|\b(?:wrong|bad|odd|fix(?: the)?) indent|\bindentation (?:is|looks|seems) "
        r"(?:off|wrong)",
        "Match the indentation of the surrounding code.",
        "fix indentation",
        "formatter",
    ),
    Commonplace(
        r"lines? (?:is |are )?too long|\blong lines?\b|line length",
        "Keep lines within the project's length limit.",
        "wrap long lines",
        "formatter",
    ),
    Commonplace(
        r"\bwhite ?space\b|\bspacing\b|(?:extra|missing|unnecessary|add an?|remove the) "
        r"(?:space|(?:blank|empty|new) ?lines?)\b"
        r"|\bspaces? (?:before|after|around)\b|trailing commas?|\bsemicolons?\b|^formatting\b",
        "",
        "settle spacing and punctuation",
        "formatter",
    ),
    Commonplace(
        r"\bunrelated\b.{0,20}\b(?:change|pr\b|diff|edit)|\b(?:changes?|this)\b.{0,25}\b(?:unrelated|not related)\b"
        r"|^unrelated\b"
        r"|\b(?:unnecessary|accidental|unintended) changes?\b|\b(?:separate|different|its own) (?:pr|pull request)\b",
        "Keep unrelated changes out of a pull request; submit them separately.",
    ),
    Commonplace(
        r"\b(?:early|guard) (?:return|exit|clause)|\b(?:return|exit|bail(?: out)?) early",
        "Return early instead of nesting the main path in a condition.",
        is_wanted=True,
    ),
    Commonplace(
        r"\bcode duplication|\b(?:duplicated?|repeated|repetitive) (?:code|logic)|\b(?:code|logic) is "
        r"(?:duplicated|repeated)"
        r"|\b(?:avoid|reduce|remove) (?:the |some )?(?:duplication|repetition)|\bdeduplicate|\bcopy[ -]?past"
        r"|\bduplication\b|not be duplicated",
        "Move repeated code into one shared helper instead of duplicating it.",
    ),
    Commonplace(
        r"\bcomments? (?:\w+ ){0,3}(?:outdated|out of date|stale|misleading|wrong|invalid|still "
        r"(?:relevant|true|accurate)|no longer (?:true|accurate|applies|correct))"
        r"|\b(?:outdated|stale) comment|\bupdate (?:the|this) comment|\bcomments? needs? (?:\w+ ){0,2}updat",
        "Update comments when the code that they describe changes.",
    ),
    Commonplace(
        r"\bcomments? (?:\w+ ){0,3}(?:redundant|unnecessary|superfluous|restates?|repeats)|\b"
        r"(?:redundant|unnecessary|useless|obvious) comment",
        "Leave out comments that only repeat what the code says.",
    ),
    Commonplace(
        r"\b(?:add|needs?|missing|update) (?:\w+ ){0,3}(?:change ?log|changeset|release notes?)\W*(?:entry\W*)?$",
        "Describe each user-visible change in the changelog or release notes.",
        is_wanted=True,
    ),
    Commonplace(
        r"^(?:no need|not needed|unnecessary|(?:why )?is (?:this|it) (?:still |really )?(?:needed|necessary)|do we "
        r"(?:still |really )?need (?:this|it))\W*$",
        "Leave out code that the change does not need.",
    ),
    Commonplace(r"commented[ -]out|\bcommented code", "Delete commented-out code."),
    Commonplace(
        r"(?:remove|leftover|left over|stray|forgot)\b.{0,25}\b(?:debug|console\.log)|\bdebug\w*\b.{0,25}\b"
        r"(?:leftover|left over|removed?)\b",
        "Remove debugging output before submitting.",
        "flag debugging statements",
        "linter",
    ),
    Commonplace(r"magic\W? (?:number|value|string|constant)", "Replace magic values with named constants."),
    Commonplace(
        r"\b(?:add|write|needs?|missing|include) (?:an? |some )?(?:unit |regression )?test(?:s| cases?| coverage)?"
        r"(?: for (?:this|that|it))?\W*$",
        "Add tests for new and changed behaviour.",
        is_wanted=True,
    ),
    Commonplace(
        r"\b(?:better|more (?:descriptive|meaningful)|clearer) (?:variable |function )?names?\b|\bname is (?:\w+ )?"
        r"(?:confusing|misleading|unclear)",
        "Choose names that say what a thing is or does.",
    ),
    Commonplace(
        r"\b(?:add(?:ing)?|needs?|deserves?|worth|leave|use|explain(?:ed)? in) an? "
        r"(?:short |brief |quick |code )?comment\b",
        "Add a comment that explains why wherever the code is not obvious.",
        is_wanted=True,
    ),
    Commonplace(
        r"\b(?:null|nil|none|nullptr|undefined)[ -]check|\bcheck\w* (?:\w+ ){0,2}for `?"
        r"(?:null|nil|none|nullptr|undefined)\b",
        "Check for a missing value before using one that may be absent.",
        is_wanted=True,
    ),
    Commonplace(
        r"\b(?:add|needs?|missing) (?:an? )?(?:doc ?strings?|javadocs?|jsdoc|doc comments?)(?: here| please)?\W*$",
        "Give new functions and classes a documentation comment.",
        is_wanted=True,
    ),
    Commonplace(
        r"\b(?:add|needs?|missing) (?:an? )?type (?:hint|annotation)s?(?: here| please)?\W*$",
        "Add type annotations to new functions.",
        is_wanted=True,
    ),
    Commonplace(
        r"\b(?:already (?:have|has)|there(?:'s| is) already|(?:re)?use (?:the|our|an) existing) (?:\w+ ){0,2}"
        r"(?:helper|util|function|method)",
        "Look for an existing helper and use it instead of writing a new one.",
        is_wanted=True,
    ),
    Commonplace(
        r"\b(?:add|use|missing|needs?) (?:curly )?braces\W*$|\bbraces (?:around|for) (?:\w+ ){0,2}`?"
        r"(?:if|else|loop|condition)",
        "Put braces around the body of every conditional and loop.",
        "require braces",
        "linter",
        is_wanted=True,
    ),
    Commonplace(
        r"\b(?:be|make (?:\S+ ){1,2}|mark (?:\S+ ){1,2})(?:as)? ?`?const\b",
        "Declare whatever does not change as `const`.",
        is_wanted=True,
    ),
)
_CUES = tuple((re.compile(commonplace.cue, re.IGNORECASE), commonplace) for commonplace in _COMMONPLACES)
_NEGATION = re.compile(
    r"\b(?:not|no|never|avoid|remove|drop|skip|without|unnecessary|unneeded|redundant|why)\b|n't|n’t", re.IGNORECASE
)
_DISSENT = re.compile(
    r"\b(?:don't|do not|never|no need to) (?:\w+ )?(?:remove|delete|add|fix|need|worry)|\b(?:keep|is fine)\b", re.I
)


def _matching(text: str) -> list[Commonplace]:
    if len(text) > MAX_CHARACTERS:
        return []
    is_negated = _NEGATION.search(text)
    return [each for cue, each in _CUES if not (each.is_wanted and is_negated) and cue.search(text)]


def shared_commonplace(texts: Sequence[str]) -> tuple[Commonplace | None, float]:
    """The commonplace request that the texts share, if they do, and the share of them that make it."""
    counts = Counter(commonplace for text in texts if not _DISSENT.search(text) for commonplace in _matching(text))
    most = max(counts.values(), default=0)
    if most < max(min(2, len(texts)), MIN_SHARE * len(texts), 1):
        return None, 0.0
    narrowest = next(commonplace for commonplace in _COMMONPLACES if counts[commonplace] >= 0.75 * most)
    return narrowest, counts[narrowest] / len(texts)


def commonplace_in(rule: str) -> Commonplace | None:
    """The commonplace request that a rule makes, if the rule is too short to be saying anything more."""
    if worded := [commonplace for commonplace in _COMMONPLACES if commonplace.rule == rule]:
        return worded[0]
    is_short = len(rule.split()) <= MAX_RULE_WORDS
    return next(iter(_matching(rule)), None) if is_short and not _DISSENT.search(rule) else None
