import io
import random
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from benchmarks.comments import generate
from feedback.detect.engine import StaleIndex, corpus, detect, place, similar
from feedback.markers import STATED, MarkerRecord
from feedback.records import CommentKind

START = datetime(2024, 1, 1, tzinfo=UTC)
REQUESTS = {
    "clock": [
        "Use the injected clock instead of calling `datetime.now()`.",
        "Please take the time from the clock service, `datetime.now()` can't be faked in tests.",
        "We don't call datetime.now() directly; ask the clock.",
        "Could this get the current time from the injected clock?",
        "nit: `clock.now()` rather than `datetime.now()`",
    ],
    "audit": [
        "Every admin action has to write an audit log entry.",
        "This is missing the audit entry.",
        "Can you record this deletion in the audit log?",
        "Please add an audit trail record here, as the other admin endpoints do.",
        "Shouldn't we be auditing this action?",
    ],
    "tests": [
        "Please add a test for the error path.",
        "The failure case isn't covered by any test.",
        "Could you write a unit test for when this fails?",
        "Missing test coverage for the error handling.",
        "We need tests that exercise the failing branch.",
    ],
    "queries": [
        "This runs one query per order; prefetch them.",
        "N+1 queries here, use `select_related`.",
        "Please don't hit the database inside the loop.",
        "Fetch all of these in a single query before the loop.",
        "A query in a loop again, this will be slow with many rows.",
    ],
    "units": [
        "Put the unit in the name: `timeout_ms`.",
        "Is this seconds or milliseconds? Please add the unit to the variable name.",
        "Durations should have a unit suffix in their name.",
        "Rename to `delay_seconds` so that the unit is clear.",
        "The name should say which unit this duration is in.",
    ],
    "spanish": [
        "Por favor, añade una prueba para este caso.",
        "Falta una prueba para este cambio.",
        "¿Puedes añadir una prueba unitaria?",
        "Este caso necesita una prueba.",
        "Hay que escribir una prueba para esto.",
    ],
}
UNRELATED = [
    "The retry counter starts at one, so the last attempt is skipped.",
    "This diagram still shows the old gateway.",
    "Could the banner be dismissed with Escape?",
    "The invoice total ignores the discount when shipping is free.",
    "Gzip would shrink these uploads a lot.",
]
OPPOSITES = [
    (["Use lodash here."] * 5, ["Don't use lodash here."] * 5),
    (["Use tabs instead of spaces."] * 5, ["Use spaces instead of tabs."] * 5),
    (["Add the trailing semicolon."] * 5, ["Remove the trailing semicolon."] * 5),
    (
        [
            "Use `pathlib` here.",
            "Please use pathlib.",
            "We prefer pathlib.",
            "Switch to `pathlib`.",
            "Can you use pathlib?",
        ],
        [
            "Don't use `pathlib` here.",
            "Avoid pathlib.",
            "We never use pathlib.",
            "Stop using `pathlib`.",
            "No pathlib, please.",
        ],
    ),
]


def markers(texts, first=1, **fields):
    """One PR for each text, a week apart, by three reviewers in turn."""
    return [
        MarkerRecord(
            **{
                "key": f"inline:{number}:0",
                "number": number,
                "text": text,
                "created_at": START + timedelta(weeks=number % 50),
                "author": f"reviewer-{number % 3}",
                "category": "architecture",
                "path": f"src/part_{number}.py",
            }
            | fields
        )
        for number, text in enumerate(texts, first)
    ]


def keys(items):
    return {item.key for item in items}


def grouped(items):
    return [keys(group.members) for group in detect(items).groups]


@pytest.fixture(scope="module")
def sample():
    """Made-up markers, and the keys of each request that was planted among them."""
    items, planted = [], {}
    for position, comment in enumerate(generate(600)):
        key = f"inline:{10_000 + position}:0"
        text, created_at = comment["body"].partition("```")[0], datetime.fromisoformat(comment["created_at"])
        items.append(
            MarkerRecord(key, 1000 + comment["pr"], text, created_at, author=comment["author"], path=comment["path"])
        )
        if comment["request"]:
            planted.setdefault(comment["request"], set()).add(key)
    return items, planted


