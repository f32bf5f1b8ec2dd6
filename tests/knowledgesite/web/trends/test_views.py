import html
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from feedback.actors import Actor
from feedback.detect.corrections import set_marker_category
from feedback.models import Evidence, Marker, Repository
from tests.builders import TRANSLATE, asked, imported

PAGE = "/overview/feedback/"
COUNTED_LINK = re.compile(r'href="([^"]+)" data-count="(\d+)"')
LARGEST = "benchmark/service-00"


def counted_links(response):
    return {html.unescape(url): int(count) for url, count in COUNTED_LINK.findall(response.text)}


def rows_behind(client, url):
    return client.get(url).context["page"].paginator.count


@pytest.mark.parametrize(
    ("query", "zone"),
    [("period=30", "Pacific/Auckland"), (f"period=all&repo={LARGEST}", "America/Los_Angeles")],
)
def test_numbers_link_to_that_many_rows(client, viewer, settings, query, zone):
    settings.TIME_ZONE = zone
    client.force_login(viewer)
    links = counted_links(client.get(f"{PAGE}?{query}"))
    some = dict(list(links.items())[::5])
    assert (len(some) > 15, any(some.values())) == (True, True)
    assert {url: rows_behind(client, url) for url in some} == some


def test_kept_counts_follow_a_correction_and_a_run_under_way(client, viewer):
    def counts():
        trends = client.get(PAGE, {"period": "all"}).context["trends"]
        return trends.now.repeated.count, {each.figure.key: each.figure.count for each in trends.categories}.get("none")

    client.force_login(viewer)
    repeated, _ = counts()
    set_marker_category(Marker.objects.filter(evidence=None).earliest("pk"), "none", Actor("maintainer"))
    assert counts() == (repeated, 1)
    Evidence.objects.earliest("pk").delete()  # As detection would, without raising the revision.
    assert counts() == (repeated - 1, 1)


def test_an_import_that_ended_long_ago_shows_all_time(admin_client):
    imported(asked(TRANSLATE, at=timezone.now() - timedelta(days=800)))
    context = admin_client.get(PAGE).context
    assert (context["period"].key, context["trends"].now.all.count) == ("all", len(TRANSLATE))
    assert "No feedback in this period" in admin_client.get(PAGE, {"period": "30"}).text


@pytest.mark.parametrize("period", ["all", "-1", "365"])
def test_an_empty_repository_and_odd_choices_give_a_page(admin_client, period):
    Repository.objects.create(full_name="acme/app")
    assert "No feedback in this period" in admin_client.get(PAGE, {"period": period}).text
