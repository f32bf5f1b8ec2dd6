import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from markdown_it import MarkdownIt

from benchmarks.library import fill
from feedback.actors import COMMAND_LINE
from feedback.detect.corrections import add_evidence
from feedback.library import decisions
from feedback.library.decisions import version_of
from feedback.models import Repository, Role
from feedback.models.library import Library, Room
from tests.builders import TRANSLATE, advance, asked, imported
from tests.library import MONEY, MONEY_AGAIN, QUIET, SECRETS, delete_comments, entry_saying, reword, with_library

pytestmark = pytest.mark.django_db


@pytest.fixture
def repository(client, member, replayed):
    repository = replayed(with_library)
    client.force_login(member(repository))
    return repository


def listed(client, **query):
    return [entry.decision for entry, _ in client.get("/library/", query).context["rows"]]


def decide(client, entry, action):
    posted = {"action": action, "seen": version_of(entry), "from_list": "1"}
    return client.post(f"{reverse('decide_entry', args=[entry.pk])}?status=offered", posted)


def promote(client, entry):
    return client.post(reverse("promote_entry", args=[entry.pk]), {"seen": version_of(entry)})


def edit(entry, **changes):
    fields = {name: getattr(entry, name) for name in ("title", "decision", "suggested_fix", "room", "tags")}
    decisions.edit(entry, decisions.EntryChanges(**fields | changes), COMMAND_LINE, version_of(entry))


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
    decide(client, entry_saying(QUIET), "undo")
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
    typed = {"title": "Use decimals", "decision": "For money.", "room": "lessons", "seen": version_of(entry)}
    assert "required" in client.post(url, typed | {"title": " "}).context["form"].errors["title"][0]
    reword(repository, MONEY, MONEY_AGAIN)
    refused = client.post(url, typed)
    assert "reworded" in refused.text
    assert "For money." in refused.text
    client.post(url, typed | {"seen": refused.context["form"]["seen"].value()})
    assert entry_saying("For money.").edited_by == "maintainer"


def test_promoting_starts_one_pattern_with_the_entrys_wording(client, repository):
    entry = entry_saying(MONEY)
    first, second = (promote(client, entry).url for _ in range(2))
    pattern = repository.patterns.get(evidence__marker__key=entry.key)
    assert first == second == pattern.get_absolute_url()
    assert pattern.rule == MONEY


def test_promoting_uses_the_entrys_words_though_its_comment_is_in_another_pattern(client, member):
    repository = imported(asked([*TRANSLATE, MONEY]))
    client.force_login(member(repository))
    entry = repository.entries.get(title=MONEY[:-1])
    add_evidence(repository.patterns.get(), [repository.markers.get(key=entry.key)], COMMAND_LINE)
    other = repository.patterns.get()
    address = promote(client, entry).url
    advance(repository)
    assert repository.patterns.get(rule=MONEY).get_absolute_url() == address
    assert repository.patterns.get(pk=other.pk).rule == other.rule != MONEY
    assert "Open its rule" in client.get(entry.get_absolute_url()).text


def test_promoting_leaves_an_open_pattern_like_the_entry_in_place(client, member):
    lasting = "User-visible strings must always be wrapped in `tr()` so they can be translated."
    repository = imported(asked([lasting, *TRANSLATE, TRANSLATE[0]]))
    client.force_login(member(repository))
    before, entry = repository.patterns.get(strength="open"), entry_saying(lasting)
    assert before.evidence.filter(marker__key=entry.key).exists()
    promote(client, entry)
    advance(repository)
    assert repository.patterns.filter(typed_rule=lasting).exists()
    assert repository.patterns.filter(pk=before.pk, strength="open").exists()


@pytest.mark.parametrize("change", [{"tags": ["billing"]}, {"room": "decisions"}])
def test_a_stale_form_keeps_a_colleagues_tags_and_room(client, repository, change):
    edit(entry_saying(MONEY))
    opened = entry_saying(MONEY)
    edit(opened, **change)
    typed = {"title": "Use decimals", "decision": MONEY, "room": opened.room, "seen": version_of(opened)}
    refused = client.post(reverse("edit_entry", args=[opened.pk]), typed).text
    assert "Use decimals" in refused
    assert ("billing" if "tags" in change else "in decisions") in refused
    assert {name: getattr(entry_saying(MONEY), name) for name in change} == change


@pytest.mark.parametrize(
    ("first", "second", "status"), [("dismiss", "accept", "dismissed"), ("accept", "dismiss", "captured")]
)
def test_a_stale_decision_does_not_override_a_colleagues(client, repository, first, second, status):
    opened = entry_saying(QUIET)
    decide(client, opened, first)
    assert f"It is now {status}" in client.get(decide(client, opened, second).url).text
    assert entry_saying(QUIET).status == status
    assert promote(client, opened).url == opened.get_absolute_url()


def test_a_second_undo_of_a_dismissal_keeps_the_edits(client, repository):
    edit(entry_saying(MONEY), title="Use decimals")
    decide(client, entry_saying(MONEY), "dismiss")
    opened = entry_saying(MONEY)
    assert "Put back" in client.get(decide(client, opened, "undo").url).text
    assert "Nothing was done" in client.get(decide(client, opened, "undo").url).text
    assert (entry_saying(MONEY).title, entry_saying(MONEY).status) == ("Use decimals", "captured")
    assert "Discarded the edits" in client.get(decide(client, entry_saying(MONEY), "undo").url).text


