import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from markdown_it import MarkdownIt

from benchmarks.library import fill
from feedback.actors import COMMAND_LINE
from feedback.detect.corrections import start_from_markers
from feedback.library import decisions
from feedback.library.decisions import wording_of
from feedback.models import Repository, Role
from feedback.models.library import Library
from tests.builders import advance, asked
from tests.library import MONEY, MONEY_AGAIN, QUIET, SECRETS, delete_comments, entry_saying, reword, with_library

pytestmark = pytest.mark.django_db


@pytest.fixture
def repository(client, member):
    repository = with_library()
    client.force_login(member(repository))
    return repository


def listed(client, **query):
    return [entry.decision for entry, _ in client.get("/library/", query).context["rows"]]


def decide(client, entry, action):
    posted = {"action": action, "seen": wording_of(entry), "from_list": "1"}
    return client.post(f"{reverse('decide_entry', args=[entry.pk])}?status=offered", posted)


def test_the_page_searches_filters_and_names_a_bad_filter(client, repository):
    assert listed(client, q="keep credentials out of logging") == [SECRETS]
    assert listed(client, pr="1", room=entry_saying(MONEY).room) == [MONEY]
    assert listed(client, sort="new")[-1] == listed(client, q="must", sort="new")[-1] == MONEY
    assert client.get("/library/", {"q": "release notes"}).context["totals"]["offered"] == 1
    assert "The filter “From” is not applied" in client.get("/library/", {"since": "0001-01-01"}).text


def test_the_queue_accepts_dismisses_and_undoes(client, repository):
    entry = entry_saying(QUIET)
    assert decide(client, entry, "dismiss").url == "/library/?status=offered"
    assert (listed(client, status="offered"), listed(client, status="dismissed")) == ([], [QUIET])
    decide(client, entry, "undo")
    assert listed(client, status="offered") == [QUIET]
    decide(client, entry, "accept")
    assert QUIET in listed(client)
    assert repository.audit_events.count() == 3


def test_an_entry_shows_the_parts_of_its_score(client, repository):
    page = client.get(entry_saying(MONEY).get_absolute_url()).text
    for phrase in ("Novelty", "Durability", "Connectivity", "On a hot path (15)", "A senior reviewer took part (5)"):
        assert phrase in page


def test_an_edit_over_newer_words_loses_nothing(client, repository):
    entry = entry_saying(MONEY)
    url = reverse("edit_entry", args=[entry.pk])
    typed = {"title": "Use decimals", "decision": "For money.", "room": "lessons", "seen": wording_of(entry)}
    assert "required" in client.post(url, typed | {"title": " "}).context["form"].errors["title"][0]
    reword(repository, MONEY, MONEY_AGAIN)
    refused = client.post(url, typed)
    assert "reworded" in refused.text
    assert "For money." in refused.text
    client.post(url, typed | {"seen": refused.context["form"]["seen"].value()})
    assert entry_saying("For money.").edited_by == "maintainer"


def test_promoting_starts_one_pattern_with_the_entrys_wording(client, repository):
    entry = entry_saying(MONEY)
    first, second = (client.post(reverse("promote_entry", args=[entry.pk])).url for _ in range(2))
    pattern = repository.patterns.get(evidence__marker__key=entry.key)
    assert first == second == pattern.get_absolute_url()
    assert pattern.rule == MONEY


def test_promoting_goes_to_the_pattern_that_holds_its_markers(client, member):
    repository = with_library(*asked([MONEY_AGAIN], 6))
    client.force_login(member(repository))
    pattern = start_from_markers(repository, [repository.markers.get(number=6)], COMMAND_LINE)
    response = client.post(reverse("promote_entry", args=[entry_saying(MONEY).pk]))
    assert (response.url, repository.patterns.count()) == (pattern.get_absolute_url(), 1)


def test_a_kept_entry_without_its_comment_can_be_read_and_promoted(client, repository):
    entry = entry_saying(MONEY)
    decide(client, entry, "accept")
    delete_comments(repository, 1)
    assert "has been deleted" in client.get(entry.get_absolute_url()).text
    client.post(reverse("promote_entry", args=[entry.pk]))
    assert repository.patterns.get().typed_rule == entry.title


