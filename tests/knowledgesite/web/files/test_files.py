import re
import subprocess
from html.parser import HTMLParser

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from feedback.detect.corrections import start_from_markers
from feedback.models import Role
from promotions.decisions import rules, service
from promotions.models import Promotion, Via
from promotions.proposals import bodies
from promotions.proposals.choice import Choice
from promotions.states import State
from tests.builders import EARLIER, LEAD, TRANSLATE, advance, ask_on_github, asked, imported, send_now

pytestmark = pytest.mark.django_db
PAGE = "/rules/files/?repo=acme/app&path=AGENTS.md"
DOWNLOAD = "/rules/files/download/?repo=acme/app"
RULES = ["Name every timeout.", "Sort the imports.", "Keep migrations reversible."]
OWN = "Rules from code review"


class Fields(HTMLParser):
    """What a browser without JavaScript would post from a page."""

    def __init__(self, response):
        super().__init__()
        self.values, self.area = {}, None
        self.feed(re.search(r'<form id="arrange".*?</form>', response.text, re.S)[0])

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.area = attributes["name"] if tag == "textarea" else None
        if tag == "input":
            self.values[attributes["name"]] = attributes["value"]

    def handle_data(self, data):
        if self.area:
            self.values[self.area], self.area = data, None


def submit(client, changes, page=None):
    return client.post(PAGE, Fields(page or client.get(PAGE)).values | changes)


def outline(text):
    return re.findall(r"^(?:#+|-) (.*?)(?: <!--.*)?\r?$", text, re.M)


def downloaded(client):
    return client.get(f"{DOWNLOAD}&path=AGENTS.md").content.decode()


def approve(repository, texts=RULES, via=Via.ISSUE, target="agents"):
    patterns = [start_from_markers(repository, (), LEAD, text) for text in texts]
    return [
        service.approve(each, Choice(text, target), LEAD, via).pk for each, text in zip(patterns, texts, strict=True)
    ]


def git_apply(folder, response):
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    subprocess.run(["git", "-c", "core.autocrlf=false", "apply"], input=response.content, cwd=folder, check=True)


@pytest.fixture
def offline():
    return imported(asked(TRANSLATE[:1]))


@pytest.fixture
def remote(github):
    remote = github.add_repository("acme/app")
    remote.commit_files({"AGENTS.md": "# App\n\n## Style\n\n- Be brief.\n"}, at=EARLIER)
    ask_on_github(remote, TRANSLATE[:5], at=EARLIER)
    return remote


@pytest.fixture
def connected(remote, synced):
    return synced(remote)


def test_rules_are_named_reworded_and_reordered(admin_client, offline):
    first, second, third = approve(offline)
    submit(
        admin_client, {f"heading-{first}": "## Code", f"rule-{second}": "Sort\r\nimports.", "move": f"rule-{second}-up"}
    )
    assert outline(downloaded(admin_client)) == [OWN, "Code", "Sort imports.", RULES[0], RULES[2]]
    submit(admin_client, {f"under-{third}": "Data"})
    submit(admin_client, {"move": f"heading-{third}-up"})
    assert outline(downloaded(admin_client)) == [OWN, "Data", RULES[2], "Code", "Sort imports.", RULES[0]]
    submit(admin_client, {"move": f"rule-{second}-up"})
    assert outline(downloaded(admin_client)) == [OWN, "Data", RULES[2], "Sort imports.", "Code", RULES[0]]
    assert f"{len(downloaded(admin_client).encode())} of 32,768 bytes" in admin_client.get(PAGE).text
    assert Promotion.objects.get(pk=second).events.filter(phrase="reworded it", actor="admin").count() == 1


