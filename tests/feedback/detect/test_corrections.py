import pytest

from feedback.detect import corrections, similar
from feedback.detect.journal import CorrectionError
from feedback.detect.successors import successor_of
from feedback.models import DetectionState, FormerPattern
from promotions.decisions.service import reject
from promotions.decisions.triage import add_note, history_of, merge_patterns, undo_correction
from promotions.inbox import view_counts
from promotions.transitions import DecisionError
from tests.builders import LEAD, LOGGER, TRANSLATE, advance, asked, imported

pytestmark = pytest.mark.django_db


@pytest.fixture
def repository(replayed):
    others = ["Rename `x` to `total`.", "LGTM"]
    records = asked(TRANSLATE[:6]) + asked(LOGGER[:5], first_number=11) + asked(others, first_number=21)
    return replayed(lambda: imported(records))


def holding(repository, number):
    return repository.patterns.get(evidence__marker__number=number)


def on(repository, *numbers):
    return list(repository.markers.filter(number__in=numbers))


def groups(repository):
    patterns = repository.patterns.current()
    return {pattern.pk: sorted(pattern.evidence.values_list("marker__number", flat=True)) for pattern in patterns}


def lasting_groups(repository):
    """The groups, after checking that they outlive a run and then a rebuild from nothing but the comments."""
    at_once = groups(repository)
    advance(repository)
    assert groups(repository) == at_once
    repository.markers.all().delete()
    DetectionState.objects.all().delete()
    advance(repository)
    kept = set(repository.patterns.current().filter(is_kept=True).values_list("pk", flat=True))
    assert {pk: groups(repository)[pk] for pk in kept} == {pk: at_once[pk] for pk in kept}
    assert sorted(groups(repository).values()) == sorted(at_once.values())
    return sorted(at_once.values())


def test_removed_evidence_stays_out_and_can_be_put_back(repository):
    pattern = holding(repository, 1)
    corrections.remove_evidence(pattern, on(repository, 6), LEAD)
    assert lasting_groups(repository)[0] == [1, 2, 3, 4, 5]
    assert on(repository, 6)[0] in similar.similar_markers(pattern)
    corrections.add_evidence(pattern, on(repository, 6), LEAD)
    assert lasting_groups(repository)[0] == [1, 2, 3, 4, 5, 6]


def test_similar_comments_are_sought_among_the_latest_but_removed_ones_are_always_offered(repository, monkeypatch):
    pattern = holding(repository, 1)
    corrections.remove_evidence(pattern, on(repository, 1), LEAD)
    pattern.evidence.filter(marker__number__in=(2, 6)).delete()
    assert {marker.number for marker in similar.similar_markers(pattern)} >= {1, 2, 6}
    monkeypatch.setattr(similar, "MOST_SEARCHED", repository.markers.filter(number__gte=6).count())
    assert {marker.number for marker in similar.similar_markers(pattern)} & {1, 2, 6} == {1, 6}


def test_similar_patterns_are_the_others_that_have_the_words(repository):
    translate, logger = holding(repository, 1), holding(repository, 11)
    assert similar.similar_patterns(translate) == similar.similar_patterns(translate, "LOGGER") == [logger]
    assert similar.similar_patterns(logger) == [translate]
    assert similar.similar_patterns(translate, "zebra") == []


def test_added_evidence_stays_in(repository):
    corrections.add_evidence(holding(repository, 1), on(repository, 21), LEAD)
    assert lasting_groups(repository)[0] == [1, 2, 3, 4, 5, 6, 21]


def test_a_merge_lasts_and_both_halves_still_grow(repository):
    corrections.merge(holding(repository, 11), holding(repository, 1), LEAD)
    assert lasting_groups(repository) == [[1, 2, 3, 4, 5, 6, 11, 12, 13, 14, 15]]
    imported(asked([TRANSLATE[6], LOGGER[5]], first_number=30))
    assert repository.patterns.current().get().pr_count == 13


def test_a_merge_keeps_the_pattern_that_was_decided_on(repository):
    decided, other = holding(repository, 11), holding(repository, 1)
    reject(decided, "No.", LEAD)
    assert merge_patterns(decided, other, LEAD) == decided


def test_two_decisions_are_not_merged(repository):
    patterns = holding(repository, 11), holding(repository, 1)
    for pattern in patterns:
        reject(pattern, "No.", LEAD)
    with pytest.raises(DecisionError, match="Both patterns have been decided"):
        merge_patterns(*patterns, LEAD)


