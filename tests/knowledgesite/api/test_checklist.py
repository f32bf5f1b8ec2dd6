import pytest

from feedback.models import Repository
from tests.builders import TRANSLATE
from tests.rules import add_rule, diff_of

RULE = "Translate what users see."
DIFF = diff_of({"src/dialog.py": "button.setText('Save')"})


@pytest.fixture
def ask(repository, member, caller):
    """Posts as `curl --data-binary` does, with a viewer's read-only token."""
    add_rule(repository, RULE, markers=repository.markers.all())
    client = caller(member(repository), can_write=False).client
    return lambda body, address="checklist?repo=acme/app": client.post(
        f"/api/v1/{address}", body, content_type="application/x-www-form-urlencoded"
    )


def test_the_checklist_as_json_and_as_markdown(ask):
    [check] = ask(DIFF.replace("\n", "\r\n").encode("utf-16")).json()["checks"]
    assert (check["rule"], check["paths"], check["example"]["text"]) == (RULE, ["src/dialog.py"], TRANSLATE[0])
    markdown = ask(DIFF, "checklist.md?repo=acme/app")
    assert markdown["Content-Type"] == "text/markdown; charset=utf-8"
    assert len(ask(DIFF, "checklist.md?repo=acme/app&budget=200").text) <= 200 < len(markdown.text)
    assert ask("").json()["checks"] == []


def test_a_diff_may_be_larger_than_a_form(ask):
    assert ask(diff_of({"src/table.py": f"{'x' * 999}\n" * 3000})).json()["checks"][0]["paths"] == ["src/table.py"]


def test_a_refusal_names_its_cause(ask):
    Repository.objects.create(full_name="acme/hidden")
    for refused, status, cause in [
        (ask("Hello."), 422, "not a unified diff"),
        (ask(DIFF + " " * 21_000_000), 413, "over 20 MB"),
        (ask(DIFF, "checklist"), 422, "repo"),
        (ask(DIFF, "checklist.md?repo=acme/hidden"), 404, "no repository"),
    ]:
        assert (refused.status_code, cause in refused.json()["detail"]) == (status, True)