@pytest.mark.parametrize("name", REQUESTS)
def test_five_wordings_alone_are_one_group(name):
    five = markers(REQUESTS[name])
    assert grouped(five) == [keys(five)]


def test_several_requests_stay_apart_and_leave_the_rest_out():
    sets = [markers(texts, first=10 * position) for position, texts in enumerate(REQUESTS.values())]
    found = grouped([each for five in sets for each in five] + markers(UNRELATED, first=100))
    assert sorted(found, key=min) == sorted(map(keys, sets), key=min)


@pytest.mark.parametrize(("asked", "opposite"), OPPOSITES)
def test_opposite_requests_are_never_one_group(asked, opposite):
    first, second = markers(asked), markers(opposite, first=6)
    assert sorted(grouped(first + second), key=min) == sorted([keys(first), keys(second)], key=min)


@pytest.mark.parametrize(
    "texts",
    [
        UNRELATED,
        ["Same here.", "same here", "Ditto", "And here too.", "Same as above"],
        ["Is this needed?", "Is this still needed?", "Do we need this?", "is this necessary?", "Why is this needed?"],
        ["Please rebase.", "Needs rebase", "Could you rebase on main?", "Rebase please", "This needs a rebase."],
        ["typo", "Typo", "nit: typo", "Typo here.", "Small typo"],
        ["CI fails.", "CI is failing", "The CI failed.", "CI is red.", "Please fix the CI failure."],
        [""] * 5,
        [],
    ],
)
def test_what_states_no_shared_rule_makes_no_group(texts):
    assert grouped(markers(texts)) == []


def test_twelve_on_one_pr_count_once():
    twelve = markers([REQUESTS["clock"][0]] * 12, number=1)
    assert grouped(twelve) == []
    assert grouped(twelve + markers(REQUESTS["clock"][1:2], first=20)) == []
    everything = twelve + markers(REQUESTS["clock"][1:], first=20)
    assert grouped(everything) == [keys(everything)]


def test_four_are_not_padded_to_five_and_rank_after_five():
    four, five = markers(["Use the shared HTTP client."] * 4), markers(REQUESTS["audit"], first=10)
    groups = detect(four + five + markers(UNRELATED, first=20)).groups
    assert [keys(group.members) for group in groups] == [keys(five), keys(four)]
    assert all(0 < group.score <= 1 for group in groups)
    assert all(1 <= len(group.reasons) <= 3 for group in groups)
    assert "only a few times" in " ".join(groups[1].reasons)


def test_bare_suggestions_group_by_their_edit():
    edits = [
        markers([""], first=number, code=f"var {name} = {number};", suggestion=f"const {name} = {number};")[0]
        for number, name in enumerate(["total", "width", "retries", "offset", "limit"])
    ]
    [group] = detect(edits).groups
    assert keys(group.members) == keys(edits)
    assert {member.text for member in group.members} == {""}


def test_a_member_quotes_the_sentence_that_makes_the_request():
    request = "Please write an audit log entry for this."
    long = markers(
        [f"Thanks for the quick fix. {request} The banner colour looks odd."], first=9, kind=CommentKind.REVIEW
    )
    [group] = detect(markers(REQUESTS["audit"]) + long).groups
    assert {member.key: member.text for member in group.members}[long[0].key] == request
    closeness = [member.closeness for member in group.members]
    assert closeness == sorted(closeness, reverse=True)
    assert 0 < closeness[-1] < closeness[0] <= 1


@pytest.mark.parametrize("in_cells", [False, True])
def test_planted_requests_lead_in_a_sample(sample, monkeypatch, in_cells):
    if in_cells:
        monkeypatch.setattr(corpus, "EXHAUSTIVE", 400)
        monkeypatch.setattr(corpus, "CELL_SIZE", 80)
    items, planted = sample
    top = grouped(items)[:10]
    found = {name for name, own in planted.items() for group in top if len(group & own) >= 0.8 * len(group)}
    assert len(found) >= 8


def test_neither_order_nor_threads_change_the_result(sample):
    items = sample[0]
    with threadpool_limits(4):
        shuffled = detect(random.Random(1).sample(items, len(items)))
    assert shuffled.groups == detect(items).groups