def test_a_split_lasts(repository):
    corrections.split(holding(repository, 1), on(repository, 4, 5, 6), LEAD)
    assert lasting_groups(repository)[:2] == [[1, 2, 3], [4, 5, 6]]
    with pytest.raises(CorrectionError, match="not all of it"):
        corrections.split(holding(repository, 1), on(repository, 1, 2, 3), LEAD)


def test_categories_stay_as_people_set_them(repository):
    corrections.set_pattern_category(holding(repository, 1), "security", LEAD)
    corrections.set_marker_category(on(repository, 21)[0], "process", LEAD)
    corrections.set_marker_category(on(repository, 6)[0], "none", LEAD)
    assert lasting_groups(repository)[0] == [1, 2, 3, 4, 5]
    assert (holding(repository, 1).category, on(repository, 21)[0].category) == ("security", "process")


def test_a_pattern_can_start_from_a_comment_that_was_passed_over(repository):
    marker = corrections.marker_of(repository.comments.get(number=22))
    corrections.start_from_markers(repository, [marker], LEAD)
    assert [22] in lasting_groups(repository)


def test_undoing_a_start_leaves_the_comment_passed_over_unless_another_pattern_has_taken_it(repository):
    comment = repository.comments.get(number=22)
    corrections.start_from_markers(repository, [corrections.marker_of(comment)], LEAD)
    advance(repository)
    undo_correction(repository.corrections.get(), LEAD)
    assert (on(repository, 22), repository.category_corrections.count()) == ([], 0)

    started = corrections.start_from_markers(repository, [corrections.marker_of(comment)], LEAD)
    corrections.add_evidence(holding(repository, 1), on(repository, 22), LEAD)
    undo_correction(repository.corrections.get(started=started), LEAD)
    repository.pulls.update(is_classified=False)
    assert [1, 2, 3, 4, 5, 6, 22] in lasting_groups(repository)


def test_a_typed_rule_gathers_its_own_evidence_and_keeps_its_words():
    repository = imported(asked(TRANSLATE[:6]) + asked(LOGGER[:3], first_number=11))
    emerging, rule = holding(repository, 11), "Log with `logger` instead of `print()`."
    pattern = corrections.start_from_markers(repository, (), LEAD, rule)
    advance(repository)
    pattern.refresh_from_db()
    assert (pattern.rule, pattern.is_gathering, groups(repository)[pattern.pk]) == (rule, False, [11, 12, 13])
    assert successor_of(FormerPattern.objects.get(pk=emerging.pk)) == pattern
    assert len(lasting_groups(repository)) == 2


@pytest.mark.parametrize(("rule", "mentions"), [("Add a changelog entry.", 2), ("Add a `changelog` entry.", 3)])
def test_a_typed_rule_gathers_no_comment_that_only_shares_its_topic(rule, mentions):
    topic = [
        "Why does the changelog job run twice on every push? Cancel the older run.",
        "Sort these imports, the changelog parser comes before the release helper.",
        "The changelog script crashes on an empty tag list, so guard against that.",
    ][:mentions]
    repository = imported(
        asked(["Please add a changelog entry for this.", *topic]) + asked(LOGGER[:3], first_number=11)
    )
    pattern = corrections.start_from_markers(repository, (), LEAD, rule)
    advance(repository)
    assert groups(repository)[pattern.pk] == [1]


def test_starting_a_pattern_never_deletes_an_open_one_or_makes_two(repository):
    logger, before = holding(repository, 11), groups(repository)
    assert corrections.start_from_markers(repository, on(repository, 12), LEAD) == logger
    assert corrections.start_from_markers(repository, (), LEAD, logger.rule.upper()) == logger
    assert len({corrections.start_from_markers(repository, on(repository, 21), LEAD) for _ in range(2)}) == 1
    rule = "Log with `logger` instead of `print()`."
    assert similar.patterns_like(repository, rule) == [logger]
    assert similar.patterns_like(repository, "Squash the commits before merging.") == []
    corrections.start_from_markers(repository, (), LEAD, rule)
    advance(repository)
    assert before.items() <= groups(repository).items()


def test_a_comment_started_with_its_own_rule_leaves_the_rule_of_the_pattern_that_holds_it(repository):
    logger = holding(repository, 11)
    corrections.set_pattern_rule(logger, "Never print.", LEAD)
    own = corrections.start_from_markers(repository, on(repository, 12), LEAD, "Log by module.")
    advance(repository)
    rules = dict(repository.patterns.values_list("pk", "rule"))
    assert (rules[logger.pk], rules[own.pk], len(groups(repository)[logger.pk])) == (
        "Never print.",
        "Log by module.",
        5,
    )


