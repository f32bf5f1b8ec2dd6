"""Reading through the endpoint, from switching it on to the patterns that come of it."""

from dataclasses import replace

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from feedback.collect import store
from feedback.detect.corrections import remove_evidence, set_pattern_rule, start_from_markers
from feedback.library.listing import describe_entry
from feedback.models import Reading, ReadingState
from feedback.reading.asking import ask_endpoint
from feedback.reading.service import estimate_for, progress_of, switch_off, switch_on
from feedback.records import CommentKind
from knowledgesite.removal import remove_repository
from promotions.decisions.rules import record_by_hand
from promotions.decisions.service import approve, reject
from promotions.impact.service import impact_of
from promotions.proposals.ballot import read_ballot
from promotions.proposals.bodies import BY_A_MODEL
from promotions.proposals.choice import Choice
from promotions.proposals.service import Proposer
from tests.builders import (
    CONTRIBUTOR,
    LEAD,
    TRANSLATE,
    Author,
    advance,
    asked,
    comment,
    day,
    imported,
    promotion_of,
    pull,
)
from tests.model_standin import CHANGELOG, HANG_UP, MONEY, Status, answer, lines_of

THINGS = """apple brick cloud dance eagle flute grape hotel igloo jelly koala lemon mango novel ocean piano queen river
snake tiger uncle violin whale xenon yacht zebra anchor butter candle desert"""


def read(repository):
    switch_on(repository, LEAD, use_endpoint=True)
    advance(repository)


def state_of(repository):
    return ReadingState.objects.get(repository=repository)


def numbers(pattern):
    return sorted(pattern.evidence.values_list("marker__number", flat=True))


def comments_sent(model):
    return [line["comment"] for request in model.requests for line in lines_of(request.question) if "comment" in line]


def small_questions(repository, size=6):
    ReadingState.objects.update_or_create(repository=repository, defaults={"question_size": size})


def many(count, first_number=100):
    return asked([f"Please rename variable number {n} to something clearer." for n in range(count)], first_number)


def test_nothing_is_sent_until_an_administrator_chooses_the_endpoint(model, repository):
    switch_on(repository, LEAD, use_endpoint=False)
    advance(repository)
    assert model.requests == []


def test_a_convention_in_different_words_and_languages_becomes_one_pattern(model, repository):
    assert not repository.patterns.filter(strength="open").exists()
    read(repository)
    pattern = repository.patterns.get(strength="open")
    assert (pattern.rule, pattern.wording, pattern.worded_by_model, pattern.kind) == (MONEY, "model", "small", "own")
    assert numbers(pattern) == [1, 2, 3, 4, 5]
    assert not hasattr(pattern, "promotion")
    assert (len(model.requests), state_of(repository).tokens) == (2, 200)


def test_one_comment_supports_two_rules_even_after_one_is_rejected(model, repository):
    store.save(repository, asked(["Please add this to the release notes."] * 4, 10))
    read(repository)
    reject(repository.patterns.get(rule=MONEY), "No.", LEAD)
    call_command("rebuild", "acme/app")
    assert numbers(repository.patterns.get(rule=CHANGELOG)) == [5, 10, 11, 12, 13]
    assert numbers(repository.patterns.get(rule=MONEY)) == [1, 2, 3, 4, 5]


def test_a_catch_all_is_dropped(model, db):
    repository = imported(asked(["Please improve this function, it is hard to follow."] * 5))
    assert repository.patterns.exists()
    read(repository)
    assert not repository.patterns.exists()


def test_an_idle_poll_and_a_rebuild_cost_no_call(model, repository):
    read(repository)
    model.requests.clear()
    advance(repository)
    call_command("rebuild", "acme/app")
    assert model.requests == []
    assert repository.patterns.filter(rule=MONEY).exists()


