"""Imports export files into the store, in two steps: read them all, then store what they held."""

import pickle
import sqlite3
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import BinaryIO, TypeVar

from feedback.collect import store
from feedback.collect.exports import UnreadableFile, read_objects
from feedback.collect.rest_objects import BrokenRecord, Parsed, UnknownShape, parse_object
from feedback.models import Repository
from feedback.records import CommentKind, CommentRecord, CommitRecord, PullRecord, Record
from feedback.storage import BATCH, storable
from feedback.wording import count

MAX_WARNINGS_PER_FILE = 20
RECORD_NAMES = {PullRecord: "PR", CommentRecord: "comment", CommitRecord: "commit"}

T = TypeVar("T")
# Called every few hundred records with how many there have been. It may raise to stop the import.
OnProgress = Callable[[int], object]


class NothingToImport(Exception):
    def __init__(self, warnings: list[str]) -> None:
        super().__init__("Nothing could be read" + (f": {warnings[0]}" if warnings else ": the files hold no records."))
        self.warnings = warnings


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    open: Callable[[], BinaryIO]


class History:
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


def sources_in(paths: Iterable[Path]) -> Iterator[Source]:
    for path in paths:
        files = sorted(_visible_files(path)) if path.is_dir() else [path]
        yield from (Source(str(file), partial(_open, file)) for file in files)


def read_for(repository: Repository, sources: Iterable[Source], on_progress: OnProgress | None = None) -> History:
    """Reads the files. It stores nothing, so the repository need not be saved yet."""
    history = History()
    found = (
        (file, parsed)
        for file, source in enumerate(sources)
        for parsed in _read_source(source, repository.names, history.warnings)
    )
    for file, parsed in _reporting(found, on_progress):
        history.add(file, parsed)
    if dropped := history.drop_issue_comments(repository.pulls.values_list("number") if repository.pk else ()):
        history.warnings.append(f"Skipped {count(dropped, 'conversation comment')} on no known pull request.")
    history.drop_drafts()
    if not history.counts:
        raise NothingToImport(history.warnings)
    return history


def store_history(repository: Repository, history: History, on_progress: OnProgress | None = None) -> str:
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


def _read_source(source: Source, names: set[str], all_warnings: list[str]) -> Iterator[Parsed]:
    """Yields the file's records. Records that are skipped for the same cause share one warning."""
    warnings: list[str] = []
    skipped: Counter[str] = Counter()
    first_lines: dict[str, int] = {}
    try:
        with source.open() as file:
            for line, value in read_objects(file, warnings.append):
                try:
                    parsed = parse_object(value)
                    if parsed.repository and parsed.repository.lower() not in names:
                        raise UnknownShape(f"it belongs to another repository, {parsed.repository[:200]}")
                    yield parsed
                except (BrokenRecord, UnknownShape) as error:
                    is_listed = str(error) in skipped or len(skipped) < MAX_WARNINGS_PER_FILE
                    cause = str(error) if is_listed else "of yet another fault"
                    skipped[cause] += 1
                    first_lines.setdefault(cause, line)
    except UnreadableFile as error:
        warnings.insert(0, f"skipped because {error}")
    except OSError as error:
        warnings.insert(0, f"cannot be read ({error.strerror})")
    if len(warnings) > MAX_WARNINGS_PER_FILE:
        warnings[MAX_WARNINGS_PER_FILE:] = [f"and {len(warnings) - MAX_WARNINGS_PER_FILE:,} more warnings"]
    for cause, times in skipped.items():
        others = f" (and {times - 1:,} more like it)" if times > 1 else ""
        warnings.append(f"line {first_lines[cause]}: skipped a record because {cause}{others}")
    all_warnings += [storable(f"{source.name}: {warning}.") for warning in warnings]


def _visible_files(folder: Path) -> Iterator[Path]:
    for file in folder.rglob("*"):
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(folder).parts):
            yield file


def _open(path: Path) -> BinaryIO:
    return path.open("rb")
