"""Keeps uploaded exports until a worker imports them."""

from collections.abc import Sequence
from functools import partial
from tempfile import TemporaryFile
from typing import BinaryIO

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from feedback.collect.importing import NothingToImport, Source, read_for, store_history
from feedback.models import Repository, Upload, UploadChunk
from feedback.storage import storable

MAX_UPLOAD_BYTES = 250 * 1024**2
CHUNK_BYTES = 4 * 1024**2


@transaction.atomic
def keep_upload(repository: Repository, files: Sequence["UploadedFile[bytes]"]) -> Upload:
    upload = repository.uploads.create(file_names=[storable(file.name or "upload") for file in files])
    for index, file in enumerate(files):
        for content in file.chunks(CHUNK_BYTES):
            UploadChunk.objects.create(upload=upload, file_index=index, content=content)
    return upload


def import_uploads(repository: Repository) -> None:
    for upload in repository.uploads.filter(finished_at=None).order_by("pk"):
        sources = [Source(name, partial(_reassemble, upload, index)) for index, name in enumerate(upload.file_names)]
        try:
            history = read_for(repository, sources)
            upload.summary, upload.warnings = store_history(repository, history), history.warnings
        except NothingToImport as error:
            upload.summary, upload.warnings, upload.has_failed = "Nothing could be read.", error.warnings, True
        upload.finished_at = timezone.now()
        with transaction.atomic():
            upload.save()
            upload.chunks.all().delete()


def _reassemble(upload: Upload, file_index: int) -> BinaryIO:
    file = TemporaryFile()  # noqa: SIM115 - The importer closes it.
    chunks = upload.chunks.filter(file_index=file_index).order_by("pk")
    for content in chunks.values_list("content", flat=True).iterator(chunk_size=1):
        file.write(content)
    file.seek(0)
    return file