def test_odd_text_is_read():
    odd = ["`" * 50_000, "a" * 50_000, "not " * 20_000, "\0\u202e🙂", "replace " * 9000, "测试" * 500, "a.-" * 9000]
    five = markers(REQUESTS["clock"], first=20)
    assert grouped(markers(odd) + five) == [keys(five)]


def test_new_markers_are_placed_in_their_group_or_nowhere():
    detection = detect(markers(REQUESTS["clock"]) + markers(REQUESTS["audit"], first=10))
    audit = next(position for position, group in enumerate(detection.groups) if "inline:10:0" in keys(group.members))
    new = markers(["This admin action needs an audit log entry too.", *UNRELATED], first=50)
    assert [(position, member.key) for position, member in place(detection.index, new)] == [(audit, new[0].key)]


def test_the_opposite_request_is_not_placed():
    index = detect(markers(["Use lodash here."] * 5)).index
    new = markers(["Please use lodash.", "Don't use lodash here."], first=50)
    assert [member.key for _, member in place(index, new)] == [new[0].key]


def test_an_index_of_another_layout_or_a_damaged_one_is_stale():
    index = detect(markers(REQUESTS["clock"])).index
    arrays = dict(np.load(io.BytesIO(index)))
    arrays["header"] = np.append(5, arrays["header"])
    newer = io.BytesIO()
    np.savez(newer, **arrays)
    for stale in (newer.getvalue(), index[:100], b"", b"not an index"):
        with pytest.raises(StaleIndex):
            place(stale, markers(UNRELATED))


def test_a_typed_rule_gathers_its_evidence_and_takes_new_markers():
    audit = markers(REQUESTS["audit"])
    rule = markers(["Write an audit log entry for admin actions."], first=900)
    unasked = markers(["Compress images before committing them."], first=901)
    detection = detect(audit + markers(REQUESTS["clock"] + UNRELATED, first=10), seeds=[unasked, rule, []])
    assert [keys(members) for members in detection.gathered] == [set(), keys(audit), set()]
    placed = place(detection.index, markers(["Needs an audit log entry."], first=50))
    assert len(detection.groups) + 1 in [position for position, _ in placed]


@pytest.mark.parametrize(("asked", "opposite"), OPPOSITES)
def test_a_seed_never_gathers_the_opposite(asked, opposite):
    first, second = markers(asked), markers(opposite, first=6)
    gathered = detect(first + second, seeds=[first[:1], second[:1]]).gathered
    assert [keys(members) for members in gathered] == [keys(first), keys(second)]


@pytest.mark.parametrize("rule", ["Send mail through `postbag`.", "Register every new flag with Flagpole."])
def test_a_typed_rule_gathers_by_its_exact_terms_too(rule):
    term = rule.split()[-1].rstrip(".")
    far = markers([f"The retry counter starts at one, so the last attempt is skipped, and {term} would count it."])
    typed = markers([rule], key=STATED)
    gathered = detect(
        far + markers(UNRELATED[1:] + REQUESTS["audit"], first=10), seeds=[typed, markers([rule], 90)]
    ).gathered
    assert [keys(members) for members in gathered] == [keys(far), set()]


def test_a_ban_gathers_no_request_that_keeps_what_it_names():
    keeping = markers(["Pass the timeout to `flush_outbox`.", "`flush_outbox` should get a docstring."])
    against = markers(["Please don't call `flush_outbox` here."], first=10)
    ban = markers(["Never call `flush_outbox`."], key=STATED)
    (gathered,) = detect(keeping + against + markers(UNRELATED, first=20), seeds=[ban]).gathered
    assert keys(gathered) == keys(against)


def test_a_typed_rule_does_not_gather_its_opposite_by_its_terms():
    typed = markers(["Use `outbox_relay`."], key=STATED)
    assert detect(markers(["Don't use `outbox_relay` here.", *UNRELATED]), seeds=[typed]).gathered == [[]]


def test_similar_lists_the_nearest_first_without_the_examples():
    clock = markers(REQUESTS["clock"])
    candidates = markers(UNRELATED + REQUESTS["audit"], first=10) + clock
    assert keys(similar(clock[:2], candidates, limit=3)) == keys(clock[2:])
    assert similar([], candidates) == similar(clock, []) == []


def test_importing_the_package_loads_no_numerical_library():
    code = "import sys, feedback.detect.engine; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
