import unicodedata

import pytest

from benchmarks.library import CASES, fill
from feedback.actors import COMMAND_LINE
from feedback.library import decisions
from feedback.library.search import Filters, search
from feedback.models import Repository
from tests.builders import asked, day
from tests.library import ACCENTS, MONEY, MONEY_AGAIN, QUIET, SECRETS, entry_saying, with_library

pytestmark = pytest.mark.django_db


def found(repository, query="", **filters):
    return [entry.decision for entry in search([repository], query, Filters(**filters))]


def test_search_by_meaning_and_by_words():
    repository = with_library()
    expected = {
        "keep credentials out of logging": [SECRETS],
        "currency and floating point": [MONEY],
        "read_utf8_strict": [ACCENTS],
        "`read_utf8_strict()`": [ACCENTS],
        "read_utf16_strict": [],
        "resume": [ACCENTS],
        "RÉSUMÉ": [ACCENTS],
        unicodedata.normalize("NFD", "résumé"): [ACCENTS],
        "monet": [MONEY],
        "giraffe": [],
        "%": [],
        "\0\ud800 [": [],
    }
    assert {query: found(repository, query) for query in expected} == expected


def test_filters():
    repository = with_library(*asked([MONEY_AGAIN], 6, path="lib/tax.py"))
    assert found(repository, room="patterns") == [MONEY]
    assert found(repository, status="offered") == [QUIET]
    assert found(repository, tag="API") == [SECRETS]
    assert found(repository, "passwords", tag="ap") == []
    assert len(found(repository, person="@Maintainer")) == 3
    assert found(repository, person="main") == []
    assert found(repository, since=day(2).date(), until=day(2).date()) == [SECRETS]
    assert found(repository, pr=1) == found(repository, pr=6) == found(repository, path="lib/") == [MONEY]
    assert len(found(repository, path="src")) == 3
    assert found(repository, path="sr") == found(repository, path="SRC") == []


def test_search_sees_an_edit_at_once_and_stays_in_its_repository():
    repository, other = with_library(), with_library(name="acme/other")
    assert found(repository, "zeppelin") == []
    entry = entry_saying(MONEY, repository=repository)
    edit = decisions.EntryChanges("Moor the zeppelin", "Ropes.", "", "lessons", [])
    decisions.edit(entry, edit, COMMAND_LINE, decisions.version_of(entry))
    assert (found(repository, "zeppelin"), found(other, "zeppelin")) == (["Ropes."], [])


def test_the_benchmark_times_searches_that_find_something():
    repository = Repository.objects.create(full_name="acme/bench")
    fill(repository, 300)
    assert all(search([repository], *CASES[name]) for name in ("paraphrase", "accents", "no query"))
