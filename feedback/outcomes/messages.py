"""What a commit message, or a PR's title, body and branch, says that it reverts."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from feedback.outcomes.titles import OTHER_VERBS, TAGS, QuotedTitle, quotes_in, without_last_number
from feedback.outcomes.trailers import parse_revert_trailer
from feedback.text.markdown import normalise, prose_of

LONGEST_LINE = 1000
SIGNS_NEEDED = 2
REFERENCE_WITHIN = 120  # Characters after the verb.

_MENTION = re.compile(rf"revert|re-?appl|re-?land|\b{OTHER_VERBS}\b")
_MERGE_SUBJECT = re.compile(r"Merge pull request #[0-9]+ from [^/\s]+/(\S+)")
_BRANCH = re.compile(r"revert-([0-9]{1,9})(?:-(.+))?")
_FOLDED = re.compile(r"(<details\b|<!--)|</details>|-->")  # Templates, and other projects' release notes.
_WRAPPED = re.compile(r"(,|\band|\bcommits?|\b[Rr]everts) ?\n(?=#[0-9]|https?://|[0-9a-f]{7})")
_BULLET = re.compile(r"\A(?:[-*+]|[0-9]{1,3}\.) (?:\[[xX]\] )?")
_LINK = re.compile(r"\[[^\[\]]{1,200}\]\((https?://[^()\s]{1,300})\)")
_NAME = r"[\w.-]{1,100}/[\w.-]{1,100}"
_REFERENCE = re.compile(
    rf"(?:https?://[^/\s]{{1,100}}/(?P<linked>{_NAME})/(?:pull/(?P<pull>[0-9]{{1,9}})|commit/(?P<commit>[0-9a-f]{{7,40}}))"
    rf"(?:/[a-z]{{1,10}})?|(?:(?P<named>{_NAME})#|#|GH-|PR )(?P<number>[0-9]{{1,9}})|(?P<sha>[0-9a-f]{{7,40}}))(?!\w)",
    re.IGNORECASE,
)
_REFERENCE_START = re.compile(r"(?<![^ (`])[\w#]")
_NUMBER_START = re.compile(r"(?<![^\s(\[])(?=\S{0,300}?(?:#|/pull/|GH-)[0-9])")
_JOINT = re.compile(r"[`)]?(?:,? and |, | & | / | (?=#))(?:PR |commit )?`?(?=[\w#])", re.IGNORECASE)
_VERB = (
    r"(?:(?:this|it) (?:(?:PR|pull request|commit|change|patch) )?)?(?:is (?:a|the) )?"
    r"(?P<manner>(?:also|just|partial|[a-z]{2,15}ly) )?"
    rf"(?P<verb>revert(?:s|ed|ing)?|{OTHER_VERBS}|re-?appl(?:y|ies)|re-?lands?):? "
)
_IN_TITLE = re.compile(rf"(?:^{TAGS}|[:,;\]] |\(){_VERB}", re.IGNORECASE)
_IN_BODY = re.compile(rf"(?:^|[.!] ){_VERB}", re.IGNORECASE)
# What may stand between the verb and its object if all of it is meant.
_WHOLE = re.compile(
    r"(?:all (?:of )?)?(?:the )?(?:changes? (?:(?:made|introduced) )?(?:of|from|in|by) |of )?"
    r"(?:(?:(?!(?:to|for|after|in) )\w+ ){0,2}?(?:PRs?|pull requests?|commits?|changesets?):? )?[(`]?",
    re.IGNORECASE,
)
_REVERT_OF = re.compile(r"(?:the|my|our) revert of (?:PR |commit )?", re.IGNORECASE)
_SOME = re.compile(r"(?!to |back )[^.;\"]{1,80} (?:of|from|in) (?:PR |commit )?[(`]?", re.IGNORECASE)
_PARTLY = re.compile(r"(?:partial|partly|mostly|largely)", re.IGNORECASE)
_BUT_NOT_ALL = re.compile(
    r"[`),.]{0,2} \(?(?:partial|partly\b|in part\b|except\b|apart from|(?:but|while) (?:keep|leav))", re.IGNORECASE
)
_PARTIAL_REVERT = re.compile(
    r"(?:^|[:\]] |\bis a |\bthis )(?:partial(?:ly)?|partly) revert|^reverts? (?:a )?parts? of|\(partial(?:ly)?\)",
    re.IGNORECASE,
)
# "Reverts #12" says what this change does, whereas "Revert #12" may be advice.
_DESCRIBES_ITSELF = re.compile(
    r"\W*(?:this|it|is)\b|.*\b(?:revert(?:s|ed|ing)|back(?:s|ed)|rolls|undoes|reapplies|relands)\b|revert [0-9a-f]{40}",
    re.IGNORECASE,
)
_HEADING = re.compile(r"#{1,6} (.+)|(?:\*\*|__)([^*_]{1,60})(?:\*\*|__):?|((?:[\w'-]+ ){0,3}[\w'-]+):")
# The headings under which an author says what the change itself does.
_SUMMARY = re.compile(
    r"\W*(?:(?:PR|pull request|brief|short|proposed) )?"
    r"(?:summary|description|overview|changes?|what|why|motivation|context|purpose|reason|solution|fix|tl;?dr|this)\b"
    r"(?! (?:if|else|log|could|might)\b)",
    re.IGNORECASE,
)
_SOME_DAY = re.compile(r"\b(?:if|once|when|after|before|later)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Claim:
    """A statement that names a PR or a commit."""

    words: str
    number: int | None = None
    sha: str = ""
    is_partial: bool = False
    is_reapply: bool = False
    is_list_item: bool = False  # With nothing else to bear it out, so it may report a revert of long ago.


@dataclass(frozen=True, slots=True)
class RevertBranch:
    name: str
    number: int
    original: str  # GitHub's button ends the name with the reverted PR's own branch.


@dataclass(frozen=True, slots=True)
class ParsedMessage:
    """What a message says that it reverts, surest first: claims, the titles that its title quotes, its branch."""

    title: str = ""
    claims: tuple[Claim, ...] = ()
    quotes: tuple[QuotedTitle, ...] = ()
    branch: RevertBranch | None = None
    reapplied: tuple[tuple[str, QuotedTitle], ...] = ()  # Lines of the body such as `Reapply "…"`, each with its title.
    partial_note: str = ""  # Words that make all of it a partial revert.


@dataclass(frozen=True, slots=True)
class _DescriptionLine:
    """A line of a description that mentions a revert."""

    text: str
    is_first: bool
    is_in_summary: bool  # Under no heading, or one that says what the change does.
    is_list_item: bool


def pull_numbers_in(text: str, names: Collection[str]) -> set[int]:
    """The numbers of this repository's PRs and issues that the text refers to. `names` are in lower case."""
    found = (_REFERENCE.match(text, start.start()) for start in _NUMBER_START.finditer(text))
    return {number for each in found if each and _is_ours(each, names) and (number := _number_in(each))}