def test_a_stale_form_keeps_what_was_typed_and_reverts_nothing(admin_client, offline):
    first, second, third = approve(offline)
    stale = admin_client.get(PAGE)
    submit(admin_client, {f"rule-{first}": "A colleague's words."})
    service.undo(Promotion.objects.get(pk=third).pattern, LEAD)
    refused = submit(admin_client, {f"rule-{second}": "My words.", f"rule-{third}": "For one that left."}, stale)
    assert "have changed since" in refused.text
    assert "For one that left." in refused.text
    assert outline(downloaded(admin_client)) == [OWN, "A colleague's words.", RULES[1]]
    submit(admin_client, {}, refused)
    assert outline(downloaded(admin_client)) == [OWN, "A colleague's words.", "My words."]


@pytest.mark.parametrize(
    ("text", "cause"), [("", "is empty"), ("x" * 1001, "at most 1000"), ("Be brief.", "already has")]
)
def test_one_bad_wording_saves_nothing_and_loses_nothing(admin_client, connected, text, cause):
    first, second, _ = approve(connected)
    refused = submit(admin_client, {f"rule-{first}": "<b>Fine</b>.", f"rule-{second}": text})
    assert cause in refused.text
    assert Fields(refused).values[f"rule-{first}"] == "<b>Fine</b>."
    assert outline(downloaded(admin_client))[-3:] == RULES


def test_a_viewer_sees_the_file_and_cannot_change_it(client, member, offline):
    approve(offline)
    client.force_login(member(offline, Role.VIEWER))
    page = client.get(PAGE)
    assert (RULES[0] in page.text, "<textarea" in page.text) == (True, False)
    assert submit(client, {}).status_code == 403


def test_an_unsent_issue_follows_and_a_sent_one_fixes_its_rule(admin_client, remote, connected):
    [pk] = approve(connected, RULES[:1])
    submit(admin_client, {f"rule-{pk}": "Name timeouts.", f"under-{pk}": "Style"})
    before_sending = admin_client.get(PAGE)
    send_now(connected)
    [issue] = remote.issues
    assert issue.title == "Apply promotion: Name timeouts"
    assert "- Name timeouts. <!--" in issue.body
    assert "under the heading `Style`" in issue.body
    refused = submit(admin_client, {f"rule-{pk}": "Too late."}, before_sending)
    assert "has gone to GitHub" in refused.text
    assert "Too late." in refused.text
    assert outline(downloaded(admin_client)) == ["App", "Style", "Be brief.", "Name timeouts."]


def test_a_change_reaches_the_rules_pull_request(admin_client, remote, connected):
    first, _, third = approve(connected, via=Via.PULL_REQUEST)
    send_now(connected)
    submit(admin_client, {f"rule-{first}": "Name timeouts.", f"heading-{first}": "Code", "move": f"rule-{third}-up"})
    send_now(connected)
    [pull] = [each for each in remote.pulls if "Name timeouts." in each.body]
    on_branch = remote.read_file("AGENTS.md", ref=pull.head_ref)
    assert outline(on_branch)[-4:] == ["Code", "Name timeouts.", RULES[2], RULES[1]]
    assert on_branch == downloaded(admin_client)


def test_an_issue_whose_answer_was_lost_fixes_its_rule_too(admin_client, connected):
    [pk] = approve(connected, RULES[:1])
    connected.writes.update(may_exist=True)
    assert "may have reached GitHub" in submit(admin_client, {f"rule-{pk}": "Other."}).text
    assert Promotion.objects.get(pk=pk).rule == RULES[0]


@pytest.mark.parametrize("target", ["agents", "review"])
def test_two_issues_carried_out_share_one_heading(remote, connected, target):
    approve(connected, RULES[:2], target=target)
    send_now(connected)
    path = f"{target.upper()}.md"
    text = "# App\n" if target == "agents" else ""
    for issue in remote.issues:
        lines, heading = re.findall(r"```markdown\n(.*?)\n```", issue.body, re.S)
        if re.search("under the heading `(.*?)`", issue.body)[1] not in outline(text):
            text += f"\n{heading}\n\n"
        text += f"{lines}\n"
        with_heading = issue.body.replace(lines, f"{heading}\n\n{lines}")
        assert bodies.instruction_in(with_heading) == bodies.instruction_in(issue.body)
    remote.commit_files({path: text})
    advance(connected)
    assert sorted(outline(text.removeprefix("# App"))) == sorted([OWN, *RULES[:2]])
    assert [each.state for each in connected.promotions.all()] == [State.LANDED] * 2


