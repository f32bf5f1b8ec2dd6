"""Imports export files into the store, in two steps: read them all, then store what they held."""

import pickle
import re
import sqlite3
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeVar

from feedback.collect import store
from feedback.collect.exports import Json, UnreadableFile, read_objects
from feedback.collect.nested_objects import split_object
from feedback.collect.rest_objects import Parsed, SkippedRecord, parse_object
from feedback.models import Repository
from feedback.records import CommentKind, CommentRecord, CommitRecord, PullRecord, Record
from feedback.storage import BATCH, storable
from feedback.wording import count

MAX_WARNINGS = 20  # About files, and again about records.
BACKUP_EXTRAS = re.compile(
    r"^(?:account|gists|starred)/|last_update$|^(?:repositories/)?(?:[^/]+/)??"
    r"(?:repository|wiki|releases|labels|milestones|hooks|discussions|security-advisories)/(?!(?:pulls|issues)/)"
    r"|(?:^|/)attachments/"
)
RECORD_NAMES = {PullRecord: "PR", CommentRecord: "comment", CommitRecord: "commit"}

T = TypeVar("T")
# Called every few hundred records with how many there have been. It may raise to stop the import.
OnProgress = Callable[[int], object]


class NothingToImport(Exception):
    def __init__(self, warnings: list[str]) -> None:
        super().__init__(
            "Nothing could be read"
            + (f": {warnings[0]}" if warnings else ": the files hold no pull requests, comments on them or commits.")
        )
        self.warnings = warnings


@dataclass(frozen=True, slots=True)
class ExportFile:
    name: str
    open: Callable[[], BinaryIO]


class StagedRecords:
    """The records of some exports. They wait in a temporary database, so that memory does not grow with them."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self._spool = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._spool.close)
        self._spool.execute("CREATE TABLE records (file, name, number, review, state, is_unsure, record)")
        self._file_dates: dict[int, datetime] = {}

    @property
    def records(self) -> Iterator[Record]:
        """Yields PRs first, then the rest by PR. A comment without an update time is dated by its file."""
        rows = self._spool.execute("SELECT file, record FROM records ORDER BY name != 'PR', number, rowid")
        for file, pickled in rows:
            record = pickle.loads(pickled)
            is_undated = isinstance(record, CommentRecord) and record.seen_at
            yield replace(record, seen_at=self._file_dates[file]) if is_undated else record

    @property
    def counts(self) -> dict[str, int]:
        return dict(self._spool.execute("SELECT name, count(*) FROM records GROUP BY name"))

    def add(self, file: int, parsed: Parsed) -> None:
        record, review, state = parsed.record, None, ""
        if record is None:
            return
        if isinstance(record, CommentRecord):
            review = record.github_id if record.kind == CommentKind.REVIEW else record.review_id
            state = record.review_state
        number, date = (
            (0, record.committed_at) if isinstance(record, CommitRecord) else (record.number, record.updated_at)
        )
        if number:  # A commit's date is whatever its author's clock said.
            self._file_dates[file] = max(date, self._file_dates.get(file, date))
        row = (file, RECORD_NAMES[type(record)], number, review, state, parsed.may_be_on_an_issue)
        self._spool.execute("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?)", (*row, pickle.dumps(record)))

    def drop_drafts(self) -> None:
        """Drops pending reviews and their comments, which only whoever made the export can see."""
        self._spool.execute(
            """DELETE FROM records WHERE state = 'PENDING' OR review IN (
                SELECT review FROM records WHERE state = 'PENDING'
                EXCEPT SELECT review FROM records WHERE state NOT IN ('', 'PENDING'))"""
        )

    def drop_issue_comments(self, known_pulls: Iterable[tuple[int]]) -> int:
        """Drops the comments that may be on a plain issue, unless their number is a PR's. Returns how many."""
        self._spool.execute("CREATE TABLE pulls AS SELECT DISTINCT number FROM records WHERE NOT is_unsure")
        self._spool.executemany("INSERT INTO pulls VALUES (?)", known_pulls)
        return self._spool.execute("DELETE FROM records WHERE is_unsure AND number NOT IN pulls").rowcount


def sources_in(paths: Iterable[Path]) -> Iterator[ExportFile]:
    for path in paths:
        files = _files_in(path) if path.is_dir() else [path]
        yield from (ExportFile(str(file), partial(_open, file)) for file in files)


