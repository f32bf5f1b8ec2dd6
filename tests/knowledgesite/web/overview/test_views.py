import html
import re
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from feedback.actors import Actor
from feedback.detect.corrections import set_marker_category
from feedback.models import Evidence, Marker, Pattern, Repository, Schedule
from promotions.decisions import service
from promotions.impact.statistics import Verdict
from promotions.models import Promotion
from promotions.states import IN_FORCE
from tests.builders import TRANSLATE, asked, imported

COUNTED_LINK = re.compile(r'href="([^"]+)" data-count="(\d+)"')
LARGEST = "benchmark/service-00"


def counted_links(response):
    return {html.unescape(url): int(count) for url, count in COUNTED_LINK.findall(response.text)}


def rows_behind(client, url):
    return client.get(url).context["page"].paginator.count


@pytest.mark.parametrize(
    ("query", "zone"),
    [("period=90", "Pacific/Auckland"), (f"period=all&repo={LARGEST}", "America/Los_Angeles")],
)
def test_every_number_links_to_that_many_rows(client, viewer, settings, query, zone):
    settings.TIME_ZONE = zone
    rules = Promotion.objects.filter(state__in=IN_FORCE).order_by("pk")
    for rule, verdict in zip(rules, Verdict, strict=False):
        rules.filter(pk=rule.pk).update(verdict=verdict)
    client.force_login(viewer)
    links = counted_links(client.get(f"/?{query}"))
    assert {url.partition("?")[0] for url, count in links.items() if count} == {
        reverse(name)
        for name in ("inbox", "feedback", "rules", "promotions", "outcomes", "waiting_patterns", "funnel_patterns")
    }
    assert {url: rows_behind(client, url) for url in links} == links


def test_the_table_links_to_its_rows_too(client, viewer):
    client.force_login(viewer)
    links = counted_links(client.get(reverse("feedback_over_time"), {"period": "30"}))
    some = dict(list(links.items())[:11])
    assert (len(links), any(some.values())) == (110, True)
    assert {url: rows_behind(client, url) for url in some} == some


def test_a_hidden_repository_is_in_no_name_or_number(client, viewer):
    hidden = Repository.objects.last()
    Schedule.objects.filter(repository=hidden).update(error="It broke.")
    client.force_login(viewer)
    for name in ("home", "feedback_over_time", "waiting_patterns", "funnel_patterns"):
        assert hidden.full_name not in client.get(reverse(name), {"period": "all"}).text
        assert client.get(reverse(name), {"repo": hidden.full_name}).status_code == 404
    trends = client.get("/?period=all").context["trends"]
    assert trends.now.all.count == Marker.objects.exclude(repository=hidden).count()


def test_the_longest_wait_comes_first_and_a_decision_moves_it_on(client, viewer):
    client.force_login(viewer)
    Pattern.objects.update(opened_at=timezone.now())
    waiting = client.get("/", {"repo": LARGEST}).context["waiting"]
    (oldest, _), (next_oldest, _) = waiting.longest[-2:]
    for pattern, days in ((oldest, 40), (next_oldest, 10)):
        Pattern.objects.filter(pk=pattern.pk).update(opened_at=timezone.now() - timedelta(days=days))

    later = client.get("/", {"repo": LARGEST}).context["waiting"]
    assert [pattern for pattern, _ in later.longest[:2]] == [oldest, next_oldest]
    assert [figure.count for figure in later.by_age] == [waiting.all.count - 2, 1, 1]

    service.reject(oldest, "No.", Actor("maintainer"))
    context = client.get("/", {"repo": LARGEST}).context
    event, label, _ = context["decisions"].latest[0]
    assert (context["waiting"].longest[0][0], event.promotion.pattern, label) == (next_oldest, oldest, "Rejected")


def test_each_stage_of_the_funnel_holds_the_next(client, viewer):
    client.force_login(viewer)
    Promotion.objects.update(verdict=Verdict.WORKING)
    Pattern.objects.update(last_asked_at=timezone.now() - timedelta(days=100), strength=Pattern.Strength.EMERGING)
    counts = [figure.count for figure in client.get("/?period=30").context["funnel"]]
    assert counts == sorted(counts, reverse=True)
    assert counts[-1] > 0  # A rule that works is no longer asked for, and still counts.


def test_one_rule_that_fails_is_shown_among_many_that_work(client, viewer):
    client.force_login(viewer)
    Promotion.objects.update(verdict=Verdict.WORKING)
    failing = Promotion.objects.filter(repository__full_name=LARGEST, state__in=IN_FORCE).earliest("landed_at")
    Promotion.objects.filter(pk=failing.pk).update(verdict=Verdict.STILL_RECURRING)
    rules = client.get("/").context["rules"]
    assert (len(rules.examples), rules.examples[1][0]) == (5, failing)


def test_kept_counts_follow_a_correction_and_a_run_under_way(client, viewer):
    def counts():
        trends = client.get("/?period=all").context["trends"]
        return trends.now.repeated.count, {each.figure.key: each.figure.count for each in trends.categories}.get("none")

    client.force_login(viewer)
    repeated, _ = counts()
    set_marker_category(Marker.objects.filter(evidence=None).earliest("pk"), "none", Actor("maintainer"))
    assert counts() == (repeated, 1)
    Evidence.objects.earliest("pk").delete()  # As detection would, without raising the revision.
    assert counts() == (repeated - 1, 1)


def test_an_import_that_ended_long_ago_shows_its_feedback_and_stays_text(client, db, member):
    long_ago = timezone.now() - timedelta(days=800)
    repository = imported(asked(TRANSLATE, at=long_ago))
    repository.patterns.update(rule="Drop <script>alert(1)</script>", is_dormant=False)
    client.force_login(member(repository))
    response = client.get("/")
    assert (response.context["period"].key, response.context["trends"].now.all.count) == ("all", len(TRANSLATE))
    assert "Drop &lt;script&gt;" in response.text
    assert "No feedback in this period" in client.get("/?period=30").text


def test_the_first_run_leads_an_administrator_to_add_a_repository(admin_client):
    assert admin_client.get("/").url == reverse("add_repository")


def test_someone_without_repositories_is_told_whom_to_ask(client, django_user_model):
    client.force_login(django_user_model.objects.create_user("outsider"))
    assert "Ask an administrator" in client.get("/").text


@pytest.mark.parametrize("name", ["home", "feedback_over_time", "waiting_patterns", "funnel_patterns"])
def test_an_empty_repository_and_odd_choices_give_a_page(admin_client, name):
    Repository.objects.create(full_name="acme/app")
    for query in ("period=all", "period=-1&view=x&page=x", "period=365&wall=1"):
        assert admin_client.get(f"{reverse(name)}?{query}").status_code == 200
