"""The memory that importing a made-up export takes, at two sizes."""

import json
from pathlib import Path

from django.conf import settings

from benchmarks.figures import Figure, peak_megabytes
from feedback.collect.importing import read_for, sources_in, store_history
from feedback.models import Repository

MEGABYTES = (40, 400)
MOST_GROWTH = 1.2
COMMENTS_PER_PULL = 10


def import_memory() -> list[Figure]:
    """Reads and stores each export, without the later stages. The smaller comes first, since a peak never falls."""
    figures, peaks = [Figure("Peak memory before any import", peak_megabytes(), "MB")], []
    for megabytes in MEGABYTES:
        repository = Repository.objects.create(full_name=f"benchmark/export-{megabytes}")
        path = settings.PRECEDENT_HOME / "export.json"
        written = _write_export(path, repository.full_name, megabytes)
        store_history(repository, read_for(repository, sources_in([path])))
        if repository.comments.count() != written:
            raise RuntimeError("The import left comments out.")
        peaks.append(peak_megabytes())
        figures.append(Figure(f"Peak memory at {megabytes} MB ({written:,} comments)", peaks[-1], "MB"))
    return [*figures, Figure("Growth of the peak", peaks[-1] / peaks[0], limit=MOST_GROWTH)]


def _write_export(path: Path, name: str, megabytes: int) -> int:
    """Writes one array on one line, as `gh api` does, and returns the number of comments."""
    written = 0
    with path.open("wb") as file:
        while file.tell() < megabytes * 1024**2:
            written += 1
            comment = {
                "id": written,
                "html_url": f"https://github.com/{name}/pull/{written // COMMENTS_PER_PULL + 1}#discussion_r{written}",
                "user": {"login": "maintainer", "type": "User"},
                "created_at": "2026-01-01T12:00:00Z",
                "updated_at": "2026-01-01T12:00:00Z",
                "body": f"Please give step {written} a test. 🙂",
                "diff_hunk": "@@ -1 +1,120 @@" + f"\n+    value = step({written})" * 120,
            }
            file.write((b"[" if written == 1 else b",") + json.dumps(comment, ensure_ascii=False).encode())
        file.write(b"]")
    return written
