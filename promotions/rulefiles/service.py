"""Keeps copies of a repository's instruction files and its loreli.yml."""

import codecs
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from django.db import transaction
from django.utils import timezone

from feedback.collect.settings_file import ConfigurationError, read_settings_file
from feedback.configuration import FILE_NAME
from feedback.github import Client, Forbidden, NotFound, Refused, TreeEntry, Unavailable
from feedback.models import Repository, RepositoryFile, Tree
from feedback.scheduling import poll_soon
from feedback.storage import storable
from promotions.rulefiles.links import linked_paths
from promotions.rulefiles.paths import checked_path
from promotions.rulefiles.placement import existing_spelling, may_stand_for_a_target
from promotions.rulefiles.records import FileEdit, Files, RepoFile, RuleFileError
from promotions.rulefiles.targets import is_instruction_file

SYMLINK_MODE = "120000"
MAX_FILE_BYTES = 1024**2
MOST_FILES = 300
MOST_REQUESTED_PATHS = 50
MOST_FAILURES = 3  # In one refresh, since each can be a timeout.


@dataclass(frozen=True)
class Snapshot:
    files: Files
    paths: Collection[str]
    is_read: bool  # False when the repository's files have never been seen.

    @classmethod
    def of(cls, rows: Iterable[RepositoryFile], paths: Collection[str], *, is_read: bool = True) -> "Snapshot":
        return cls({row.path: _as_file(row) for row in rows}, paths, is_read)

    def text_of(self, path: str) -> str | None:
        return self.files[path].text if path in self.files else None

    def with_edit(self, edit: FileEdit) -> "Snapshot":
        if edit.changes_nothing:
            return self
        if edit.after is not None:
            return replace(self, files={**self.files, edit.path: RepoFile(edit.path, edit.after)})
        files = {path: file for path, file in self.files.items() if path != edit.path}
        return replace(self, files=files, paths=[path for path in self.paths if path != edit.path])


def stored_snapshot(repository: Repository) -> Snapshot:
    paths = Tree.objects.filter(repository=repository).values_list("paths", flat=True).first()
    return Snapshot.of(repository.files.all(), paths or (), is_read=paths is not None)


@transaction.atomic
def request_file(repository: Repository, typed_path: str) -> bool:
    """Asks the next poll for a file that someone chose as a target. False if there is nothing to wait for."""
    try:
        path = checked_path(typed_path)
    except RuleFileError:
        return False  # Planning the edit says what is wrong with it.
    tree = Tree.objects.select_for_update().filter(repository=repository).first()
    if not (tree and repository.is_connected):
        return False
    path = existing_spelling(path, tree.paths)
    if path not in tree.paths or repository.files.filter(path=path).exists():
        return False
    if path not in tree.requested_paths:
        tree.requested_paths = [*tree.requested_paths, path][-MOST_REQUESTED_PATHS:]
        tree.save(update_fields=["requested_paths"])
        poll_soon(repository)
    return True


def refresh_files(repository: Repository, client: Client, head_sha: str) -> None:
    """Brings the copies up to date with a commit, at no request while the default branch stands still.

    A file that GitHub fails to serve keeps its old copy, and the failure is raised once the others are stored.
    An empty `head_sha` is an empty repository.
    """
    tree = Tree.objects.filter(repository=repository).first()
    stored = {row.path: row for row in repository.files.all()}
    requested = set(tree.requested_paths) if tree else set()
    if tree and tree.commit_sha == head_sha and not (requested & set(tree.paths)) - stored.keys():
        return
    listing = client.contents.tree(head_sha) if head_sha else None
    entries = listing.entries if listing else ()
    failures: list[Unavailable] = []
    rows = fetch_files(repository, client, entries, requested, failures)
    _date_lines(client, head_sha, rows.values())
    settings_file = rows.get(FILE_NAME)
    is_truncated = bool(listing and listing.is_truncated)
    is_partial = is_truncated or bool(failures)
    with transaction.atomic():
        # A partial reading proves nothing about the files that it lacks.
        outdated = repository.files.exclude(pk__in=[row.pk for row in rows.values() if row.pk])
        (outdated.filter(path__in=rows) if is_partial else outdated).delete()
        RepositoryFile.objects.bulk_create(row for row in rows.values() if row.pk is None)
        values = {
            "commit_sha": "" if failures else head_sha,  # So that the next poll asks again.
            "paths": [storable(entry.path) for entry in entries],
            "is_truncated": is_truncated,
            "read_at": timezone.now(),
        }
        Tree.objects.update_or_create(repository=repository, defaults=values)
        if settings_file or not is_partial:
            _apply_settings(repository, settings_file)
        repository.mark_changed()
    if failures:
        raise failures[0]


