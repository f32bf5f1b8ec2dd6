"""Deciding beside the list, on several at once, and undoing; and that nothing a person did gets lost."""

import re
from html import unescape

import pytest
from django.urls import reverse

from feedback.detect import corrections
from feedback.models import Pattern, Repository, Role
from knowledgesite.web import inbox
from promotions.decisions import service
from promotions.models import Promotion
from promotions.states import State
from tests.builders import CHOICE, LEAD, LOGGER, RULE, TRANSLATE, advance, asked, imported, promotion_of

pytestmark = pytest.mark.django_db

FORM = {"rule": RULE, "target": "agents", "version": 0}


@pytest.fixture
def repository(client, member, replayed):
    others = asked(["Rename `x` to `total`."], first_number=21)
    repository = replayed(lambda: imported(asked(TRANSLATE[:6]) + asked(LOGGER[:5], first_number=11) + others))
    client.force_login(member(repository))
    return repository


@pytest.fixture
def translate(repository):
    return repository.patterns.get(evidence__marker__number=1)


@pytest.fixture
def logger(repository):
    return repository.patterns.get(evidence__marker__number=11)


def act(client, pattern, action, query="", **data):
    return client.post(reverse("decide", args=[pattern.pk, action]) + query, data, follow=True)


def correct(client, pattern, action, **data):
    return client.post(reverse("correct", args=[pattern.pk]), {"action": action, **data}, follow=True)


def toasts(response):
    return " ".join(map(str, response.context["messages"]))


def press_z(client, response):
    form = response.text.split('id="last-action"')[1].split("</form>")[0]
    data = {}
    for name, value in re.findall(r'name="([\w-]+)" value="([^"]*)"', form):
        data.setdefault(name, []).append(unescape(value))
    return client.post(reverse("undo"), data, follow=True)


def states():
    return dict(Promotion.objects.values_list("pattern", "state"))


def test_deciding_beside_the_list_keeps_the_filters_and_the_place_and_can_be_undone(client, translate, logger):
    query = f"?sort=count&selected={translate.pk}"
    assert f"/reject/{query}" in unescape(client.get(f"/inbox/{query}").text)
    page = act(client, translate, "reject", query, why="A matter of taste.")
    assert page.redirect_chain == [(f"/inbox/?sort=count&selected={logger.pk}", 302)]
    assert toasts(page) == f"Rejected “{translate}”"
    assert "rejected by maintainer: A matter of taste." in client.get("/inbox/?view=rejected").text
    page = press_z(client, page)
    assert (page.redirect_chain, states()) == ([(f"/inbox/{query}", 302)], {translate.pk: State.UNDECIDED})
    assert 'id="last-action"' not in page.text


def test_the_list_opens_at_the_page_of_the_selected_pattern(client, logger, monkeypatch):
    monkeypatch.setattr(inbox, "PAGE_SIZE", 1)
    assert list(client.get(f"/inbox/?sort=count&selected={logger.pk}").context["page"]) == [logger]


def test_undo_leaves_a_later_decision_alone_and_never_reaches_past_the_last_action(client, translate, logger):
    page = act(client, translate, "snooze", days=7)
    service.approve(translate, CHOICE, LEAD, version=1)
    assert "lead approved it" in toasts(press_z(client, page))
    assert states() == {translate.pk: State.APPROVED}
    assert 'id="last-action"' not in act(client, logger, "note", note="Later.").text


def test_undo_stays_on_this_site_and_takes_the_role(client, member, repository, translate):
    service.reject(translate, "No.", LEAD)
    data = {"pattern": translate.pk, f"version-{translate.pk}": 1, "back": "//127.0.0.1:9/"}
    assert client.post(reverse("undo"), data)["Location"] == "/inbox/"
    client.force_login(member(repository, Role.VIEWER))
    assert client.post(reverse("undo"), data).status_code == 403


def test_several_are_approved_after_their_wordings_were_shown(client, translate, logger):
    ids = [translate.pk, logger.pk]
    page = client.post("/inbox/bulk/?sort=count", {"pattern": ids, "action": "approve"}, follow=True)
    assert ([each.form["rule"].value() for each in page.context["wordings"]], states()) == (
        [translate.rule, logger.rule],
        {},
    )
    data = {"pattern": ids, "via": "issue", f"{logger.pk}-rule": "Never print.", f"{translate.pk}-rule": "Translate."}
    data |= {f"{pk}-target": "agents" for pk in ids}
    page = client.post("/inbox/approve/?sort=count", data | {f"{logger.pk}-assignee": "two people"})
    assert (page.status_code, states()) == (400, {translate.pk: State.APPROVED})
    assert "Never print.</textarea>" in page.text
    page = client.post("/inbox/approve/?sort=count", data, follow=True)
    assert "You had typed: “Translate.”" in toasts(page)
    assert (promotion_of(logger).rule, page.redirect_chain[-1][0]) == ("Never print.", "/inbox/?sort=count")
    press_z(client, page)
    assert states() == {translate.pk: State.APPROVED, logger.pk: State.UNDECIDED}


@pytest.mark.parametrize(("via", "action"), [("issue", "approve"), ("pull-request", "pull-request")])
def test_the_main_button_is_the_repositorys_way(client, translate, via, action):
    Repository.objects.update(approve_via=via)
    assert re.search(rf'/{action}/">Approve<', client.get(translate.get_absolute_url()).text)
    assert f'"primary" name="via" value="{via}"' in client.get(f"/inbox/approve/?pattern={translate.pk}").text


