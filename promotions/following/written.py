"""Notes, for each pattern, the lines of the instruction files that already cover it or conflict with it."""

from collections.abc import Iterator, Mapping

from django.db import transaction

from feedback.models import Pattern, Repository, RepositoryFile
from promotions.models import WrittenLine, rule_id_of
from promotions.rulefiles.service import Snapshot
from promotions.rulefiles.written import WrittenRules

MOST_PATTERNS = 500


def compare_with_files(repository: Repository) -> None:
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
            later = pattern.requests.filter(marker__created_at__gt=line.written_at)
            line.asked_since = later.values("marker__number").distinct().count()
        yield line
