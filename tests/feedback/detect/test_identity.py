"""Which stored pattern each group is. A marker's key is one letter, and each is on a PR of its own."""

from string import ascii_lowercase

from feedback.detect.engine import Group, Member
from feedback.detect.identity import Kept, assign

DECIDED, OTHER = 1, 2


def members(keys):
    return tuple(Member(key, 0.5, f"Text of {key}.") for key in keys)


def kept(pinned, gathered, pk=DECIDED, **fields):
    return Kept(pk, members(pinned), frozenset(), members(gathered), **{"is_shaped": False} | fields)


def assigned(groups, patterns, *, open_patterns=None):
    undecided = open_patterns or {}
    numbers = {key: number for number, key in enumerate(ascii_lowercase)}
    found = assign([Group(members(keys), 0.5, ()) for keys in groups], patterns, undecided, numbers, 3, undecided)
    return {each.pattern_id: "".join(sorted(each.members)) for each in found}


def test_a_pattern_that_detection_still_finds_grows_with_its_group_alone():
    assert assigned(["abcdef"], [kept("abcde", gathered="abxyz")]) == {DECIDED: "abcdef"}


def test_it_gathers_when_detection_has_lost_it_or_a_person_shaped_it():
    assert assigned([], [kept("abcde", gathered="abxy")]) == {DECIDED: "abcdexy"}
    assert assigned(["abcdef"], [kept("abcde", gathered="abxy", is_shaped=True)]) == {DECIDED: "abcdefxy"}


def test_a_new_group_that_rewords_a_decided_pattern_joins_it():
    assert assigned(["abcde", "vwxyz"], [kept("abcde", gathered="vwx")]) == {DECIDED: "abcdevwxyz"}


def test_a_new_group_that_makes_another_stock_request_does_not():
    redundant, wanted = "This comment is redundant.", "Please add a comment that explains why."
    texts = dict.fromkeys("abcde", redundant) | dict.fromkeys("vwxyz", wanted)
    held, other = (tuple(Member(key, 0.5, texts[key]) for key in keys) for keys in ("abcde", "vwxyz"))
    pattern = Kept(DECIDED, held, frozenset(), other, is_shaped=False)
    found = assign([Group(each, 0.5, ()) for each in (held, other)], [pattern], {}, {key: ord(key) for key in texts}, 3)
    assert {each.pattern_id: "".join(each.members) for each in found} == {DECIDED: "abcde", None: "vwxyz"}


def test_an_open_pattern_loses_nothing_to_one_that_resembles_it_not_even_its_newest_comment():
    for groups in (["abcde", "uvwxyz"], ["uvwxyz"]):
        found = assigned(groups, [kept("abcde", gathered="uvwx")], open_patterns={OTHER: "vwxyz"})
        assert found == {DECIDED: "abcde", OTHER: "uvwxyz"}


def test_two_decided_patterns_do_not_take_each_others_new_comments():
    patterns = [kept("abcde", gathered="u"), kept("vwxyz", gathered="f", pk=OTHER)]
    assert assigned(["abcdef", "uvwxyz"], patterns) == {DECIDED: "abcdef", OTHER: "uvwxyz"}


def test_a_typed_rule_takes_nothing_from_an_open_pattern():
    typed = kept("", gathered="vwx", is_shaped=True)
    assert assigned(["vwxyz"], [typed], open_patterns={OTHER: "vwxyz"}) == {DECIDED: "", OTHER: "vwxyz"}
