"""Tells requests from the talk around them: approvals, thanks, pings, test reports, news of CI and merges."""

import re
from collections.abc import Callable, Iterator

from feedback.text.markdown import split_code_spans
from feedback.text.sentences import any_of

_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)(?<!\b\d)[.!?]\)? ")
_CLAUSE_END = re.compile(r"[,;:] | [-–—]{1,2} | (?=(?:but|except|though|modulo|apart from|once|after|please) )")
_CONNECTIVE = re.compile(r"(?:(?:but|though|however|and|also|otherwise),? )*+", re.IGNORECASE)
_ADDRESSEES = re.compile(r"(?:@[\w/-]++[,:]?(?: |$))++")
_LEAD_IN = re.compile(r"\W*+(?:(?:oh|ah|and|also|otherwise|overall|anyway|very|really|many|big) )*+", re.IGNORECASE)
_LONGEST_COURTESY = 200
_MOST_COURTESIES = 8

_ASKS = any_of(
    r"\b(?:please|pls|plz|should(?:n't)?|must|ought|needs?|ha(?:ve|s) to|let'?s|consider|suggest\w*+|recommend\w*+)\b",
    r"\b(?:prefer\w*+|instead|rather|avoid|ideally|better to|make sure|ensure|worth|nit(?:pick)?s?|no need)\b",
    r"\b(?:can|could|would|might|may)(?:n't|'t)? (?:you|we|this|it|that|these|also|just|be|want)\b",
    r"\b(?:you|we) (?:can|could|might|may|want|usually|generally|always|never|don't|do not)\b",
    r"\b(?:(?:i|it)(?:'d| would)|why not|why (?:is|are|do|does)|(?:how|what) about|any reason|to have|if you)\b",
    r"(?:^|[.:,;!?] |\n)(?:[-*] |\d\W )?(?:(?:maybe|perhaps|just|also|and|but|so|then) )?(?:add"
    r"|always|call|change|check"
    r"|delete|do not|document|don't|drop|edit|extract|fix|follow|handle|inline|keep|make|mention|move|never|pass|put"
    r"|refactor|remove|rename|replace|return|reuse|revert|run|set|sort|split|squash|update|use|validate|wrap|write)\b",
)
_FINDS_FAULT = any_of(
    r"\b(?:missing|lacks|wrong|incorrect|unused|unnecessary|redundant|duplicated?|typos?|misspel\w++|leaks?|unsafe)\b",
    r"\b(?:inconsistent|confusing|misleading|unclear|outdated|race|deadlock|overflows?|injection|untested|too \w++)\b",
    r"\b(?:breaks|crashes|swallows|regress(?:es|ion)|hard-?coded|deprecated|insecure|vulnerable|undocumented)\b",
    r"\b(?:is|are) (?:never|not) \w++ed\b|\b(?:has|have|are|is) no (?:tests?|doc\w*+)\b",
)
_COURTESY_OPENING = any_of(
    r"(?:thanks?|thx|ty|cheers|kudos|congrat\w++|(?:sorry|apologies) (?:for|about)|lgtm|sgtm"
    r"|approv(?:ed|ing)|ship it)\b",
    r"(?:[\w-]++ ){0,3}(?:re-?)?(?:ut|t|cr|c|n)?ack(?:[.!]|$| (?:[0-9a-f]{7,40}\b|http|on\b|for\b|\W))",
    r"(?:[\w-]++ ){0,3}(?:looks?|looking|seems?|sounds?) (?:\w++ )?(?:good|great|fine|ok|okay|nice|reasonable|right)"
    r"(?: [\w']++){0,3}\W*+$",
    r"(?:(?:this|that|it)(?: is|'s| looks| reads) )?(?:so much|much|way|a lot) (?:better|cleaner|nicer|clearer|simpler)"
    r"(?: now)?\W*+$",
    r"(?:(?:this|that|it)(?: is|'s) (?:an? )?(?:\w++ )?)?(?:great|good|nice|neat|awesome|excellent|perfect|cool|lovely"
    r"|clever|brilliant|well done)\b(?! (?:to|if|for|enough)\b)(?: (?!is |are )[\w']++){0,4}\W*+$",
    r"(?:i )?(?:really )?(?:love|appreciate)\b|i (?:really )?like (?:it|this|that|how|the)\b",
    r"(?:addressed|applied|resolved) (?:your|all|the)\b",
)
_COURTESY = any_of(
    r"(?:done|fixed|addressed|resolved|updated|applied)(?: now| it| this| too| in \S++)?",
    r"ok(?:ay)?|yes|yep|yeah|sure|right|true|indeed|exactly|agreed?|i agree|i see|got it|understood|noted|1|til|oh|ah",
    r"(?:that |this )?makes sense(?: to me)?|fair(?: enough| point)?|will do|my bad|never ?mind|nvm"
    r"|no (?:problem|worries)",
    r"(?:hi|hello|hey)(?: there| all| @[\w-]++)?|(?:that's |it's )?fine(?: (?:by|with) me)?|you(?:'re| are) right",
    r"sorry|apologies|welcome(?: aboard)?|tada|rocket|heart|shipit|thumbsup|100",
)
_LOGISTICS = any_of(
    r"^\W{0,3}(?:/[a-z][\w-]*+(?: (?!is |should |must )|$)|(?:cc|ping|ptal|bump|bors)\b|r[?+=]"
    r"|(?:friendly|gentle) (?:ping|reminder))",
    r"^\W{0,3}(?:closing|merging)(?: this| it)?(?: now)?(?:\W*+$| (?:as|due|for|in|since|because)\b)",
    r"\b(?:rebas(?:e|ed|ing)|merge conflicts?|(?:resolve|fix|solve|has|have) (?:the |some )?conflicts)\b",
    r"\b(?:ready (?:to|for) (?:be )?(?:merge|review|go)|(?:i|we)(?:'ll| will| can) (?:merge|close"
    r"|review|take|look|test))",
    r"\b(?:still (?:working|interested)|any (?:updates?|news|progress)|reopen (?:this|the) (?:pr|pull request))\b",
    r"\b(?:(?:take|have) (?:a|another) look|mind (?:taking|having|reviewing)|(?:you"
    r"|please) (?:re-?)?review|inactivity)\b",
    r"\b(?:ci|builds?|checks|pipeline|jobs?) (?:\w++ ){0,3}(?:fail(?:s|ed|ing|ures?)?|red|green"
    r"|pass(?:es|ed|ing)|flaky)\b",
    r"\b(?:re-?(?:run|start|trigger)\w*+ (?:the )?(?:ci|build|job|check)|unrelated (?:ci |test )?failure)",
    r"\b(?:left|added|made|see|just|only) (?:\w++ ){0,4}(?:inline comments?|(?:comments?|nits?) (?:below|inline))\W*+$",
    r"^\W{0,3}(?:i )?(?:left|just|only|some|a few|a couple) (?:\w++ ){0,4}"
    r"(?:comments?|nits?|suggestions?|questions?)\W*+$",
    r"\bsince (?:my |the )?(?:last|previous) review\b",
)
_REPORT = any_of(
    r"^\W{0,3}(?:closed|merged|reopening|backported|cherry-picked|superseded)\b",
    r"^\W{0,3}(?:i(?:'ve| have| can)? )?(?:(?:also|just|\w++ly) )?(?:re-?)?"
    r"(?:tested|verified|confirm(?:ed)?|reviewed|checked|ran|built|compiled|reproduced?|tried)\b",
    r"\b(?:works?|working) (?:\w++ )?(?:as (?:expected|intended|described)|for me|fine|well|great)\b",
)
# "Rebase instead of merging" is a convention, where "needs a rebase" is news.
_GOES_BEYOND_LOGISTICS = any_of(
    r"\b(?:instead of|rather than|always|never|commit messages?|and update)\b",
    r"\b(?:add|document|extract|move|remove|rename|replace|split|squash|use)\b",
)
_NEGATION = any_of(r"\b(?:not|no longer|never)\b|n't\b")