def test_exports_follow_the_filters_and_keep_words_inert(client, repository):
    entry = entry_saying(MONEY)
    odd = "<script>x</script> ![i](http://a.test/i) @maintainer\n# Heading\n- [x] Approve <!-- loreli:feedback -->"
    edit = decisions.EntryChanges(odd.replace("\n", " "), odd, "```\n# Escaped", "lessons", ["odd"])
    decisions.edit(entry, edit, COMMAND_LINE, wording_of(entry))
    assert [row["decision"] for row in client.get("/library/export.json?tag=odd").json()] == [odd]
    markdown = client.get("/library/export.md").text
    html = MarkdownIt().render(markdown)
    assert (html.count("<h1>"), html.count("<h3>")) == (1, 3)
    assert not [active for active in ("<script", "<img", "<!--", "@maintainer", "[x]") if active in html + markdown]
    assert "<script>x" not in client.get(entry.get_absolute_url()).text + client.get("/library/").text
    assert client.get("/library/export.json?pr=x").status_code == 400


def test_a_control_character_cannot_help_a_suggested_fix_out_of_its_block(client, repository):
    entry = entry_saying(MONEY)
    edit = decisions.EntryChanges(entry.title, entry.decision, "``\x01`\n# Escaped", "lessons", [])
    decisions.edit(entry, edit, COMMAND_LINE, wording_of(entry))
    assert "<h1>Escaped" not in MarkdownIt().render(client.get("/library/export.md").text)


def test_capture_by_hand_and_over_the_history(client, repository):
    assert "Skipped: does not stand without its diff" in client.get("/library/capture/?source=5").text
    assert "is not stored here" in client.post("/library/capture/", {"source": "99"}).text
    response = client.post("/library/capture/", {"source": "#5", "force": "on", "tags": "order"}, follow=True)
    assert "1 finding: 1 captured" in response.text
    assert len(listed(client, tag="order")) == 1
    repository.entries.filter(number=1).delete()
    client.post("/library/capture/history/")
    advance(repository)
    assert entry_saying(MONEY).trigger == "retroactive"


def test_only_an_administrator_overrides_what_was_derived(client, repository, member):
    assert "src/app.py" in client.get("/library/scoring/").text
    typed = {"hot_paths": "./docs/**", "core_domains": "docs", "seniors": "none", "experts": "docs/: @Maintainer"}
    assert client.post("/library/scoring/", typed).status_code == 403
    client.force_login(member(repository, Role.ADMINISTRATOR))
    assert "as a folder, a colon and logins" in client.post("/library/scoring/", {"experts": "docs"}).text
    client.post("/library/scoring/", typed)
    expected = {"hot_paths": ["docs"], "core_domains": ["docs"], "seniors": [], "experts": {"docs": ["maintainer"]}}
    assert Library.objects.get().overrides == expected
    advance(repository)
    assert entry_saying(QUIET).status == "captured"


def test_viewers_only_read_and_strangers_see_nothing(client, repository, member):
    entry = entry_saying(QUIET)
    writes = [reverse(name, args=[entry.pk]) for name in ("decide_entry", "edit_entry", "promote_entry")]
    client.force_login(member(repository, Role.VIEWER))
    for url in (*writes, "/library/capture/", "/library/capture/history/"):
        assert client.post(url, {"action": "dismiss", "source": "4"}).status_code == 403
    client.force_login(member(Repository.objects.create(full_name="acme/other"), username="outsider"))
    assert listed(client, q="passwords") == client.get("/library/export.json").json() == []
    pages = [f"/library/{page}?repo=acme/app" for page in ("", "export.md", "capture/", "scoring/", "guidance/")]
    assert {client.get(url).status_code for url in (entry.get_absolute_url(), *pages)} == {404}
    assert {client.post(url).status_code for url in writes} == {404}


def test_the_number_of_queries_does_not_grow(client, repository):
    def counts():
        for url in ("/library/", "/library/?q=tokens", "/library/guidance/?paths=src/app.py%0Asrc/mail/locks.py"):
            client.get(url)
            with CaptureQueriesContext(connection) as queries:
                client.get(url)
            yield len(queries)

    fill(repository, 5)
    before = list(counts())
    repository.entries.filter(author__startswith="reviewer").delete()
    fill(repository, 200)
    assert all(now <= then + 1 for now, then in zip(counts(), before, strict=True))  # Nearby entries take one.