def mentions_revert(*texts: str) -> bool:
    return any(_MENTION.search(text.lower()) for text in texts)


def parse_commit(message: str, names: Collection[str]) -> ParsedMessage:
    """Parses a commit's message. `names` are the repository's, since a reference to any other does not count."""
    subject, _, body = normalise(message).strip().partition("\n")
    if merge := _MERGE_SUBJECT.match(subject):
        title, _, body = body.strip().partition("\n")
        return parse_pull(title, body, merge[1], names)
    parsed = parse_pull(subject, body, "", names, trusts_trailers=True)
    return replace(parsed, quotes=tuple(quotes_in(without_last_number(subject))))


def parse_pull(
    title: str, body: str, branch: str, names: Collection[str], *, trusts_trailers: bool = False
) -> ParsedMessage:
    """Parses a PR's title, description and branch.

    A description also holds plans, alternatives and release notes. So a line counts only with two of three signs: it
    says what this change does, it stands in the summary, and the title or branch speaks of a revert too.
    """
    title = " ".join(title[:LONGEST_LINE].split())
    names = {name.lower() for name in names}
    own_words = re.split(r'["“]', title)[0]  # What a quoted title says is not said by this one.
    claims = list(_claims(own_words, title, _IN_TITLE, names))
    is_partial = _PARTIAL_REVERT.search(own_words) or _PARTIAL_REVERT.search(title.rpartition('"')[2])
    partial_note = title if is_partial else ""
    is_announced = mentions_revert(own_words, branch)
    reapplied = []
    for line in _lines(body):
        text = line.text
        is_statement = bool(_DESCRIBES_ITSELF.match(text)) or (line.is_first and not line.is_list_item)
        is_trailer = trusts_trailers and parse_revert_trailer(text) is not None
        if not is_trailer and is_statement + line.is_in_summary + is_announced < SIGNS_NEEDED:
            continue
        found = list(_claims(text, text, _IN_BODY, names))
        is_list_item = line.is_list_item and not (is_announced or is_trailer)
        claims += [replace(claim, is_list_item=is_list_item) for claim in found]
        if not found and _PARTIAL_REVERT.search(text):
            partial_note = partial_note or text
        if '"' in text and (inside := quotes_in(text)) and inside[-1].depth % 2 == 0:
            reapplied.append((text, inside[-1]))
    named = _BRANCH.fullmatch(branch)
    revert_branch = RevertBranch(branch, int(named[1]), named[2] or "") if named else None
    return ParsedMessage(title, tuple(claims), tuple(quotes_in(title)), revert_branch, tuple(reapplied), partial_note)