def test_the_list_hides_empty_rooms_and_scores(client, repository):
    page = client.get("/library/").text
    assert {room for room in Room if f"room={room}" in page} == {"lessons"}
    assert "score" not in page.lower()
    assert "No decisions yet" in client.get("/library/?room=decisions").text


@pytest.mark.parametrize("query", [{}, {"sort": "new"}, {"sort": "new", "q": "must"}])
def test_exports_keep_the_pages_order(client, repository, query):
    edit(entry_saying(SECRETS), room="decisions")
    shown = listed(client, **query)
    assert [row["decision"] for row in client.get("/library/export.json", query).json()] == shown
    markdown = client.get("/library/export.md", query).text
    assert sorted(shown, key=markdown.index) == shown


def test_the_markdown_keeps_lists_and_code(client, repository):
    code = "if total:\n    cents = round(total * 100)"
    reword(repository, MONEY, f"{MONEY}\r\n\r\n1. Prices\r\n   - net\r\n2. Taxes\r\n\r\n```python\r\n{code}\r\n```")
    html = MarkdownIt().render(client.get("/library/export.md").text)
    assert "<ol>\n<li>Prices\n<ul>\n<li>net</li>" in html
    assert f'<code class="language-python">{code}\n</code>' in html


def test_a_stale_scoring_page_keeps_a_colleagues_lists_and_what_was_typed(client, repository, member):
    client.force_login(member(repository, Role.ADMINISTRATOR))
    seen = client.get("/library/scoring/").context["form"]["seen"].value()
    client.post("/library/scoring/", {"seniors": "their-choice", "seen": seen})
    refused = client.post("/library/scoring/", {"hot_paths": "my/folder", "seen": seen})
    assert Library.objects.get().overrides == {"seniors": ["their-choice"]}
    assert all(text in refused.text for text in ("Nothing was saved", "their-choice", "my/folder"))
    client.post("/library/scoring/", {"hot_paths": "my/folder", "seen": refused.context["form"]["seen"].value()})
    assert Library.objects.get().overrides == {"hot_paths": ["my/folder"]}


def test_a_reworded_entry_without_its_comment_can_be_read_and_promoted(client, repository):
    entry = entry_saying(MONEY)
    changes = decisions.EntryChanges("Keep money exact.", "Cents must add up.", "", "lessons", [])
    decisions.edit(entry, changes, COMMAND_LINE, version_of(entry))
    delete_comments(repository, 1)
    assert "has been deleted" in client.get(entry.get_absolute_url()).text
    promote(client, entry_saying("Cents must add up."))
    assert repository.patterns.get().typed_rule == "Keep money exact."


def test_exports_follow_the_filters_and_keep_words_inert(client, repository):
    entry = entry_saying(MONEY)
    odd = "<script>x</script> ![i](http://a.test/i) @maintainer\n# Heading\n- [x] Approve <!-- loreli:feedback -->"
    changes = decisions.EntryChanges(odd.replace("\n", " "), odd, "```\n# Escaped", "lessons", ["odd"])
    decisions.edit(entry, changes, COMMAND_LINE, version_of(entry))
    assert [row["decision"] for row in client.get("/library/export.json?tag=odd").json()] == [odd]
    markdown = client.get("/library/export.md").text
    html = MarkdownIt().render(markdown)
    assert (html.count("<h1>"), html.count("<h2>")) == (1, 3)
    assert not [active for active in ("<script", "<img", "<!--", "@maintainer", "[x]") if active in html + markdown]
    assert "<script>x" not in client.get(entry.get_absolute_url()).text + client.get("/library/").text
    assert client.get("/library/export.json?pr=x").status_code == 400


def test_a_control_character_cannot_help_a_suggested_fix_out_of_its_block(client, repository):
    entry = entry_saying(MONEY)
    changes = decisions.EntryChanges(entry.title, entry.decision, "``\x01`\n# Escaped", "lessons", [])
    decisions.edit(entry, changes, COMMAND_LINE, version_of(entry))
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


def test_a_stale_capture_anyway_does_not_override_a_dismissal(client, repository):
    page = client.get("/library/capture/?source=5").text
    posted = dict(re.findall(r'name="(force|seen|source)" value="(.*?)"', page))
    assert "1 finding: 1 captured" in client.post("/library/capture/", posted, follow=True).text
    decide(client, repository.entries.get(number=5), "dismiss")
    assert "Nothing was captured" in client.post("/library/capture/", posted).text
    assert repository.entries.get(number=5).status == "dismissed"


def test_only_an_administrator_overrides_what_was_derived(client, repository, member):
    assert "src/app.py" in client.get("/library/scoring/").text
    typed = {"hot_paths": "./docs/**", "core_domains": "docs", "seniors": "none", "experts": "docs/: @Maintainer"}
    assert client.post("/library/scoring/", typed).status_code == 403
    client.force_login(member(repository, Role.ADMINISTRATOR))
    assert "as a folder, a colon and logins" in client.post("/library/scoring/", {"experts": "docs"}).text
    client.post("/library/scoring/", typed | {"seen": client.get("/library/scoring/").context["form"]["seen"].value()})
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