def test_snoozing_keeps_an_edited_rule_and_leaves_an_untouched_draft_free(client, translate, logger):
    act(client, translate, "snooze", **FORM | {"rule": "My own words.", "days": 7})
    assert "My own words.</textarea>" in client.get(translate.get_absolute_url()).text
    shown = client.get(logger.get_absolute_url()).context["form"]
    act(client, logger, "snooze", days=7, **{field.name: field.value() for field in shown if field.value()})
    assert (promotion_of(logger).state, promotion_of(logger).rule) == (State.SNOOZED, "")


def test_another_repositorys_tick_and_wording_outlast_an_error_and_are_discussed_too(admin_client, translate):
    twin = imported(asked(TRANSLATE[2:]), name="acme/other").patterns.get()
    data = FORM | {"twin": twin.pk, f"twin-rule-{twin.pk}": "Theirs.", f"twin-reason-{twin.pk}": "They ship abroad."}
    page = act(admin_client, translate, "approve", **data | {"assignee": "two people"}).text
    assert f'name="twin" value="{twin.pk}" checked' in page
    assert 'value="Theirs."' in page
    page = act(admin_client, translate, "discuss", **data)
    assert (promotion_of(twin).state, promotion_of(twin).reason) == (State.DISCUSSING, "They ship abroad.")
    press_z(admin_client, page)
    assert set(states().values()) == {State.UNDECIDED}


def test_merging_with_a_rejected_pattern_is_shown_confirmed_and_undone(client, repository, translate, logger):
    service.reject(logger, "No.", LEAD)
    assert ">Rejected</span>" in client.get(reverse("related", args=[translate.pk])).text
    assert "Nothing was merged" in toasts(correct(client, translate, "merge", other=logger.pk))
    page = correct(client, translate, "merge", other=logger.pk, outcome="rejected")
    assert (page.context["pattern"], ">Unmerge<" in page.text) == (logger, True)
    assert press_z(client, page).context["pattern"] == translate
    assert sorted(repository.patterns.current().values_list("pr_count", flat=True)) == [5, 6]


def test_a_stale_correction_changes_nothing(client, repository, translate):
    corrections.set_pattern_category(translate, "security", LEAD)
    assert "corrected since" in toasts(correct(client, translate, "category", category="style", seen=0))
    seen = client.get(translate.get_absolute_url()).context["seen"]
    assert (
        correct(client, translate, "category", category="process", seen=seen).context["pattern"].category == "process"
    )
    marker = repository.markers.get(number=21)
    corrections.set_marker_category(marker, "security", LEAD)
    client.post(reverse("marker_category", args=[marker.pk]), {"category": "style", "seen": marker.category})
    assert repository.markers.get(number=21).category == "security"


def test_starting_a_pattern_that_exists_points_to_it(client, repository, logger):
    marker = repository.markers.get(number=12)
    address = reverse("start_pattern", args=[marker.comment_id])
    assert client.post(address, {"marker": marker.key})["Location"] == logger.get_absolute_url()
    data = {"repository": repository.pk, "rule": "Log with `logger`, never with `print()`."}
    assert [row[0] for row in client.post(reverse("new_pattern"), data).context["alike"]] == [logger]
    assert Pattern.objects.count() == 2
    page = client.post(reverse("new_pattern"), data | {"separate": 1}, follow=True)
    assert Pattern.objects.count() == 3
    press_z(client, page)
    assert client.get(page.context["pattern"].get_absolute_url())["Location"] == "/inbox/"
    assert correct(client, logger, "reword", rule=data["rule"]).context["pattern"].rule == data["rule"]


def test_a_passed_over_comment_counts_only_while_a_pattern_has_it(client, repository, logger):
    marker = repository.markers.get(number=12)
    address, passed_over = reverse("start_pattern", args=[marker.comment_id]), repository.markers.filter(number=12)
    passed_over.delete()
    asking = client.post(address)
    assert f'name="comment" value="{marker.comment_id}"' in asking.text
    assert not passed_over.exists()
    for act_on_it in (
        lambda: correct(client, logger, "add", comment=marker.comment_id),
        lambda: client.post(address, {"separate": 1}, follow=True),
    ):
        page = act_on_it()
        assert passed_over.get().evidence.get().pattern == page.context["pattern"]
        press_z(client, page)
        assert (passed_over.count(), repository.category_corrections.count()) == (0, 0)


def test_a_regrouped_patterns_address_leads_to_its_evidence_and_takes_no_decision(
    client, member, repository, translate, logger
):
    corrections.add_evidence(translate, list(repository.markers.filter(evidence__pattern=logger)), LEAD)
    advance(repository)
    assert not Pattern.objects.filter(pk=logger.pk).exists()
    assert client.get(logger.get_absolute_url())["Location"] == translate.get_absolute_url()
    assert "You had typed: “Mine.”" in toasts(act(client, logger, "approve", **FORM | {"rule": "Mine."}))
    assert states() == {}
    client.force_login(member(imported([], name="acme/other"), username="outsider"))
    assert client.get(logger.get_absolute_url()).status_code == 404