def _lines(body: str) -> Iterator[_DescriptionLine]:
    """The lines in which the author speaks of reverting: not code, quotes or what is folded away."""
    prose = prose_of(_unfolded(body))
    is_in_summary = True
    for position, line in enumerate(filter(str.strip, _WRAPPED.sub(r"\1 ", prose).split("\n"))):
        line = " ".join(line[:LONGEST_LINE].split())
        if mentions_revert(line):
            plain = line.replace("**", "")
            yield _DescriptionLine(
                _LINK.sub(r"\1", _BULLET.sub("", plain)), position == 0, is_in_summary, bool(_BULLET.match(plain))
            )
        if heading := _HEADING.fullmatch(line):
            is_in_summary = bool(_SUMMARY.match("".join(heading.groups(""))))


def _unfolded(body: str) -> str:
    kept, depth, start = [], 0, 0
    for tag in _FOLDED.finditer(body):
        if tag[1]:
            if depth == 0:
                kept.append(body[start : tag.start()])
                start = tag.start()
            depth += 1
        elif depth:
            depth -= 1
            start = tag.end()
    return "".join([*kept, body[start:]])


def _claims(text: str, words: str, opening: re.Pattern[str], names: Collection[str]) -> Iterator[Claim]:
    for verb in opening.finditer(text):
        rest = text[verb.end() :]
        references = _references(rest)
        if not references:
            continue
        before, after = rest[: references[0].start()], rest[references[-1].end() :]
        is_twice = bool(_REVERT_OF.fullmatch(before))
        is_whole = is_twice or bool(_WHOLE.fullmatch(before))
        if not (is_whole or _SOME.fullmatch(before)):
            continue
        if opening is _IN_BODY and _is_only_considered(verb["verb"].lower(), after):
            continue
        is_reapply = is_twice or verb["verb"].lower().replace("-", "").startswith(("reappl", "reland"))
        is_partial = not is_whole or bool(_PARTLY.match(verb["manner"] or "") or _BUT_NOT_ALL.match(after))
        for reference in references:
            if _is_ours(reference, names):
                sha = reference["commit"] or reference["sha"] or ""
                yield Claim(words, _number_in(reference), sha.lower(), is_partial, is_reapply)


def _is_ours(reference: re.Match[str], names: Collection[str]) -> bool:
    repository = reference["linked"] or reference["named"]
    return repository is None or repository.lower() in names


def _number_in(reference: re.Match[str]) -> int | None:
    number = reference["pull"] or reference["number"]
    return int(number) if number else None


def _references(text: str) -> list[re.Match[str]]:
    """The first reference, with those listed straight after it."""
    candidates = (
        _REFERENCE.match(text, start.start()) for start in _REFERENCE_START.finditer(text, 0, REFERENCE_WITHIN)
    )
    reference = next(filter(None, candidates), None)
    references = []
    while reference:
        references.append(reference)
        joint = _JOINT.match(text, reference.end())
        reference = _REFERENCE.match(text, joint.end()) if joint else None
    return references


def _is_only_considered(verb: str, after: str) -> bool:
    """Whether a revert is only weighed, as in "Reverting #12 would help" and "Revert #12 once this is released"."""
    sentence = after.partition(". ")[0]
    if verb == "reverting":
        return bool(re.match(r" (?!because|since|as\b|due|for\b|until|to\b)\w", sentence))
    return sentence.endswith("?") or (not _DESCRIBES_ITSELF.match(verb) and bool(_SOME_DAY.search(sentence)))
