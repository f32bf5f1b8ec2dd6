import gzip
import io
import json
import tracemalloc
from dataclasses import replace
from itertools import permutations
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback.collect import exports, store
from feedback.collect.importing import ExportFile, NothingToImport, read_for, store_history
from feedback.models import Repository
from feedback.records import CommentKind, PullState

SITE = "https://github.com/acme/app"
USER = {"login": "maintainer", "type": "User"}


def rest_pull(number, **fields):
    return {
        "id": number,
        "number": number,
        "html_url": f"{SITE}/pull/{number}",
        "state": "closed",
        "title": "Ändern",
        "user": {"login": "contributor"},
        "labels": [{"id": 1, "name": "a"}, {"id": 2, "name": "b"}],
        "created_at": "2026-01-01T10:00:00Z",
        "updated_at": "2026-01-02T10:00:00Z",
        "merged_at": "2026-01-02T10:00:00Z",
        **fields,
    }


def rest_comment(github_id, number=1, anchor="discussion_r", **fields):
    return {
        "id": github_id,
        "html_url": f"{SITE}/pull/{number}#{anchor}{github_id}",
        "user": USER,
        "body": 'Use "ünïcode" ✓ },{"id": 1}\r\nplease',
        "created_at": "2026-01-01T12:00:00Z",
        **fields,
    }


OBJECTS = [rest_pull(1), rest_comment(11), rest_comment(12)]
LINES = "\n".join(json.dumps(each, ensure_ascii=False) for each in OBJECTS) + "\n"
PRETTY = json.dumps(OBJECTS, indent=2, ensure_ascii=False)
COMPACT = json.dumps(OBJECTS, separators=(",", ":"))


def history_of(*contents, repository=None):
    encoded = [
        each if isinstance(each, bytes) else (each if isinstance(each, str) else json.dumps(each)).encode()
        for each in contents
    ]
    sources = [ExportFile(f"file{index}", lambda each=each: io.BytesIO(each)) for index, each in enumerate(encoded)]
    return read_for(repository or Repository(full_name="Acme/App"), sources)


def read(*contents):
    history = history_of(*contents)
    return SimpleNamespace(records=list(history.records), warnings=history.warnings)


@pytest.fixture
def repository(db):
    return Repository.objects.create(full_name="acme/app")


def save(repository, *contents):
    return store_history(repository, history_of(*contents, repository=repository))


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(PRETTY, id="array"),
        pytest.param(json.dumps(OBJECTS[:1]) + json.dumps(OBJECTS[1:]) + "[]", id="paginate"),
        pytest.param(json.dumps([OBJECTS[:1], OBJECTS[1:], []]), id="slurp"),
        pytest.param("".join(json.dumps(each, indent=2) + "\n" for each in OBJECTS), id="jq"),
        pytest.param(json.dumps({"value": OBJECTS, "Count": 3}), id="powershell wrapper"),
        pytest.param(gzip.compress(LINES.encode()), id="gzip"),
        pytest.param(b"".join(gzip.compress(line.encode()) for line in LINES.splitlines(True)), id="joined gzip"),
        pytest.param(LINES.encode("utf-8-sig"), id="bom"),
        pytest.param(b"".join(line.encode("utf-8-sig") for line in LINES.splitlines(True)), id="joined boms"),
        pytest.param(PRETTY.replace("\n", "\r\n").encode("utf-16"), id="utf-16 crlf"),
        pytest.param(LINES.encode("utf-16-be"), id="utf-16 without a bom"),
        pytest.param(gzip.compress(LINES.encode("utf-16")), id="gzipped utf-16"),
    ],
)
def test_every_form_gives_the_same_records(content):
    history = read(content)
    assert (history.records, history.warnings) == (read(LINES).records, [])
    assert [record.body for record in history.records[1:]] == [OBJECTS[1]["body"]] * 2


