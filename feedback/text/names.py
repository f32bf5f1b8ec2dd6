"""Finds the names of code, files and documents that a reviewer brings up."""

import re

from feedback.markers import MarkerRecord
from feedback.text.english import FUNCTION_WORDS
from feedback.text.requests import requests_in
from feedback.text.sentences import parse_prose

MAX_CHARACTERS = 1500
TERSE_WORDS = 4
MAX_SUGGESTED_NAMES = 3  # The names in a larger edit say what the code does, not what was asked.

_IDENTIFIER = re.compile(r"[^\W\d](?:\w{1,60}|(?=\())")
_URL = re.compile(r"https?://[\w.-]+/[\w./%-]*\w")
_THREAD_OR_COMMIT = re.compile(r"/(?:pull|issues|commits?|compare|runs|discussions|assets|files)/")
_REVISION = re.compile(r"/(?:blob|tree)/[^/]+")


def identifiers(code: str) -> set[str]:
    return set(_IDENTIFIER.findall(code[:MAX_CHARACTERS])) - FUNCTION_WORDS


def new_names(marker: MarkerRecord) -> set[str]:
    """The identifiers that a marker writes as code, or suggests, and that the lines commented on lack."""
    known = identifiers(marker.code)
    suggested = identifiers(marker.suggestion or "") - known
    written = identifiers(" ".join(parse_prose(marker.text).spans)) - known
    return written | suggested if len(suggested) <= MAX_SUGGESTED_NAMES else written


def requested_names(marker: MarkerRecord) -> set[str]:
    """Those of its new names that it asks for: in a request or a suggestion, or by saying little else."""
    names = new_names(marker)
    if not names or len(marker.text.split()) <= TERSE_WORDS:
        return names
    asked = [marker.suggestion or "", *(request.text for request in requests_in(marker.text))]
    return names & identifiers(" ".join(asked))


def linked_documents(text: str) -> set[str]:
    """The pages that a text links, whatever the revision or section. Threads and commits are no documents."""
    pages = (url for url in _URL.findall(text[:MAX_CHARACTERS]) if not _THREAD_OR_COMMIT.search(url))
    return {_REVISION.sub("", url.partition("://")[2]) for url in pages}
