"""What some tests need from the machine. A missing part skips the test, or fails it when CI is set."""

import os
from pathlib import Path

import pytest


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def corpus_folder():
    """Real review history. It is not part of the project, so its absence is a skip in CI too."""
    folder = os.environ.get("PRECEDENT_CORPUS")
    if not folder:
        pytest.skip("PRECEDENT_CORPUS does not name a folder of review histories")
    return Path(folder)