def test_one_patch_holds_every_file_and_the_next_one_builds_on_it(admin_client, offline, tmp_path):
    first, second = approve(offline, RULES[:2])
    approve(offline, ["Check the locks."], target="cursor")
    submit(admin_client, {"move": f"rule-{second}-up"})
    git_apply(tmp_path, admin_client.get(DOWNLOAD))
    assert (tmp_path / "AGENTS.md").read_text() == downloaded(admin_client)
    assert "Check the locks." in (tmp_path / ".cursor/rules/check-the-locks.mdc").read_text()

    submit(admin_client, {"landed": "", "date": "2026-01-05"})
    assert offline.promotions.filter(state=State.LANDED).count() == 2
    (tmp_path / ".cursor/rules/check-the-locks.mdc").unlink()
    approve(offline, RULES[2:])
    rules.retire(Promotion.objects.get(pk=first).pattern, "", LEAD)
    git_apply(tmp_path, admin_client.get(DOWNLOAD))
    assert outline((tmp_path / "AGENTS.md").read_text()) == [OWN, RULES[1], RULES[2]]


def test_a_patch_can_be_made_for_ones_own_copy(admin_client, offline, tmp_path):
    approve(offline)
    own = "\ufeff# Café\r\n\r\n- Be brief.".encode()
    (tmp_path / "AGENTS.md").write_bytes(own)
    git_apply(tmp_path, admin_client.post(DOWNLOAD, {"AGENTS.md": SimpleUploadedFile("AGENTS.md", own)}))
    patched = (tmp_path / "AGENTS.md").read_bytes()
    assert patched.startswith(own)
    assert outline(patched.decode())[-4:] == [OWN, *RULES]
    for content, cause in ((b"caf\xe9", "not UTF-8"), (b"<!-- Generated by a tool -->", "is generated")):
        assert cause in admin_client.post(DOWNLOAD, {"AGENTS.md": SimpleUploadedFile("AGENTS.md", content)}).text


def test_rewording_a_rule_with_a_file_of_its_own_leads_to_its_new_name(admin_client, offline):
    [pk] = approve(offline, RULES[:1], target="cursor")
    address = "/rules/files/?repo=acme/app&path=.cursor/rules/name-every-timeout.mdc"
    saved = admin_client.post(address, Fields(admin_client.get(address)).values | {f"rule-{pk}": "Name it."})
    assert saved.url.endswith("path=.cursor/rules/name-it.mdc")


def test_the_source_of_a_generated_file_is_read_and_chosen(admin_client, remote, connected):
    remote.commit_files({"AGENTS.md": "<!-- Generated from docs/ai.md -->\n", "docs/ai.md": "Be brief.\n"})
    advance(connected)
    page = admin_client.get(connected.patterns.get().get_absolute_url()).text
    assert '<option value="custom" selected>' in page
    assert 'value="docs/ai.md"' in page
    assert re.search(r'<optgroup class="folded".*value="planner"', page, re.DOTALL)
    assert "AGENTS.md is generated" in admin_client.get(PAGE).text
    remote.commit_files({"loreli.yml": ""})
    advance(connected)
    assert 'class="folded"' not in admin_client.get(connected.patterns.get().get_absolute_url()).text


@pytest.mark.parametrize(
    ("text", "is_offered"), [("- {}\n", True), ("<!-- a:start -->\n- {}\n<!-- a:end -->\n", False)]
)
def test_a_managed_line_is_not_offered_for_sharpening(admin_client, remote, connected, text, is_offered):
    pattern = start_from_markers(connected, (), LEAD, RULES[2])
    remote.commit_files({"AGENTS.md": text.format(RULES[2])})
    advance(connected)
    radio = re.search(r'<input[^>]*value="AGENTS.md:\d"[^>]*>', admin_client.get(pattern.get_absolute_url()).text)[0]
    assert ("disabled" not in radio) == is_offered
