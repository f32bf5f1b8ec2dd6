"""Keeps uploaded exports until a worker imports them."""

import logging
from collections.abc import Sequence
from functools import partial
from tempfile import TemporaryFile
from typing import BinaryIO

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from feedback.collect.importing import ExportFile, NothingToImport, read_for, store_history
from feedback.models import Repository, Upload, UploadChunk
from feedback.storage import storable

logger = logging.getLogger(__name__)

MAX_UPLOAD_BYTES = 250 * 1024**2
CHUNK_BYTES = 4 * 1024**2
MAX_ATTEMPTS = 2  # The first may only have met a restart.


class _Cancelled(Exception):
    pass


@transaction.atomic
def keep_upload(repository: Repository, files: Sequence["UploadedFile[bytes]"]) -> Upload:
    upload = repository.uploads.create(file_names=[storable(file.name or "upload") for file in files])
    for index, file in enumerate(files):
        for content in file.chunks(CHUNK_BYTES):
            UploadChunk.objects.create(upload=upload, file_index=index, content=content)
    return upload


def cancel_upload(upload: Upload) -> bool:
    """Stops an upload, even while it is being imported. Returns False if it had already finished."""
    return _finish(upload, "Cancelled. What had been stored by then is kept.", has_failed=True)


def import_uploads(repository: Repository) -> None:
    """Imports each waiting upload, or marks it as failed. An upload's error never reaches the caller."""
    while upload := repository.uploads.filter(finished_at=None, repository__removed_at=None).order_by("pk").first():
        if upload.attempts >= MAX_ATTEMPTS:
            summary = "The import broke off twice. What had been stored is kept, and the server's log has the details."
            _finish(upload, summary, has_failed=True)
            continue
        # Counted beforehand, because an import that kills the worker cannot report it.
        _unfinished(upload).update(attempts=F("attempts") + 1)
        try:
            _import(upload)
        except _Cancelled:
            pass
        except NothingToImport as error:
            _finish(upload, "Nothing could be read.", error.warnings, has_failed=True)
        except Exception:
            logger.exception("Upload %s could not be imported", upload.pk)


def _import(upload: Upload) -> None:
    def stop_if_cancelled(done: int) -> None:
        if not _unfinished(upload).exists():
            raise _Cancelled

    sources = [ExportFile(name, partial(_reassemble, upload, index)) for index, name in enumerate(upload.file_names)]
    history = read_for(upload.repository, sources, stop_if_cancelled)
    summary = store_history(upload.repository, history, stop_if_cancelled)
    _finish(upload, summary, history.warnings)


def _unfinished(upload: Upload) -> QuerySet[Upload]:
    return Upload.objects.filter(pk=upload.pk, finished_at=None, repository__removed_at=None)


@transaction.atomic
def _finish(upload: Upload, summary: str, warnings: Sequence[str] = (), *, has_failed: bool = False) -> bool:
    upload.chunks.all().delete()
    report = {"summary": summary, "warnings": list(warnings), "has_failed": has_failed}
    return bool(_unfinished(upload).update(finished_at=timezone.now(), **report))


def _reassemble(upload: Upload, file_index: int) -> BinaryIO:
    file = TemporaryFile()  # noqa: SIM115 - The importer closes it.
    chunks = upload.chunks.filter(file_index=file_index).order_by("pk")
    for content in chunks.values_list("content", flat=True).iterator(chunk_size=1):
        file.write(content)
    file.seek(0)
    return file