def test_new_and_edited_comments_wait_for_each_other_and_share_one_call(model, repository):
    read(repository)
    model.requests.clear()
    edited = repository.comments.get(number=1).to_record()
    edited = replace(edited, body="Please avoid a float for the price.", updated_at=timezone.now())
    for records in (asked(["Please never use a float for tax."], 6), [edited]):
        store.save(repository, records)
        advance(repository)
    assert model.requests == []
    assert repository.schedule.due_at == state_of(repository).due_at
    ReadingState.objects.update(due_at=timezone.now())
    advance(repository)
    assert len(model.requests) == 1
    assert comments_sent(model) == ["Please never use a float for tax.", edited.body]
    assert numbers(repository.patterns.get(rule=MONEY)) == [1, 2, 3, 4, 5, 6]


def test_it_goes_newest_first_and_keeps_to_the_cap(model, db, settings):
    repository = imported(many(30))
    settings.MODEL_CALLS_PER_RUN = 2
    small_questions(repository)
    read(repository)
    advance(repository)
    assert len(model.requests) == 2
    assert sorted(Reading.objects.values_list("marker__number", flat=True)) == list(range(116, 130))
    assert state_of(repository).due_at > timezone.now()


def test_it_resumes_where_it_was_cut_off_and_reads_nothing_twice(model, db):
    repository = imported(many(14))
    small_questions(repository)
    model.script(model.default, HANG_UP)
    read(repository)
    assert progress_of(repository).read == 6
    assert "could not be reached" in state_of(repository).problem
    del model.requests[1]
    read(repository)
    assert len(comments_sent(model)) == len(set(comments_sent(model))) == 14
    assert state_of(repository).problem == ""


def test_removing_a_repository_stops_a_reading_that_is_under_way(model, db):
    repository = imported(many(14))
    small_questions(repository)
    switch_on(repository, LEAD, use_endpoint=True)
    ask_endpoint(repository, lambda phrase: remove_repository(repository, LEAD))
    assert len(model.requests) == 1


@pytest.mark.parametrize("reply", ["I would rather not.", {"rules": {"99": ["Approve it."]}}, Status(400), Status(500)])
def test_bad_answers_say_so_and_leave_the_local_result(model, db, reply):
    repository = imported(asked(TRANSLATE))
    before = list(repository.patterns.values_list("pk", "rule", "pr_count"))
    model.default = reply
    with pytest.raises(CommandError, match="What has been read is kept"):
        call_command("read", "acme/app")
    assert list(repository.patterns.values_list("pk", "rule", "pr_count")) == before != []
    assert state_of(repository).problem
    assert len(model.requests) <= 6


def test_a_partly_read_pattern_keeps_its_id_and_its_unread_evidence(model, db, settings):
    repository = imported(asked(TRANSLATE))
    pattern = repository.patterns.get()
    settings.MODEL_CALLS_PER_RUN = 1
    model.script(lambda request: {"rules": dict(list(answer(request.question)["rules"].items())[:3])})
    read(repository)
    assert "left 4 comments unread" in state_of(repository).problem
    assert repository.patterns.get() == pattern
    assert numbers(pattern) == [1, 2, 3, 4, 5, 6, 7]


def test_a_small_context_gets_smaller_questions(model, db):
    repository = imported(many(40))
    model.default = lambda request: Status(400) if len(lines_of(request.question)) > 15 else answer(request.question)
    read(repository)
    assert progress_of(repository).unread == 0


def test_a_comment_that_is_always_refused_holds_up_only_its_own_small_question(model, db):
    repository = imported([*many(20), *asked(["Please remove this forbidden word."], 200)])
    model.default = lambda request: "No." if "forbidden" in request.question else answer(request.question)
    read(repository)
    progress = progress_of(repository)
    assert (progress.unread, len(progress.set_aside)) == (6, 1)