@pytest.mark.parametrize(
    "content",
    [
        LINES.replace('"id": 11,', '"id": ,'),
        LINES.replace(LINES.splitlines()[1], LINES.splitlines()[1][:95]),
        LINES.replace(LINES.splitlines()[1], '{"id": 11, "user": '),
        LINES.replace(LINES.splitlines()[1], "gh: HTTP 502"),
        LINES.replace('"id": 11,', f'"id": {"1" * 5000},'),
        "".join(json.dumps(each, indent=2) + "\n" for each in OBJECTS).replace('"id": 11,', '"id": 11,,'),
        LINES.replace('"id": 11,', '"id": 11, "x": ' + "[" * 100_000),
    ],
    ids=["lines", "cut line", "cut before a value", "message", "long number", "jq", "deep"],
)
def test_a_broken_record_is_named_and_costs_only_itself(content):
    history = read(content)
    assert [getattr(record, "github_id", None) for record in history.records] == [None, 12]
    assert len(history.warnings) == 1
    assert history.warnings[0].startswith("file0: line ")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"created_at": "yesterday"}, "`created_at` is 'yesterday'"),
        ({"created_at": None}, "has no date"),
        ({"state": "closed."}, "`state` is refused"),
        ({"body": 5}, "`body` is not text"),
        ({"body": "a" * 300_000}, "longer than 262,144 characters"),
        ({"id": -1}, "`id` is not a whole number"),
        ({"html_url": None, "diff_hunk": ""}, "which pull request"),
    ],
)
def test_a_record_with_a_bad_field_is_named(fields, cause):
    history = read([rest_pull(1), rest_comment(11, **fields)])
    assert len(history.records) == 1
    assert cause in history.warnings[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "it is empty"),
        ("id,body\n1,hello\n", "it is not JSON"),
        (b"PK\x03\x04....", "zip archive"),
        (b"\x1f\x8bnonsense", "gzip data is damaged"),
        ({"message": "Bad credentials", "status": "401"}, "an error from GitHub: Bad credentials"),
        ([{"title": "Fix", "createdAt": "2026-01-01"}], "add `number,url,author`"),
        ([1], "not a pull request"),
        ([{"name": "x"}], "not a pull request"),
        ('{"name": "x",\n"rows": [\n{"a": 1},\n{"a": 2}\n]}', "not a pull request"),
        ([rest_pull(1, html_url="https://github.com/other/thing/pull/1")], "another repository, other/thing"),
    ],
)
def test_a_file_of_another_kind_is_named_and_skipped(content, cause):
    history = read(content, LINES)
    assert len(history.records) == 3
    assert cause in history.warnings[0]
    with pytest.raises(NothingToImport, match=cause):
        read(content)


