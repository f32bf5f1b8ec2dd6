import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from feedback.actors import COMMAND_LINE
from feedback.detect.successors import delete_patterns
from feedback.models import Membership, Pattern, Role
from feedback.models.library import Entry
from feedback.records import CommentKind, PullState
from promotions.decisions import rules, service
from promotions.proposals.choice import Choice
from tests.builders import LOGGER, TRANSLATE, asked, comment, day, imported, pull

LISTS = ("repositories", "patterns", "decisions", "rules", "library", "outcomes")
FINDING = "Never build SQL queries by joining strings, because that design allows injection. Use bound parameters."


def add_pattern(repository, rule, numbers):
    fields = {"category": "style", "strength": "open", "pr_count": len(numbers), "reviewers": ["maintainer"]}
    pattern = repository.patterns.create(rule=rule, fingerprint=f"{numbers[0]:012}", **fields)
    for marker in repository.markers.filter(number__in=numbers):
        pattern.evidence.create(marker=marker)
    return pattern


def history(name):
    """Something for every list: two patterns, of which one is a rule, a library entry and 13 outcomes."""
    review = comment(20, "", kind=CommentKind.REVIEW, review_state="CHANGES_REQUESTED")
    finding = [pull(20), review, comment(20, FINDING, review_id=review.github_id, path="src/db/query.py")]
    records = [*asked(TRANSLATE[:1] * 6), *asked(LOGGER[:1] * 5, 10), *finding, pull(21, state=PullState.CLOSED)]
    repository = imported(records, name)
    repository.patterns.all().delete()  # These tests are not about what detection finds.
    add_pattern(repository, TRANSLATE[0], range(1, 7))
    logger = add_pattern(repository, LOGGER[0], range(10, 15))
    service.approve(logger, Choice("Log through `logger`.", "agents"), COMMAND_LINE)
    rules.record_by_hand(logger, timezone.now(), COMMAND_LINE)
    repository.entries.filter(number=20).update(status="captured")  # Whatever its score.
    return repository


@pytest.fixture
def repository(replayed):
    return replayed(lambda: history("acme/app"))


def test_repositories(api, caller, admin_user):
    (listed,) = api.items("repositories")
    assert (listed["name"], listed["role"], listed["threshold"], listed["sync"]) == ("acme/app", "maintainer", 5, None)
    assert api.get("repositories/ACME/App").json() == listed
    assert caller(admin_user).items("repositories")[0]["role"] == "administrator"


def test_patterns_and_their_evidence(api, repository):
    (found,) = api.items("patterns", status="open", dormant="false", q="TR()")
    assert (found["pr_count"], found["reviewers"], found["promotion"]) == (6, ["maintainer"], None)
    assert api.get(f"patterns/{found['id']}").json() == found
    evidence = api.items(f"patterns/{found['id']}/evidence")
    stored = repository.comments.filter(number__lte=6).values_list("github_id", "number")
    assert {(each["github_id"], each["pr"]) for each in evidence} == set(stored)
    assert found in api.items("patterns", category=found["category"])
    assert api.items("patterns", category="security") == api.items("patterns", dormant="true") == []

    kept = repository.patterns.exclude(pk=found["id"]).get()
    Pattern.objects.filter(pk=found["id"]).update(merged_into=kept)
    merged = api.get(f"patterns/{found['id']}")
    assert (merged.status_code, f"into pattern {kept.pk}" in merged.json()["detail"]) == (410, True)


def test_a_regrouped_pattern_names_its_successor_only_to_those_who_may_see_it(api, repository):
    answers = []
    for each in (repository, history("acme/private")):
        former = each.patterns.get(promotion=None)
        address = f"patterns/{former.pk}"
        delete_patterns([former])
        assert api.get(address).status_code == 404
        answers.append((add_pattern(each, TRANSLATE[0], range(2, 7)), api.get(address)))
    (successor, gone), (_, hidden) = answers
    assert (gone.status_code, hidden.status_code) == (410, 404)
    assert f"part of pattern {successor.pk}." in gone.json()["detail"]


def test_outcomes_are_filtered_and_paged(api):
    def numbers(**query):
        return [each["pr"] for each in api.items("outcomes", **query)]

    assert numbers(outcome="closed_unmerged") == [21]
    assert numbers(since=day(5).date(), until=day(10).date()) == [10, 6, 5]
    assert [(each["outcome"], each["reward"]) for each in api.items("outcomes", pr=20)] == [
        ("merged_with_changes", 0.7)
    ]

    pages = [api.get("outcomes", limit=4, outcome="merged_clean").json()]
    while pages[-1]["next"]:
        pages.append(api.client.get(pages[-1]["next"]).json())
    assert [(page["count"], len(page["items"])) for page in pages] == [(11, 4), (11, 4), (11, 3)]
    assert [each["pr"] for page in pages for each in page["items"]] == [14, 13, 12, 11, 10, 6, 5, 4, 3, 2, 1]


