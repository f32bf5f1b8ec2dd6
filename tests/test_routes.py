"""Walks every route as each kind of visitor. A new route needs a line in routes.py."""

import re
from contextlib import contextmanager
from dataclasses import dataclass
from html.parser import HTMLParser

import pytest
from django.db import connection, transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve
from django.utils import timezone
from django.utils.html import strip_tags

from feedback.models import Repository, Twin
from knowledgesite.accounts.models import User
from knowledgesite.accounts.tokens import service as tokens
from tests.planted import plant
from tests.routes import ADMINISTRATOR, ANYONE, MAINTAINER, NOBODY, ROUTES, VIEWER

CANARY = "canary"
WITHOUT_COOKIES = ("/api/v1/", "/webhooks/")
BOOKKEEPING = ('"django_session"', '"last_used_at"')
JARGON = re.compile(r".{0,30}\b(?:marker|provider)s?\b.{0,30}", re.IGNORECASE)
CHANGING = re.compile(r'(?<=name="csrfmiddlewaretoken" value=")\w+|(?<=X-CSRFToken": ")\w+|<time.*?</time>')


@dataclass(frozen=True)
class Answer:
    status: int
    headers: dict
    text: str
    writes: list

    @property
    def is_refusal(self):
        to_sign_in = self.headers.get("Location", "").startswith("/accounts/sign-in/?next=")
        return to_sign_in or self.status in (401, 403, 404, 405)


class Visitor:
    def __init__(self, user=None, **options):
        self.client = Client(raise_request_exception=False, **options)
        self.bearer = {"Authorization": f"Bearer {tokens.issue(user, 'walk', can_write=True)}"} if user else {}
        if user:
            self.client.force_login(user)

    def send(self, method, url, form=None):
        """Leaves the database and the browser as they were."""
        options = {"headers": self.bearer, "content_type": "application/json"} if url.startswith("/api/") else {}
        cookies = {name: cookie.value for name, cookie in self.client.cookies.items()}
        with rolled_back() as writes:
            response = getattr(self.client, method)(url, form, **options)
            text = response.getvalue().decode()
        self.client.cookies.clear()
        self.client.cookies.load(cookies)
        return Answer(response.status_code, dict(response.headers), text, writes)


@contextmanager
def rolled_back():
    writes = []

    def watch(execute, sql, *arguments):
        if sql.startswith(("INSERT", "UPDATE", "DELETE")) and not any(word in sql for word in BOOKKEEPING):
            writes.append(sql[:60])
        return execute(sql, *arguments)

    with transaction.atomic(), connection.execute_wrapper(watch):
        yield writes
        transaction.set_rollback(True)


@pytest.fixture(scope="module")
def planted(django_db_setup, django_db_blocker):
    """The hidden repository comes first, so that its patterns outrank their twins."""
    with django_db_blocker.unblock(), transaction.atomic():
        owner = User.objects.create_superuser("owner")
        hidden, own = plant(CANARY, owner), plant("ordinary", owner)
        assert Twin.objects.filter(pattern=own["pattern"], other=hidden["pattern"]).exists()
        yield own, hidden
        transaction.set_rollback(True)


@pytest.fixture
def world(planted, db, settings, monkeypatch):
    """The rows of the visitors' own repository, and of one that is hidden from them."""
    settings.METRICS_TOKEN = settings.GITHUB_WEBHOOK_SECRET = "nobody here has this"
    now = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: now)  # So that the same page reads the same twice.
    return planted


def visitor_at(level, member):
    return Visitor(member(Repository.objects.get(full_name="ordinary/app"), level) if level else None)


def addresses(route, rows):
    queries = ("", *route.queries, *(("q=string", "repo={name}") if route.is_list else ()))
    return [f"{route.url}?{query}".rstrip("?").format(**rows) for query in queries]


def post(visitor, route, rows):
    form = {name.format(**rows): value.format(**rows) for name, value in route.form.items()}
    return visitor.send("post", route.url.format(**rows), form)


def policy_breaches(answer):
    if "default-src 'none'" not in (policy := answer.headers.get("Content-Security-Policy", "")) or "unsafe" in policy:
        return ["no strict policy"]
    found, parser = [], HTMLParser()

    def check(tag, pairs):
        attributes = dict(pairs)
        found.extend(f"<{tag} {name}>" for name in attributes if name == "style" or name.startswith(("on", "hx-on")))
        source = attributes.get("src") or attributes.get("href") or ""
        if tag == "style" or (tag in ("script", "img", "link", "iframe") and not source.startswith("/static/")):
            found.append(f"<{tag} {source}>")

    parser.handle_starttag = check
    if "html" in answer.headers.get("Content-Type", ""):
        parser.feed(answer.text)
    return found


def faults(answer, *, is_allowed, may_write):
    checks = {
        "a server error": answer.status == 500,
        "refused": is_allowed is True and answer.is_refusal,
        "let in": is_allowed is False and not answer.is_refusal,
        f"wrote {answer.writes[:1]}": answer.writes and not may_write,
    }
    return [f"{fault} ({answer.status})" for fault, applies in checks.items() if applies] + policy_breaches(answer)