def fetch_files(
    repository: Repository,
    client: Client,
    entries: Iterable[TreeEntry],
    requested: Collection[str] = (),
    failures: list[Unavailable] | None = None,
) -> dict[str, RepositoryFile]:
    """The files that matter, and those that they link to. Changed ones are fetched, and come back unsaved.

    Given a list of `failures`, it notes there the first few files that GitHub fails on, and goes on without them.
    """
    by_path = {entry.path: entry for entry in entries}
    stored = {row.path: row for row in repository.files.all()}
    chosen = {FILE_NAME, *requested, *repository.promotions.values_list("path", flat=True)}
    wanted = [path for path in by_path if path in chosen or is_instruction_file(path) or may_stand_for_a_target(path)]
    wanted.sort(key=lambda path: (path not in chosen, path.count("/"), path))
    queue = wanted[:MOST_FILES]
    rows: dict[str, RepositoryFile] = {}
    while queue and len(rows) < 2 * MOST_FILES:
        path = queue.pop(0)
        if path in by_path and path not in rows:
            try:
                rows[path] = _fetch(repository, client, by_path[path], stored)
            except Unavailable as error:
                if failures is None or len(failures) >= MOST_FAILURES:
                    raise
                failures.append(Unavailable(f"Precedent could not read {storable(path)}. {error}"))
            else:
                queue += linked_paths(_as_file(rows[path]))
    return rows


def _fetch(
    repository: Repository, client: Client, entry: TreeEntry, stored: Mapping[str, RepositoryFile]
) -> RepositoryFile:
    known = stored.get(entry.path)
    if known and known.blob_sha == entry.sha and bool(known.link_target) == (entry.mode == SYMLINK_MODE):
        return known
    row = RepositoryFile(repository=repository, path=entry.path, blob_sha=entry.sha, is_editable=False)
    if entry.size <= MAX_FILE_BYTES:
        content = client.contents.blob(entry.sha)
        is_utf16 = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if is_utf16 else "utf-8", errors="replace").replace("\0", "\ufffd")
        row.is_editable = text.encode() == content
        row.text, row.link_target = ("", text) if entry.mode == SYMLINK_MODE else (text, "")
    return row


def _date_lines(client: Client, head_sha: str, rows: Iterable[RepositoryFile]) -> None:
    """Asks when each line was written. Where GitHub cannot say, pages leave that out, and a later commit asks again."""
    undated = [row for row in rows if row.text and row.path != FILE_NAME and not row.line_dates]
    failures = 0
    for row in sorted(undated, key=lambda row: row.pk is not None):
        try:
            row.line_dates = [(last, at.isoformat()) for last, at in client.contents.blame(head_sha, row.path)]
        except (Forbidden, NotFound, Refused, Unavailable):
            failures += 1
            if failures == MOST_FAILURES:
                return
        if row.pk and row.line_dates:
            row.save(update_fields=["line_dates"])


def _apply_settings(repository: Repository, file: RepositoryFile | None) -> None:
    try:
        if file and not (file.text or file.is_editable):
            raise ConfigurationError(1, "the file is too large to read.")
        if file and file.link_target:
            raise ConfigurationError(1, "it is a symbolic link. Put the settings in the file itself.")
        repository.file_settings = read_settings_file(file.text) if file else {}
        repository.file_settings_error = ""
    except ConfigurationError as error:
        repository.file_settings_error = storable(str(error))
    repository.save(update_fields=["file_settings", "file_settings_error"])


def _as_file(row: RepositoryFile) -> RepoFile:
    return RepoFile(row.path, row.text, row.link_target, row.is_editable)