def test_an_emptied_pattern_stays_empty_and_does_not_come_back(repository):
    pattern = holding(repository, 11)
    corrections.remove_evidence(pattern, on(repository, 11, 12, 13, 14, 15), LEAD)
    assert lasting_groups(repository) == [[], [1, 2, 3, 4, 5, 6]]
    assert repository.patterns.get(pk=pattern.pk).rule == pattern.rule
    assert sum(view_counts(repository.patterns.all()).values()) == 1


def chosen(repository):
    columns = ("pk", "rule", "category", "kind", "pr_count")
    return groups(repository), set(repository.patterns.current().values_list(*columns))


CORRECTIONS = {
    "remove": lambda r: corrections.remove_evidence(holding(r, 1), on(r, 5, 6), LEAD),
    "empty": lambda r: corrections.remove_evidence(holding(r, 11), on(r, 11, 12, 13, 14, 15), LEAD),
    "add": lambda r: corrections.add_evidence(holding(r, 1), on(r, 21), LEAD),
    "merge": lambda r: merge_patterns(holding(r, 11), holding(r, 1), LEAD),
    "split": lambda r: corrections.split(holding(r, 1), on(r, 4, 5, 6), LEAD),
    "start": lambda r: corrections.start_from_markers(r, on(r, 21), LEAD),
    "type": lambda r: corrections.start_from_markers(r, (), LEAD, "Squash the commits."),
    "reword": lambda r: corrections.set_pattern_rule(holding(r, 1), "Translate it.", LEAD),
    "category": lambda r: corrections.set_pattern_category(holding(r, 1), "security", LEAD),
    "kind": lambda r: corrections.set_pattern_kind(holding(r, 1), "tool", LEAD),
    "marker": lambda r: corrections.set_marker_category(on(r, 6)[0], "none", LEAD),
}


@pytest.mark.parametrize("name", CORRECTIONS)
def test_every_correction_can_be_undone_once(repository, name):
    before = chosen(repository)
    CORRECTIONS[name](repository)
    advance(repository)
    assert chosen(repository) != before
    correction = repository.corrections.get()
    undo_correction(correction, LEAD)
    if name != "marker":  # Nobody has acted on that marker's pattern, so it takes detection to put it back there.
        assert chosen(repository) == before
    advance(repository)
    assert chosen(repository) == before
    with pytest.raises(CorrectionError, match="already been undone"):
        corrections.undo(correction, LEAD)


def test_a_merge_keeps_what_people_chose_and_unmerging_gives_it_back(repository):
    source, into = holding(repository, 11), holding(repository, 1)
    corrections.set_pattern_rule(source, "Never print.", LEAD)
    corrections.set_pattern_category(source, "security", LEAD)
    add_note(source, "Ask the team.", LEAD)
    merge_patterns(source, into, LEAD)
    merged = repository.corrections.last()
    assert repository.patterns.current().values_list("rule", "category").get() == ("Never print.", "security")
    assert [event.detail for event in history_of(into)] == ["Ask the team."]
    corrections.remove_evidence(into, on(repository, 6), LEAD)
    undo_correction(merged, LEAD)
    assert lasting_groups(repository) == [[1, 2, 3, 4, 5], [11, 12, 13, 14, 15]]
    assert (holding(repository, 1).rule, holding(repository, 11).rule) == (into.rule, "Never print.")
    assert (history_of(into).count(), history_of(source).count()) == (0, 1)


def test_undoing_leaves_alone_what_others_have_done_since(repository):
    for category in ("security", "process"):
        corrections.set_pattern_category(holding(repository, 1), category, LEAD)
    with pytest.raises(DecisionError, match="changed the same thing since"):
        undo_correction(repository.corrections.first(), LEAD)
    reject(corrections.split(holding(repository, 1), on(repository, 5, 6), LEAD), "No.", LEAD)
    with pytest.raises(DecisionError, match="so it stays"):
        undo_correction(repository.corrections.last(), LEAD)


def test_evidence_cannot_come_from_another_repository(repository):
    other = imported(asked(LOGGER[:1]), name="acme/private")
    with pytest.raises(CorrectionError, match="own repository"):
        corrections.add_evidence(holding(repository, 1), on(other, 1), LEAD)