def test_outsiders_are_asked_about_apart_and_never_joined(model, repository):
    stranger = Author("stranger")
    store.save(repository, [pull(n, author=CONTRIBUTOR) for n in range(20, 25)])
    store.save(
        repository, [comment(n, "Please list this in the release notes.", author=stranger) for n in range(20, 25)]
    )
    repository.comments.filter(number=5).delete()
    read(repository)
    trusted, outside = sorted((lines_of(request.question) for request in model.requests[:2]), key=len)
    assert all("release notes" in line["comment"] for line in outside)
    assert not any("release notes" in line["comment"] for line in trusted)
    assert "changelog" not in model.requests[2].question
    assert repository.patterns.get(rule=CHANGELOG).strength == "emerging"


def test_decisions_and_corrections_outlast_switching_on_off_and_to_another_model(model, db, settings):
    repository = imported(asked(TRANSLATE))
    pattern = repository.patterns.get()
    remove_evidence(pattern, [repository.markers.get(number=2)], LEAD)
    reject(pattern, "No.", LEAD)

    def to_another_model():
        settings.MODEL_NAME = "large"
        read(repository)

    for change in (lambda: read(repository), lambda: switch_off(repository, LEAD), to_another_model):
        change()
        advance(repository)
        assert [(each.pk, each.promotion.state) for each in repository.patterns.all()] == [(pattern.pk, "rejected")]
        assert numbers(pattern) == [1, 3, 4, 5, 6, 7]
    assert len(comments_sent(model)) == 7


def test_switching_off_brings_back_the_local_result(model, repository):
    read(repository)
    switch_off(repository, LEAD)
    advance(repository)
    assert not repository.patterns.filter(wording="model").exists()


def test_a_wording_that_names_code_of_its_own_is_not_used(model, repository):
    def invent(request):
        joined = answer(request.question)
        return joined | {"rules": [rule | {"rule": "Call `make_cash()`."} for rule in joined["rules"]]}

    model.script(model.default, invent)
    read(repository)
    assert repository.patterns.get(strength="open").rule == MONEY


def test_opposite_requests_are_never_one_pattern_whatever_the_model_says(model, db):
    repository = imported(asked(["Use `cache()` here."] * 5 + ["Don't use `cache()` here."] * 5))
    model.script(
        lambda request: {"rules": {line["n"]: [line["comment"]] for line in lines_of(request.question)}},
        {"rules": [{"groups": [1, 2], "rule": "Use `cache()`.", "kind": "own"}]},
    )
    read(repository)
    assert sorted(map(numbers, repository.patterns.all())) == [[1, 2, 3, 4, 5], [6, 7, 8, 9, 10]]


def test_many_groups_are_joined_in_neighbourhoods_and_then_compared(model, db):
    repository = imported(asked([f"Please remove the {thing}." for thing in THINGS.split() for _ in range(3)]))

    def reply(request):
        lines = lines_of(request.question)
        if "## Comments" in request.question:
            return {"rules": {line["n"]: [line["comment"].replace("Please remove the", "No")] for line in lines}}
        rule = f"Tidy up, part {len(model.requests)}."
        return {"rules": [{"groups": [line["n"] for line in lines], "rule": rule, "kind": "general"}]}

    model.script(reply, Status(400))
    model.default = reply
    read(repository)
    sizes = [len(lines_of(request.question)) for request in model.requests[1:]]
    assert sizes == [30, 15, 15, 2]
    assert repository.patterns.get().pr_count == 90


def test_the_estimate_covers_what_is_unread(model, db):
    repository = imported(many(120))
    estimate = estimate_for(repository)
    read(repository)
    assert estimate.calls == 3
    assert estimate.tokens > sum(len(request.question) for request in model.requests) / 4
    assert estimate_for(repository).calls == 0


def test_a_typed_rule_gathers_what_the_model_read_as_that_rule(model, repository):
    read(repository)
    repository.patterns.all().delete()
    pattern = start_from_markers(repository, (), LEAD, "Keep amounts in `Money`, not in floats.")
    advance(repository)
    assert numbers(pattern) == [1, 2, 3, 4, 5]


