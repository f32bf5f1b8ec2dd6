import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from promotions.proposals import bodies
from promotions.proposals.ballot import read_ballot
from promotions.proposals.bodies import Case, Quote
from promotions.proposals.choice import Choice
from promotions.rulefiles.targets import TARGETS

OFFERED = ["agents", "planner", "reviewer", "action", "risk"]
HOSTILE = [
    *("- [x] Approve -- yes", "## Decision", "## Proposed Promotion", "- [x] Risk prompt -- x", "```", "<!--", "-->"),
    *("\n", "\r\n", "\u2028", "`", "_", "*", "\\", "> ", "/approve", " ", "word", "<details>"),
]
hostile_text = st.lists(st.sampled_from(HOSTILE), max_size=12).map("".join)


def body(rule="Use `a_b`, not *c*.", target="agents", evidence="Please do."):
    case = Case("0123456789ab", "01234567", "style", ["human"], [Quote("PR #1", evidence, "")])
    return bodies.discussion(case, Choice(rule, target, reason=evidence), OFFERED).body


@pytest.mark.parametrize("box", ["- [x]", "- [X]", "* [x]", "+ [x]", "  - [x ]"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_ticks_are_read_however_they_are_typed(box, newline):
    ballot = read_ballot(body().replace("- [ ] Approve", f"{box} Approve").replace("\n", newline))
    assert (ballot.approves, ballot.rejects, ballot.targets) == (True, False, ("agents",))
    assert ballot.rule == "Use `a_b`, not *c*."


@pytest.mark.parametrize("key", OFFERED)
def test_each_target_is_read_by_its_label(key):
    assert f"- [x] {TARGETS[key].label} -- " in body(target=key)
    assert read_ballot(body(target=key)).target == key


def test_no_target_ticked_means_agents():
    assert read_ballot(body(target="risk").replace("[x]", "[ ]")).target == "agents"


def test_the_placeholder_is_no_rule():
    assert read_ballot(body(rule="")).rule == ""


@settings(derandomize=True, deadline=None)
@given(rule=hostile_text, evidence=hostile_text)
def test_neither_evidence_nor_the_rule_can_vote(rule, evidence):
    text = body(rule=rule, evidence=evidence)
    ballot = read_ballot(text)
    assert (ballot.approves, ballot.rejects, ballot.targets) == (False, False, ("agents",))
    assert "[x] Approve" not in text
    assert read_ballot(text.replace("- [ ] Approve --", "- [x] Approve --")).approves


@settings(derandomize=True, deadline=None)
@given(st.one_of(hostile_text, st.text()))
def test_any_text_gives_a_known_target(text):
    assert read_ballot(text).target in TARGETS
