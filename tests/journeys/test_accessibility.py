import pytest
from django.conf import settings
from django.test import Client

from knowledgesite.sample.service import add_sample
from promotions.states import State
from tests.builders import advance
from tests.planted import plant
from tests.requirements import missing
from tests.routes import NOBODY, ROUTES

AXE = settings.BASE_DIR / ".cache/axe.min.js"
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => impact === "serious" || impact === "critical")
    .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 150)}`)"""
OPEN_FOLDS = "document.querySelectorAll('details:not(.menu, [hx-get])').forEach((each) => (each.open = true))"


def whole_pages(user):
    client = Client()
    client.force_login(user)
    ids = plant("acme", user)
    sample = add_sample()
    advance(sample)
    states = (State.DISCUSSING, State.REJECTED, State.APPROVED, State.LANDED)
    addresses = [sample.promotions.filter(state=state).first().get_absolute_url() for state in states]
    addresses += ["/?wall=1", "/no-such-page/", *(route.url.format(**ids) for route in ROUTES if route.get != NOBODY)]
    return [address for address in addresses if b"<!doctype html>" in client.get(address).getvalue()[:100].lower()]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_no_page_has_a_serious_violation_or_scrolls_sideways(page_as, admin_user):
    if not AXE.exists():
        missing("axe is not at .cache/axe.min.js; .ci/run fetches it")
    addresses, problems = whole_pages(admin_user), []
    assert len(addresses) >= 35
    for scheme, width in (("light", 1400), ("dark", 390)):
        page = page_as(admin_user, color_scheme=scheme, viewport={"width": width, "height": 900})
        page.add_init_script(path=AXE)
        for address in addresses:
            page.goto(address)
            page.evaluate(OPEN_FOLDS)
            found = page.evaluate(SERIOUS)
            if page.evaluate("document.documentElement.scrollWidth") > width:
                found.append("it scrolls sideways")
            problems += [f"{address} ({scheme}): {problem}" for problem in found]
    assert not problems, "\n".join(problems)


@pytest.mark.django_db(transaction=True)
def test_a_phone_shows_every_figure_of_a_repository_whole(page_as, admin_user):
    plant("an-organisation-with-a-long-name", admin_user)
    page = page_as(admin_user, viewport={"width": 390, "height": 900})
    page.goto("/repositories/")
    edges = page.locator("#results td").evaluate_all("(all) => all.map((each) => each.getBoundingClientRect().right)")
    assert len(edges) >= 6
    assert max(edges) <= 390