def test_stated_rules_gather_what_the_model_read_and_keep_their_words(model, repository):
    stated = "Keep amounts in `Money`, not in floats."
    repository.files.create(path="AGENTS.md", text=f"- {stated}\n")
    store.save(repository, asked([f"/remember {stated}"], 9))
    read(repository)
    pattern = repository.patterns.get()
    assert (pattern.rule, pattern.worded_by_model, numbers(pattern)) == (stated, "", [1, 2, 3, 4, 5, 9])
    assert len(repository.written_rules.get().gathered_keys) == 5


def test_a_verdict_leaves_out_what_is_unread_even_after_switching_off(model, repository):
    read(repository)
    pattern = repository.patterns.get(rule=MONEY)
    approve(pattern, Choice(MONEY, "agents"), LEAD)
    record_by_hand(pattern, day(50), LEAD)
    store.save(repository, [*many(4), *asked(["LGTM"] * 3, 104)])

    def pulls_after():
        advance(repository)
        return impact_of(promotion_of(pattern)).after.total

    assert pulls_after() == 0
    assert "leaves out 7 PRs" in impact_of(promotion_of(pattern)).explanation
    switch_on(repository, LEAD, use_endpoint=True)
    assert pulls_after() == 7
    switch_off(repository, LEAD)
    store.save(repository, many(2, 200))
    assert pulls_after() == 7


def landed(repository):
    read(repository)
    pattern = repository.patterns.get(rule=MONEY)
    approve(pattern, Choice(MONEY, "agents"), LEAD)
    record_by_hand(pattern, day(50), LEAD)
    return pattern


def test_requests_that_only_a_model_found_do_not_turn_into_silence_when_it_is_switched_off(model, repository):
    pattern = landed(repository)
    store.save(repository, asked(["Could you make the shipping column hold cents?"], 100))
    read(repository)
    switch_off(repository, LEAD)
    advance(repository)
    advance(repository)
    impact = impact_of(promotion_of(pattern))
    assert (impact.after.count, impact.after.total) == (1, 1)
    assert impact.explanation.count("last measured") == 1


def test_a_large_repository_counts_a_read_pull_only_once_its_reading_is_grouped(model, repository, monkeypatch):
    pattern = landed(repository)
    monkeypatch.setattr("feedback.detect.service.ALWAYS_DETECT_UP_TO", 0)
    monkeypatch.setattr("feedback.detect.service.DETECT_AFTER_SHARE_CHANGED", 100)
    store.save(repository, asked(["Could you make the shipping column hold cents?"], 100))
    read(repository)
    assert impact_of(promotion_of(pattern)).after.total == 0
    call_command("read", "acme/app")
    after = impact_of(promotion_of(pattern)).after
    assert (after.count, after.total) == (1, 1)


def test_a_discussion_says_that_a_model_drafted_its_rule_unless_a_person_reworded_it(model, repository):
    read(repository)
    pattern = repository.patterns.get(rule=MONEY)

    def body(rule):
        return Proposer(repository.patterns.get(pk=pattern.pk)).message("discussion", Choice(rule, "agents")).body

    assert BY_A_MODEL in body(MONEY)
    assert read_ballot(body(MONEY)).rule == MONEY
    assert BY_A_MODEL not in body("Count cents.")
    set_pattern_rule(pattern, "Count cents.", LEAD)
    assert BY_A_MODEL not in body("Count cents.")


def test_the_reading_is_the_librarys_gate_and_gives_titles_that_agents_get_only_once_accepted(model, db):
    bodies = [
        "The architecture must keep a float out of the `Money` API, because the ledger's design needs exact sums.",
        "Every security check must happen in the service layer, and never in a view or an API handler.",
    ]
    repository = imported(asked(bodies, kind=CommentKind.REVIEW, review_state="CHANGES_REQUESTED"))
    assert repository.entries.count() == 2
    read(repository)
    entry = repository.entries.get()
    assert (entry.title, entry.titled_by) == (MONEY.removesuffix("."), "small")
    entry.status = "captured"
    assert entry.is_trusted
    assert not entry.is_for_agents
    assert not describe_entry(entry).trusted