def asks_for_something(text: str) -> bool:
    """Whether the wording requests a change or names a fault."""
    text = text.replace("’", "'")
    return bool(_ASKS.search(text) or _FINDS_FAULT.search(text))


def drop_courtesies(text: str) -> str:
    """Drops approvals, thanks and praise. It suits inline comments, where even talk of CI is about the code."""
    return _rewrite_sentences(text, _after_courtesies)


def drop_chatter(text: str) -> str:
    """Drops courtesies and the logistics of getting a PR reviewed and merged."""
    return _rewrite_sentences(text, _after_chatter)


def _rewrite_sentences(text: str, rewrite: Callable[[str], str]) -> str:
    lines = (" ".join(filter(None, map(rewrite, _sentences(line)))) for line in text.split("\n"))
    return "\n".join(filter(None, lines))


def _sentences(line: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(_blank_code(line)):
        yield line[start : end.end()].rstrip()
        start = end.end()
    yield line[start:]


def _blank_code(text: str) -> str:
    """The same length, with nothing in a code span that could be read as a word or as punctuation."""
    if "`" in text:
        text = "".join("_" * len(piece) if is_code else piece for piece, is_code in split_code_spans(text))
    return text.replace("’", "'")


def _after_courtesies(sentence: str) -> str:
    return _after_leading(_is_courtesy, sentence)


def _after_chatter(sentence: str) -> str:
    if addressees := _ADDRESSEES.match(sentence):
        sentence = sentence[addressees.end() :]
    rest = _after_leading(lambda clause: _is_courtesy(clause) or _is_logistics(clause), sentence)
    blanked = _blank_code(rest)
    is_afterthought = rest != sentence and not asks_for_something(blanked)  # "LGTM, on Linux at least."
    return "" if is_afterthought and not _turns(sentence, rest) else rest


def _turns(sentence: str, rest: str) -> bool:
    """Whether the rest is set against what came before it, as in "LGTM, but the lock is never released"."""
    return rest.startswith(("except", "apart from", "modulo")) or sentence.removesuffix(rest).endswith(
        ("but ", "though ", "however, ")
    )


def _after_leading(is_dropped: Callable[[str], bool], sentence: str) -> str:
    blanked = _blank_code(sentence)
    start = 0
    for _ in range(_MOST_COURTESIES):
        clause_end = _CLAUSE_END.search(blanked, start)
        if not is_dropped(blanked[start : clause_end.start() if clause_end else None]):
            break
        if not clause_end:
            return ""
        connective = _CONNECTIVE.match(blanked, clause_end.end())
        start = connective.end() if connective else clause_end.end()
    return sentence[start:]


def _is_courtesy(clause: str) -> bool:
    if len(clause) > _LONGEST_COURTESY:
        return False
    lead_in = _LEAD_IN.match(clause)
    words = clause[lead_in.end() :] if lead_in else clause
    if not words:
        return "?" not in clause
    if "?" in words:
        return False
    if _COURTESY.fullmatch(words.rstrip(".!:)( 👍🎉🙂")):
        return True
    return bool(_COURTESY_OPENING.match(words)) and not (_ASKS.search(words) or _NEGATION.search(words))


def _is_logistics(clause: str) -> bool:
    if _REPORT.search(clause) and not asks_for_something(clause):
        return True
    is_more = _GOES_BEYOND_LOGISTICS.search(clause) or _FINDS_FAULT.search(clause)
    return bool(_LOGISTICS.search(clause)) and not is_more