def read_for(
    repository: Repository, sources: Iterable[ExportFile], on_progress: OnProgress | None = None
) -> StagedRecords:
    """Reads the files. It stores nothing, so the repository need not be saved yet."""
    history, reader = StagedRecords(), _Reader(repository.names)
    found = ((file, parsed) for file, source in enumerate(sources) for parsed in reader.read(source))
    for file, parsed in _reporting(found, on_progress):
        history.add(file, parsed)
    history.warnings = reader.warnings
    if dropped := history.drop_issue_comments(repository.pulls.values_list("number") if repository.pk else ()):
        history.warnings.append(f"Skipped {count(dropped, 'conversation comment')} on no known pull request.")
    history.drop_drafts()
    if not history.counts:
        raise NothingToImport(history.warnings)
    return history


def store_history(repository: Repository, history: StagedRecords, on_progress: OnProgress | None = None) -> str:
    """Stores the records, and returns a sentence on what that did. It may add to the history's warnings."""
    conflicts: Counter[int] = Counter()
    records = _reporting(history.records, on_progress)
    changed = store.save(repository, records, on_conflict=lambda comment: conflicts.update([comment.number]))
    if conflicts:
        history.warnings.append(
            f"Kept the stored text of {count(conflicts.total(), 'comment')}, first on PR #{min(conflicts)}: the export "
            "has other words, and nothing in that file shows that it is newer. A later export with newer reviews "
            "in it, or connecting the repository, settles it."
        )
    if address := repository.pulls.filter(url__contains="/pull/").values_list("url", flat=True).first():
        Repository.objects.filter(pk=repository.pk, url="").update(url=address.rpartition("/pull/")[0])
    counts = history.counts
    read = ", ".join(count(counts[name], name) for name in RECORD_NAMES.values() if name in counts)
    return f"Read {read}; {f'{changed:,} new or changed' if changed else 'nothing new'}."


def _reporting(items: Iterable[T], on_progress: OnProgress | None) -> Iterator[T]:
    for done, item in enumerate(items):
        if on_progress and done % BATCH == 0:
            on_progress(done)
        yield item


class _Reader:
    """Reads files and collects their warnings. Records that are skipped for one cause share one warning."""

    def __init__(self, names: set[str]) -> None:
        self._names = names
        self._file_warnings: list[str] = []
        self._skipped: Counter[str] = Counter()
        self._first_places: dict[str, str] = {}

    @property
    def warnings(self) -> list[str]:
        warnings = self._file_warnings[:MAX_WARNINGS]
        if unlisted := len(self._file_warnings) - len(warnings):
            warnings.append(f"And {count(unlisted, 'more warning')} about files")
        for cause, times in self._skipped.items():
            others = f" (and {times - 1:,} more like it)" if times > 1 else ""
            warnings.append(f"{self._first_places[cause]}: skipped a record because {cause}{others}")
        return [storable(f"{warning}.") for warning in warnings]

    def read(self, source: ExportFile) -> Iterator[Parsed]:
        def warn(warning: str) -> None:
            self._file_warnings.append(f"{source.name}: {warning}")

        try:
            with source.open() as file:
                for line, value in read_objects(file, warn):
                    yield from self._parse(value, f"{source.name}: line {line}")
        except UnreadableFile as error:
            warn(f"skipped because {error}")
        except OSError as error:
            warn(f"cannot be read ({error.strerror})")

    def _parse(self, value: Json, place: str) -> Iterator[Parsed]:
        with self._noting_skips(place):
            for part in split_object(value):
                with self._noting_skips(place):
                    parsed = parse_object(part)
                    if parsed.repository and parsed.repository.lower() not in self._names:
                        raise SkippedRecord(f"it belongs to another repository, {parsed.repository[:200]}")
                    yield parsed

    @contextmanager
    def _noting_skips(self, place: str) -> Iterator[None]:
        try:
            yield
        except SkippedRecord as error:
            is_listed = str(error) in self._skipped or len(self._skipped) < MAX_WARNINGS
            cause = str(error) if is_listed else "of yet another fault"
            self._skipped[cause] += 1
            self._first_places.setdefault(cause, place)


def _files_in(folder: Path) -> list[Path]:
    """Lists the visible files. Of a python-github-backup folder, it leaves out the parts that hold no review."""
    paths = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    visible = sorted(path for path in paths if not any(part.startswith(".") for part in path.parts))
    if any((folder / path).match("pulls/[0-9]*.json") for path in visible):
        visible = [path for path in visible if not BACKUP_EXTRAS.search(path.as_posix())]
    return [folder / path for path in visible]


def _open(path: Path) -> BinaryIO:
    return path.open("rb")
