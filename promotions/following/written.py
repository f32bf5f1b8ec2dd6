"""Sets what the instruction files already say against what reviewers ask for."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping

from django.db import transaction

from feedback.categories import NONE
from feedback.models import Marker, Pattern, Pin, Repository, RepositoryFile, WrittenRule
from feedback.storage import batched
from promotions.models import WrittenLine, rule_id_of
from promotions.rulefiles.directives import directives_in
from promotions.rulefiles.locate import words_of
from promotions.rulefiles.service import Snapshot
from promotions.rulefiles.stale_paths import is_in_scope
from promotions.rulefiles.written import WrittenRules

MOST_PATTERNS = 500
MOST_RULES = 2000
FEWEST_PULLS = 2  # In a long history most rules meet one comment that only shares their topic.


@transaction.atomic
def read_written_rules(repository: Repository) -> None:
    """Stores the rules that the files hold now. One that has only moved keeps its id."""
    files = {row.path: row for row in repository.files.all()}
    stored = {(rule.text, tuple(rule.scope)): rule for rule in repository.written_rules.all()}
    for found in directives_in(Snapshot.of(files.values(), ()).files)[:MOST_RULES]:
        new = WrittenRule(repository=repository, text=found.text, scope=list(found.scope), line=0)
        rule = stored.pop((found.text, found.scope), new)
        # Blame dates a line by its last edit, which need not have touched this sentence.
        written_at = rule.written_at or files[found.path].written_at(found.line)
        if (rule.path, rule.line, rule.written_at) != (found.path, found.line, written_at):
            rule.path, rule.line, rule.written_at = found.path, found.line, written_at
            rule.save()
    repository.written_rules.filter(pk__in=[rule.pk for rule in stored.values()]).delete()


def count_requests(repository: Repository) -> None:
    """Gives each written rule its evidence: what it gathered, and the requests of the patterns that it covers."""
    by_words: dict[str, list[WrittenLine]] = defaultdict(list)
    by_place: dict[str, list[WrittenLine]] = defaultdict(list)
    for line in WrittenLine.objects.filter(pattern__repository=repository, conflicts=False).select_related("pattern"):
        by_words[words_of(line.text)].append(line)
        by_place[line.place].append(line)
    rules = list(repository.written_rules.all())
    reviewed = repository.pulls.filter(is_reviewed=True).order_by("created_at").values_list("created_at", flat=True)
    opened = list(reviewed) if rules else []
    for rule in rules:
        words = words_of(rule.text)
        # A rule from a list of don'ts begins with a word that its line lacks.
        lines = by_words[words] or [line for line in by_place[rule.place] if words.endswith(words_of(line.text))]
        patterns = [line.pattern for line in lines if not line.pattern.is_refused]
        markers = _requests_for(rule, patterns)
        with transaction.atomic():
            rule.evidence.set(markers)
            rule.pattern = next(iter(patterns), None)
            rule.asked_since = rule.requests_since.values("number").distinct().count() if markers else 0
            rule.pulls_since = len(opened) - (bisect_right(opened, rule.written_at) if rule.written_at else 0)
            rule.last_asked_at = max((marker.created_at for marker in markers), default=None)
            rule.save()


def _requests_for(rule: WrittenRule, patterns: list[Pattern]) -> list[Marker]:
    """Leaves out what the team refused, what a person removed from the pattern, and comments on other paths."""
    keys = set(rule.gathered_keys)
    for pattern in patterns:
        keys |= set(pattern.requests.values_list("marker__key", flat=True))
        keys -= set(pattern.pins.filter(kind=Pin.Kind.REMOVED).values_list("marker_key", flat=True))
    markers = Marker.objects.filter(repository=rule.repository_id, is_refused=False).exclude(category=NONE)
    markers = markers.select_related("comment").only("number", "created_at", "comment__path")
    found = (each for batch in batched(keys) for each in markers.filter(key__in=batch))
    requests = [marker for marker in found if not rule.scope or is_in_scope(rule.scope, marker.comment.path)]
    return requests if len({marker.number for marker in requests}) >= FEWEST_PULLS else []


def compare_with_files(repository: Repository) -> None:
    """Notes, for each pattern, the lines that already cover it or conflict with it."""
    rows = {row.path: row for row in repository.files.all()}
    lines: list[WrittenLine] = []
    if rows:
        written = WrittenRules(Snapshot.of(rows.values(), ()).files)
        for pattern in repository.patterns.current().exclude(rule="", quotation="").ranked()[:MOST_PATTERNS]:
            lines += _lines_about(pattern, written, rows)
    with transaction.atomic():
        WrittenLine.objects.filter(pattern__repository=repository).delete()
        WrittenLine.objects.bulk_create(lines)


def _lines_about(pattern: Pattern, written: WrittenRules, rows: Mapping[str, RepositoryFile]) -> Iterator[WrittenLine]:
    for found in written.compare(str(pattern)):
        if found.rule_id == rule_id_of(pattern):
            continue
        line = WrittenLine(pattern=pattern, path=found.path, line=found.line, text=found.text)
        line.conflicts = found.relation == "conflicts"
        line.written_at = rows[found.path].written_at(found.line)
        if line.written_at:
            later = pattern.requests.filter(marker__comment__pull__created_at__gt=line.written_at)
            line.asked_since = later.values("marker__number").distinct().count()
        yield line
