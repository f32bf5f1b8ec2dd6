"""Which files a rule concerns: those in its scope, or else the kind of file on which reviewers asked for it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from feedback.drafting.places import language_of
from promotions.rulefiles.stale_paths import is_in_scope

MIN_PRS = 4  # Fewer say little about where a rule belongs.
MIN_INLINE_SHARE = 0.5  # What is mostly asked in a PR's conversation is about the PR, and about no kind of file.
MOST_LANGUAGES = 2  # A rule that was asked for in more is about none of them.
_TEST = re.compile(r"(?i:(?:^|[/_.-])(?:tests?|specs?|e2e)[/_.-])|[a-z]Tests?\.")


@dataclass(frozen=True)
class Reach:
    scope: Sequence[str] = ()
    languages: frozenset[str] = frozenset()  # Empty for all.
    is_for_tests: bool = False

    @property
    def is_everywhere(self) -> bool:
        return not (self.scope or self.languages or self.is_for_tests)

    def covers(self, path: str) -> bool:
        if self.scope:
            return is_in_scope(self.scope, path)
        is_in_language = not self.languages or language_of(path) in self.languages
        return is_in_language and (not self.is_for_tests or bool(_TEST.search(path)))


def cover_any(reaches: Iterable[Reach], paths: Sequence[str]) -> list[bool]:
    """For each reach, whether it covers one of the paths, which may be all those of a large tree."""
    one_of_each_kind = {(language_of(path), bool(_TEST.search(path))): path for path in paths}.values()
    return [
        is_in_scope(reach.scope, *paths) if reach.scope else any(map(reach.covers, one_of_each_kind))
        for reach in reaches
    ]


def reach_of(scope: Sequence[str], places: Iterable[tuple[int, str]], *, is_general: bool = False) -> Reach:
    """`places` has the PR and the path of each request. The path is empty for one that was not made on a file."""
    asked = set(places)
    paths = {path for _, path in asked if path}
    on_files = len({number for number, path in asked if path})
    if scope or on_files < max(MIN_PRS, MIN_INLINE_SHARE * len({number for number, _ in asked})):
        return Reach(scope)
    languages = frozenset(map(language_of, paths))
    is_for_any = is_general or len(languages) > MOST_LANGUAGES
    return Reach((), frozenset() if is_for_any else languages, all(map(_TEST.search, paths)))
