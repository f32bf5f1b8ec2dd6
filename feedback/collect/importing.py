"""Imports export files into the store."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import BinaryIO

from feedback.collect import store
from feedback.collect.exports import UnreadableFile, read_objects
from feedback.collect.rest_objects import BrokenRecord, Parsed, UnknownShape, parse_object
from feedback.models import Repository
from feedback.records import CommentKind, CommentRecord, CommitRecord, PullRecord, Record
from feedback.storage import storable
from feedback.wording import count

MAX_WARNINGS_PER_FILE = 20
RECORD_NAMES = {PullRecord: "PR", CommentRecord: "comment", CommitRecord: "commit"}


class NothingToImport(Exception):
    def __init__(self, warnings: list[str]) -> None:
        super().__init__("Nothing could be read" + (f": {warnings[0]}" if warnings else ": the files hold no records."))
        self.warnings = warnings


@dataclass(frozen=True, slots=True)
class Source:
    name: str
    open: Callable[[], BinaryIO]


@dataclass(slots=True)
class History:
    records: list[Record] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    # Conversation comments that do not say whether they are on a PR or a plain issue.
    unsure: list[CommentRecord] = field(default_factory=list)


def sources_in(paths: Iterable[Path]) -> Iterator[Source]:
    for path in paths:
        files = sorted(_visible_files(path)) if path.is_dir() else [path]
        yield from (Source(str(file), partial(_open, file)) for file in files)


def read_for(repository: Repository, sources: Iterable[Source]) -> History:
    """Stores nothing, so the repository need not be saved yet."""
    history = History()
    for source in sources:
        _read_source(source, repository.names, history)
    pulls = {record.number for record in history.records if not isinstance(record, CommitRecord)}
    if history.unsure and repository.pk:
        pulls.update(repository.pulls.values_list("number", flat=True))
    history.records += [comment for comment in history.unsure if comment.number in pulls]
    if dropped := sum(comment.number not in pulls for comment in history.unsure):
        history.warnings.append(f"Skipped {count(dropped, 'conversation comment')} on no known pull request.")
    history.records = sorted(_without_drafts(history.records), key=_storing_order)
    if not history.records:
        raise NothingToImport(history.warnings)
    return history


def store_history(repository: Repository, history: History) -> str:
    """Returns a sentence on what it did."""
    changed = store.save(repository, history.records)
    _learn_address(repository, history.records)
    counts = Counter(RECORD_NAMES[type(record)] for record in history.records)
    read = ", ".join(count(counts[name], name) for name in RECORD_NAMES.values() if counts[name])
    return f"Read {read}; {f'{changed:,} new or changed' if changed else 'nothing new'}."


def _read_source(source: Source, names: set[str], history: History) -> None:
    warnings: list[str] = []
    refused: Counter[str] = Counter()
    first_lines: dict[str, int] = {}
    try:
        with source.open() as file:
            for line, value in read_objects(file, warnings.append):
                try:
                    parsed = parse_object(value)
                    if parsed.repository and parsed.repository.lower() not in names:
                        raise UnknownShape(f"it belongs to another repository, {parsed.repository[:200]}")
                    _keep(parsed, history)
                except BrokenRecord as error:
                    warnings.append(f"line {line}: skipped a record because {error}")
                except UnknownShape as error:
                    refused[str(error)] += 1
                    first_lines.setdefault(str(error), line)
    except UnreadableFile as error:
        warnings.insert(0, f"skipped because {error}")
    except OSError as error:
        warnings.insert(0, f"cannot be read ({error.strerror})")
    for cause, times in refused.items():
        others = f" (and {times - 1:,} more like it)" if times > 1 else ""
        warnings.insert(0, f"line {first_lines[cause]}: refused a record because {cause}{others}")
    if len(warnings) > MAX_WARNINGS_PER_FILE:
        warnings[MAX_WARNINGS_PER_FILE:] = [f"and {len(warnings) - MAX_WARNINGS_PER_FILE:,} more warnings"]
    history.warnings += [storable(f"{source.name}: {warning}.") for warning in warnings]


def _keep(parsed: Parsed, history: History) -> None:
    if parsed.may_be_on_an_issue and isinstance(parsed.record, CommentRecord):
        history.unsure.append(parsed.record)
    elif parsed.record:
        history.records.append(parsed.record)


def _without_drafts(records: list[Record]) -> Iterator[Record]:
    """Pending reviews are visible only to whoever made the export."""
    drafts = {r.github_id for r in records if isinstance(r, CommentRecord) and r.is_pending}
    drafts -= {
        r.github_id
        for r in records
        if isinstance(r, CommentRecord) and r.kind == CommentKind.REVIEW and not r.is_pending
    }
    for record in records:
        if not isinstance(record, CommentRecord) or not (record.is_pending or record.review_id in drafts):
            yield record


def _storing_order(record: Record) -> tuple[bool, int]:
    return not isinstance(record, PullRecord), 0 if isinstance(record, CommitRecord) else record.number


def _learn_address(repository: Repository, records: list[Record]) -> None:
    address = next((record.url.partition("/pull/")[0] for record in records if "/pull/" in record.url), "")
    Repository.objects.filter(pk=repository.pk, url="").update(url=address)


def _visible_files(folder: Path) -> Iterator[Path]:
    for file in folder.rglob("*"):
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(folder).parts):
            yield file


def _open(path: Path) -> BinaryIO:
    return path.open("rb")
