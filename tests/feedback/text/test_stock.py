import time
from pathlib import Path

import pytest
import yaml

from feedback.text.stock import BY_NAME, MAX_CHARACTERS, STOCK_REQUESTS, shared_stock_request

EXAMPLES = yaml.safe_load(Path(__file__).with_name("stock.yml").read_text(encoding="utf-8"))


def examples(kind):
    return [(name, comment) for name, kinds in EXAMPLES.items() for comment in kinds.get(kind, ())]


def rule_for(*texts):
    stock_request = shared_stock_request(texts)
    return stock_request.rule if stock_request else ""


@pytest.mark.parametrize(("name", "comment"), examples("asks"))
def test_a_common_request_is_recognised(name, comment):
    assert shared_stock_request([comment, comment]) == BY_NAME[name]


@pytest.mark.parametrize(("name", "comment"), examples("misses"))
def test_a_near_miss_does_not_make_the_request(name, comment):
    assert BY_NAME[name].stance_of(comment) <= 0


def test_every_entry_can_be_reached():
    assert {name for name, _ in examples("asks")} == set(BY_NAME)


def test_no_two_entries_share_a_wording():
    rules = [each.rule for each in STOCK_REQUESTS if each.rule]
    assert len(rules) == len(set(rules))


@pytest.mark.parametrize("filler", ["a", " ", "a ", ".", "`", "use the ", "move test ", "don't add "])
def test_repetitive_text_does_not_make_a_cue_backtrack(filler):
    started = time.process_time()
    for each in STOCK_REQUESTS:
        each.stance_of(f"{each.about[0]} {filler * MAX_CHARACTERS}")
    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    "comment",
    [
        "don't add braces",
        "we shouldn't return early",
        "use concatenation instead of using f-strings",
        "please do not squash",
        "this can't be const",
        "it is not unused",
        "unused, but keep it for plugins",
        "the grammar allows a trailing keyword",
        "use brace initialization",
    ],
)
def test_the_opposite_request_or_a_lookalike_gets_no_stock_wording(comment):
    assert rule_for(comment, comment) == ""


def test_a_divided_team_gets_no_stock_wording():
    assert rule_for("return early", "early return?", "avoid early returns") == ""


def test_an_aside_in_few_comments_gets_no_stock_wording():
    assert rule_for("typo", "typo", *["close the cursor"] * 10) == ""