def test_library(api):
    (found,) = api.items("library", q="SQL injection", path="src/db", person="maintainer")
    assert (found["pr"], found["trusted"]) == (20, True)
    assert api.items("library", room=found["room"], pr=20) == [found]
    assert api.items("library", path="docs") == api.items("library", status="dismissed") == []
    assert FINDING in [each["body"] for each in api.get(f"library/{found['id']}").json()["discussion"]]
    Entry.objects.update(status="dismissed", title="")  # As when a dismissed entry's comment is deleted.
    assert api.get(f"library/{found['id']}").status_code == 404


def test_guidance_as_json_and_as_markdown(api):
    found = api.get("guidance", repo="acme/app", path=["README.md", "./src/db"]).json()
    assert found["paths"] == ["README.md", "src/db"]
    assert [each["rule"] for each in found["rules"]] == ["Log through `logger`."]
    assert [each["pr"] for each in found["entries"]] == [20]
    assert api.get("guidance", repo="acme/app", path="docs/index.md").json()["entries"] == []

    markdown = api.get("guidance.md", repo="acme/app", pr=20)
    assert markdown["Content-Type"] == "text/markdown; charset=utf-8"
    assert ("Log through `logger`." in markdown.text, "SQL" in markdown.text) == (True, True)
    assert len(api.get("guidance.md", repo="acme/app", pr=20, budget=200).text) <= 200 < len(markdown.text)
    for query in ({}, {"pr": 999}):
        refused = api.get("guidance.md", repo="acme/app", **query)
        assert (refused.status_code, "PR" in refused.json()["detail"]) == (422, True)


def test_a_hidden_repository_is_as_unknown_as_none(api, admin_user):
    before = {name: api.get(name).json() for name in LISTS}
    assert all(page["count"] for page in before.values())
    hidden = history("acme/hidden")
    api.client.force_login(admin_user)  # A cookie adds nothing to the token's rights.

    assert {name: api.get(name).json() for name in LISTS} == before
    for name in (*LISTS[1:], "guidance", "guidance.md"):
        answers = [api.get(name, repo=repo) for repo in ("acme/hidden", "acme/absent")]
        assert [each.status_code for each in answers] == [404, 404]
        assert answers[0].text.replace("hidden", "absent") == answers[1].text
    pattern, entry = hidden.promotions.get().pattern_id, Entry.objects.get(repository=hidden, number=20).pk
    for address in ("repositories/acme/hidden", f"patterns/{pattern}", f"patterns/{pattern}/evidence"):
        assert api.get(address).status_code == 404
    assert api.get(f"library/{entry}").status_code == 404
    assert api.items("decisions", pattern=pattern) == []


def test_the_number_of_queries_does_not_grow(api):
    def measure():
        measured = {}
        for name in LISTS:
            with CaptureQueriesContext(connection) as queries:
                measured[name] = (len(api.items(name)), len(queries))
        return measured

    api.get("repositories")
    few = measure()
    Membership.objects.create(repository=history("acme/more"), user=api.user, role=Role.VIEWER)
    assert measure() == {name: (2 * rows, queries) for name, (rows, queries) in few.items()}


ODD_VALUES = {
    "integer": ["-1", "2147483648", "9" * 19, "9" * 5000, "1e999"],
    "date": ["0001-01-01", "9999-12-31", "2026-02-30"],
    "text": ["", "%'\"\\[{*/../é\u202e\n", "x" * 5000],
}


def test_no_parameter_in_the_schema_can_cause_a_server_error(api, client, repository):
    """The test client raises whatever a view raises."""
    usual = {"id": repository.patterns.first().pk, "owner": "acme", "name": "app"}
    tried = 0
    for address, operations in client.get("/api/v1/openapi.json").json()["paths"].items():
        required = {"repo": "acme/app", "path": "src"} if "guidance" in address else {}
        for parameter in operations.get("get", {}).get("parameters", ()):
            kind = next((kind for kind in ODD_VALUES if repr(kind) in str(parameter["schema"])), "text")
            for value in ODD_VALUES[kind]:
                given = {parameter["name"]: value}
                in_path, query = (given, {}) if parameter["in"] == "path" else ({}, given)
                response = api.get(address.removeprefix("/api/v1/").format(**usual | in_path), **required | query)
                assert response.status_code in (200, 404, 422), (address, given)
                assert response.status_code == 200 or response.json()["detail"]
                tried += 1
    assert tried > 200


def test_errors_name_their_cause(api):
    invalid = api.get("patterns", limit=201, status="nice").json()
    assert set(invalid["fields"]) == {"limit", "status"}
    assert "emerging" in invalid["fields"]["status"]
    assert "openapi.json" in api.get("patterns/").json()["detail"]
    assert "NUL" in api.get("patterns", q="\0").json()["detail"]
    wrong_method = api.client.delete("/api/v1/patterns")
    assert (wrong_method.status_code, wrong_method["Allow"]) == (405, "GET")
    assert wrong_method.json() == {"detail": "This address takes GET."}


def test_the_schema_is_public_and_every_operation_in_it_needs_a_token(client, db):
    schema = client.get(client.get("/api/v1/").json()["openapi"]).json()
    assert {f"/api/v1/{name}" for name in LISTS} <= set(schema["paths"])
    for address, operations in schema["paths"].items():
        for method in operations:
            assert client.generic(method.upper(), address.format(id=1, owner="a", name="b")).status_code == 401
