import json
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from promotions.impact.replay import replay
from promotions.impact.statistics import Verdict
from tests.requirements import corpus_folder

OPENED = {number: datetime(2025, 1, 1, tzinfo=UTC) + timedelta(number) for number in range(600)}


def asked_on(*numbers):
    return [(number, OPENED[number] + timedelta(hours=1)) for number in numbers]


def test_a_burst_that_ends_by_itself_fools_only_the_naive_method():
    result = replay(OPENED, [asked_on(104, 103, 102, 101, 100)])
    assert (result.ours, result.naive) == ({Verdict.TOO_EARLY: 1}, {Verdict.WORKING: 1})


def test_a_real_fall_is_seen():
    assert replay(OPENED, [asked_on(*range(0, 300, 10))], threshold=30).ours == {Verdict.WORKING: 1}


def test_only_different_reviewed_pulls_count_towards_the_threshold():
    assert not replay(OPENED, [[*asked_on(1, 1, 2, 3, 4), (9999, OPENED[5])]]).ours


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


def history(folder):
    pulls = {pull["number"]: pull for pull in rows(folder / "pulls.jsonl")}
    opened_at, asked = {}, {}
    for name in ("review_comments", "reviews", "issue_comments"):
        for comment in rows(folder / f"{name}.jsonl"):
            number = int((comment.get("pull_request_url") or comment["issue_url"]).rpartition("/")[2])
            author = comment["user"] or {}
            if number in pulls and author.get("type") != "Bot" and author != pulls[number]["user"]:
                opened_at[number] = datetime.fromisoformat(pulls[number]["created_at"])
                if name == "review_comments":
                    asked[comment["id"]] = (number, datetime.fromisoformat(comment["created_at"]))
    conventions = json.loads((folder / "conventions.json").read_bytes())["conventions"]
    return opened_at, [[asked[each] for each in one["comments"] if each in asked] for one in conventions]


@pytest.mark.parametrize("threshold", [5, 8, 12])
def test_real_histories_in_which_nothing_changed_are_not_flattered(threshold):
    results = [replay(*history(key.parent), threshold) for key in corpus_folder().glob("*/conventions.json")]
    ours = sum((result.ours for result in results), Counter())
    naive = sum((result.naive for result in results), Counter())
    assert ours[Verdict.WORKING] <= 0.1 * ours.total() < naive[Verdict.WORKING]