def post_faults(visitor, route, rows, is_allowed):
    answer = post(visitor, route, rows)
    # A form that names the rows may be turned down with a message. That it writes nothing is what counts.
    found = faults(answer, is_allowed=is_allowed or (None if route.form else False), may_write=is_allowed)
    if is_allowed and route.form and not answer.writes:
        found.append("its form changes nothing, and so proves nothing")
    echo = rows["name"] if answer.status == 404 and "{name}" in route.url else ""  # It gave that name itself.
    if CANARY in answer.text.replace(echo, "").lower():
        found.append("shows the canary")
    return [f"POST {route.url}: {fault}" for fault in found]


def every_pattern(patterns, prefix=""):
    for each in patterns:
        route = prefix + str(each.pattern).removeprefix("^")
        yield from every_pattern(each.url_patterns, route) if isinstance(each, URLResolver) else [route]


def test_every_route_is_in_the_table():
    paths = (re.sub(r"{\w+}", "1", route.url.replace("{name}", "a/b")) for route in ROUTES)
    known = {resolve(path.partition("?")[0]).route.removeprefix("^") for path in paths}
    assert set(every_pattern(get_resolver().url_patterns)) - known == set()


@pytest.mark.parametrize("level", [ANYONE, VIEWER, MAINTAINER, ADMINISTRATOR], ids=lambda level: level.name.lower())
def test_each_role_can_do_what_the_table_says_and_no_more(world, member, level):
    own, visitor, found = world[0], visitor_at(level, member), []
    for route in ROUTES:
        answer = visitor.send("get", route.url.format(**own))
        found += [f"GET {route.url}: {each}" for each in faults(answer, is_allowed=level >= route.get, may_write=False)]
        if CANARY in answer.text.lower():
            found.append(f"GET {route.url}: shows the canary")
        found += post_faults(visitor, route, own, level >= route.post)
    assert not found, "\n".join(found)


def test_an_outsider_can_change_nothing(world, member):
    """The outsider has the highest role, but in another repository."""
    hidden, outsider = world[1], visitor_at(ADMINISTRATOR, member)
    about_rows = [route for route in ROUTES if re.search(r"{\w+}", route.url + str(list(route.form.values())))]
    assert [fault for route in about_rows for fault in post_faults(outsider, route, hidden, False)] == []


def test_to_an_outsider_every_page_reads_as_if_the_repository_did_not_exist(world, member, monkeypatch):
    """This holds counts, ranks, search results and errors too, which a canary cannot."""
    moment = timezone.now()
    monkeypatch.setattr(timezone, "now", lambda: moment)  # Ages and periods must not move between the readings.
    outsider = visitor_at(ADMINISTRATOR, member)
    urls = {url for route in ROUTES if route.get < NOBODY for rows in world for url in addresses(route, rows)}

    def read():
        answers = {url: outsider.send("get", url) for url in sorted(urls)}
        return {url: (answer.status, CHANGING.sub("", answer.text).splitlines()) for url, answer in answers.items()}

    before = read()
    Repository.objects.get(pk=world[1]["repository"]).delete()
    after = read()
    assert {url: set(before[url][1]) ^ set(after[url][1]) for url in urls if before[url] != after[url]} == {}
    assert [url for url in urls if CANARY in str(before[url]).lower() and CANARY not in url] == []
    assert [url for url in urls if before[url][0] == 500] == []


def test_the_canary_is_there_for_those_who_may_see_it(world):
    owner, found = Visitor(User.objects.get(username="owner")), []
    for route in (route for route in ROUTES if route.get < NOBODY):
        answer = owner.send("get", route.url.format(**world[1]))
        found += [f"{route.url}: {each}" for each in faults(answer, is_allowed=True, may_write=False)]
        if route.is_list and CANARY not in answer.text.rpartition("<main")[2]:
            found.append(f"{route.url}: nothing is planted on this list")
    assert not found, "\n".join(found)


def test_pages_use_a_maintainers_words(world):
    owner, found = Visitor(User.objects.get(username="owner")), []
    for url in (url for route in ROUTES if route.get < NOBODY for url in addresses(route, world[0])):
        answer = owner.send("get", url)
        if "html" in answer.headers.get("Content-Type", ""):
            page = re.sub(
                r"<pre.*?</pre>", "", answer.text, flags=re.DOTALL
            )  # What goes to GitHub is in Loreli's format.
            labels = re.findall(r'(?:aria-label|title|placeholder|alt)="([^"]*)"', page)
            found += [f"{url}: {each}" for each in JARGON.findall(" ".join([strip_tags(page), *labels]))]
    assert found == []


def test_no_cookie_is_enough_to_post(world):
    forged = Visitor(User.objects.get(username="owner"), enforce_csrf_checks=True)
    forged.bearer = {}
    for route in (route for route in ROUTES if route.post < NOBODY):
        answer = post(forged, route, world[0])
        assert not answer.writes, route.url
        assert route.url.startswith(WITHOUT_COOKIES) or "This form has expired" in answer.text, route.url