def test_a_cut_off_download_keeps_its_first_part():
    content = gzip.compress("".join(json.dumps(rest_comment(n, body=str(n**9))) + "\n" for n in range(1, 900)).encode())
    history = read(content[: len(content) // 2])
    assert len(history.records) > 300
    assert "cut off" in history.warnings[0]


@pytest.mark.parametrize(
    ("content", "loss"),
    [
        (PRETTY.replace('"id": 11,', '"id": 11,,'), f"what follows up to line {len(PRETTY.splitlines())}"),
        (COMPACT.replace('"id":11,', '"id":oops,'), "the rest of that line"),
        (COMPACT[: COMPACT.index('"id":11,')], "the file is cut off"),
    ],
    ids=["pretty", "compact", "cut"],
)
def test_a_broken_array_keeps_its_first_part_and_names_the_loss(content, loss):
    history = read(content)
    assert len(history.records) == len(history.warnings) == 1
    assert loss in history.warnings[0]


def test_a_record_past_the_limit_is_skipped(monkeypatch):
    monkeypatch.setattr(exports, "MAX_RECORD_CHARACTERS", 200_000)
    history = read(json.dumps(rest_comment(9, padding="x" * 500_000)) + "\n" + LINES)
    assert len(history.records) == 3
    assert "longer than 200,000 characters" in history.warnings[0]


def test_text_in_another_encoding_is_read_with_a_warning():
    history = read(LINES.encode("cp1252", errors="replace"))
    assert len(history.records) == 3
    assert history.warnings == [
        "file0: line 1: not valid UTF-8; unreadable characters were replaced. Save it as UTF-8."
    ]


@pytest.mark.parametrize(
    "wrap", [list, lambda rows: [rows], lambda rows: {"value": rows}], ids=["array", "slurp", "wrapper"]
)
def test_reading_holds_neither_the_text_nor_the_records(wrap):
    content = json.dumps(wrap([rest_comment(n, body="🙂" + "x" * 20_000) for n in range(1, 500)])).encode()
    tracemalloc.start()
    try:
        assert sum(1 for _ in history_of(content).records) == 499
        assert tracemalloc.get_traced_memory()[1] < len(content) / 4
    finally:
        tracemalloc.stop()


def test_null_users_missing_fields_and_comments_without_their_pulls(repository):
    bare = {"id": 5, "pull_request_url": "https://api.github.com/repos/acme/app/pulls/7", "updated_at": "2026-03-01"}
    save(repository, [bare, rest_comment(6, 7, user=None, body=None), rest_comment(8, 7, body="NUL \0 half \ud83d")])
    assert list(repository.comments.order_by("github_id").values_list("author_login", "body")) == [
        ("", ""),
        ("", ""),
        ("maintainer", "NUL \ufffd half ?"),
    ]
    assert repository.pulls.get().is_placeholder
    save(repository, [rest_pull(7, updated_at="2020-01-01")])
    pull = repository.pulls.get()
    assert (pull.is_placeholder, pull.state, pull.comments.count()) == (False, PullState.MERGED, 3)


def test_importing_twice_changes_nothing(repository):
    assert save(repository, LINES) == "Read 1 PR, 2 comments; 3 new or changed."
    revision = Repository.objects.get().revision
    assert save(repository, OBJECTS[::-1]).endswith("nothing new.")
    assert Repository.objects.get().revision == revision


def test_an_older_export_does_not_undo_a_newer_one(repository):
    save(repository, [rest_comment(11, body="Edited.", updated_at="2026-02-01T00:00:00Z")])
    save(repository, [rest_comment(11)])
    assert repository.comments.get().body == "Edited."


def rest_review(github_id, body, state="CHANGES_REQUESTED", submitted_at="2026-01-01T12:00:00Z"):
    address = f"{SITE}/pull/1#pullrequestreview-{github_id}"
    return {
        "id": github_id,
        "html_url": address,
        "user": USER,
        "body": body,
        "state": state,
        "submitted_at": submitted_at,
    }


UNREDACTED = [rest_review(30, "Do not log Initech orders.")]


@pytest.mark.parametrize(
    "newer",
    [
        [rest_review(30, "Do not log a customer's orders.", "DISMISSED")],
        [rest_review(30, "Do not log a customer's orders."), rest_pull(1)],
        [rest_review(30, "Do not log a customer's orders."), rest_review(31, "", "APPROVED", "2026-01-05")],
        [rest_review(30, "Do not log [redacted] orders.")],
        [rest_review(30, "")],
    ],
    ids=["dismissed", "later pull", "later review", "undated", "blanked"],
)
def test_the_newer_version_of_a_review_wins_in_any_order(repository, newer):
    for exported in permutations([UNREDACTED, newer, UNREDACTED]):
        for imports in ([[each] for each in exported], [exported]):
            repository.pulls.all().delete()
            for files in imports:
                save(repository, *files)
            review = repository.comments.get(github_id=30)
            assert (review.body, review.review_state) == (newer[0]["body"], newer[0]["state"])


def test_a_review_that_cannot_be_dated_keeps_its_text_with_a_warning(repository):
    save(repository, [rest_review(30, "Do not log a customer's orders.")])
    history = history_of(UNREDACTED)
    store_history(repository, history)
    assert "Initech" not in repository.comments.get().body
    assert history.warnings[0].startswith("Kept the stored text of 1 comment, first on PR #1")


def test_a_stale_file_of_reviews_beside_fresh_pulls_does_not_undo_a_sync(repository):
    (review,) = read(UNREDACTED).records
    store.save(repository, [replace(review, body="Do not log orders.", seen_at=None)], is_current=True)
    save(repository, [*UNREDACTED, rest_pull(1)], [rest_pull(2, updated_at="2100-01-01")])
    assert repository.comments.get().body == "Do not log orders."


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("issue_updated_at", ["2026-01-02T10:00:00Z", "2026-01-03T10:00:00Z"])
def test_a_pull_that_is_also_in_the_list_of_issues_keeps_its_details(repository, order, issue_updated_at):
    as_pull = rest_pull(1, merge_commit_sha="a" * 40, head={"sha": "b" * 40, "ref": "cache"})
    as_issue = rest_pull(1, merged_at=None, updated_at=issue_updated_at, pull_request={})
    save(repository, *[[as_pull], [as_issue]][::order])
    save(repository, [as_issue])
    pull = repository.pulls.get()
    assert (pull.state, pull.merge_commit_sha, pull.head_ref) == (PullState.MERGED, "a" * 40, "cache")


def test_plain_issues_and_pending_reviews_are_left_out():
    on_issue = rest_comment(20, html_url=f"{SITE}/issues/9#issuecomment-20")
    pending = {"id": 30, "state": "PENDING", "html_url": f"{SITE}/pull/1#pullrequestreview-30"}
    on_pull = rest_comment(21, anchor="issuecomment-")
    history = read([on_issue, on_pull, rest_comment(31, pull_request_review_id=30)], [pending])
    assert [(record.kind, record.github_id) for record in history.records] == [(CommentKind.CONVERSATION, 21)]


def test_an_address_that_is_no_web_address_is_not_kept():
    (record,) = read([rest_pull(1, html_url="javascript:alert(1)")]).records
    assert record.url == ""


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["login", "date", "sha"]), inner),
    max_leaves=5,
)
KEYS = [*rest_pull(1), *rest_comment(1), "sha", "commit", "head", "base", "line", "state", "parents", "issue_url"]
KEYS += ["comment_data", "reviews", "comments", "author", "url", "mergeCommit", "files"]


@settings(derandomize=True, deadline=None)
@given(
    st.sampled_from([*OBJECTS, {"number": 1, "reviews": [{"id": "PRR_x"}]}]),
    st.dictionaries(st.sampled_from(KEYS), json_values, max_size=3),
    st.binary(max_size=30),
)
def test_no_file_stops_the_others(start, fields, junk):
    history = read(json.dumps(start | fields).encode() + junk, [rest_comment(99)])
    assert 99 in [getattr(record, "github_id", None) for record in history.records]
