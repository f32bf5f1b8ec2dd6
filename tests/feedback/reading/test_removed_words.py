"""What a model wrote about a comment goes when that comment's words do."""

import json
from dataclasses import replace

import pytest
from django.utils import timezone

from feedback.collect import store
from feedback.detect import corrections
from feedback.reading.planning import plan_questions
from feedback.reading.questions import open_questions, take_answer, text_of
from feedback.reading.service import switch_on
from promotions.decisions.service import reject
from tests import model_standin
from tests.builders import LEAD, advance, asked, imported, places_that_hold, promotion_of
from tests.model_standin import MONEY, answer

# No comment has the model's word "customer", and no sentence has the joined rule's word "client".
SENTENCE = "Bill the customer Initech in whole cents."
JOINED = "Keep amounts in `Money`, as the client Initech demands."
BODIES = ["Please use `Money`, not a float."] * 3 + ["Please round this down, as Initech was overcharged."] * 2


@pytest.fixture
def repository(db, monkeypatch):
    monkeypatch.setitem(model_standin.RULES, "Initech", SENTENCE)
    monkeypatch.setattr(model_standin, "JOINED", {SENTENCE: JOINED, MONEY: JOINED})
    return imported(asked(BODIES))


def answer_round(repository):
    plan_questions(repository)
    for question in open_questions(repository):
        take_answer(question, json.dumps(answer(text_of(question))), "small")
    advance(repository)


def read(repository, rounds=2):
    switch_on(repository, LEAD, use_endpoint=False)
    for _ in range(rounds):
        answer_round(repository)


def delete(repository, *numbers):
    store.remove_comments_not_in(repository, dict.fromkeys(numbers, ()))


def edit(repository, *numbers):
    records = [comment.to_record() for comment in repository.comments.filter(number__in=numbers)]
    store.save(repository, [replace(each, body="Please round this.", updated_at=timezone.now()) for each in records])


def places():
    return set().union(*map(places_that_hold, ["Initech", "customer", "client"]))


@pytest.mark.parametrize("remove", [delete, edit])
@pytest.mark.parametrize("is_enabled", [True, False])
def test_no_table_keeps_a_sentence_whose_comments_are_gone(repository, remove, is_enabled):
    read(repository)
    corrections.keep(repository.patterns.get(rule=JOINED))
    assert places() >= {"Reading", "Question", "SentenceGroup", "Evidence", "Pin", "Pattern"}
    repository.enabled = is_enabled
    repository.save()
    remove(repository, 4, 5)
    advance(repository)
    assert places() == set()


def test_the_rest_stays_one_pattern_and_is_worded_anew(repository, monkeypatch):
    read(repository)
    pattern = repository.patterns.get(rule=JOINED)
    delete(repository, 4, 5)
    monkeypatch.setattr(model_standin, "JOINED", {MONEY: "Hold each amount in `Money`."})
    advance(repository)
    assert repository.patterns.get(pk=pattern.pk).rule == MONEY
    answer_round(repository)
    assert repository.patterns.get(pk=pattern.pk).rule == "Hold each amount in `Money`."


def test_a_sentence_stays_while_another_comment_is_behind_it(repository):
    read(repository)
    delete(repository, 4)
    advance(repository)
    plan_questions(repository)
    assert repository.patterns.get(rule=JOINED).pr_count == 4
    assert not open_questions(repository)


def test_a_question_that_waits_is_asked_without_the_sentence(repository):
    read(repository, rounds=1)
    plan_questions(repository)
    assert SENTENCE in text_of(open_questions(repository).get())
    delete(repository, 4, 5)
    advance(repository)
    plan_questions(repository)
    assert MONEY in text_of(open_questions(repository).get())
    assert places() == set()


def test_a_kept_pattern_loses_the_models_wording_with_its_last_comment(db):
    repository = imported(asked(["No float for `Money`, please."] * 5))
    read(repository)
    corrections.keep(repository.patterns.get(rule=MONEY))
    repository.comments.update(body="No.")  # So that the wording shares no word with what is removed.
    delete(repository, 1, 2, 3, 4, 5)
    advance(repository)
    assert places_that_hold("amounts") == set()


def test_a_rejected_draft_goes_too(repository):
    read(repository)
    promotion = reject(repository.patterns.get(rule=JOINED), "No.", LEAD)
    delete(repository, 1, 4)
    assert str(promotion_of(promotion.pattern)) == JOINED
    delete(repository, 5)
    advance(repository)
    assert places() == set()
    assert promotion_of(promotion.pattern).state == "rejected"


def test_a_rejected_rule_that_a_person_typed_stays(repository):
    read(repository)
    pattern = repository.patterns.get(rule=JOINED)
    corrections.set_pattern_rule(pattern, "Never overcharge Initech.", LEAD)
    reject(pattern, "No.", LEAD)
    delete(repository, 4, 5)
    assert promotion_of(pattern).rule == "Never overcharge Initech."


def test_a_pattern_that_was_merged_away_loses_the_sentence(repository):
    read(repository)
    other = corrections.start_from_markers(repository, [], LEAD, "Count cents.")
    corrections.merge(repository.patterns.get(rule=JOINED), other, LEAD)
    delete(repository, 4, 5)
    advance(repository)
    assert places() == set()
