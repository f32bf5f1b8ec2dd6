from dataclasses import replace
from datetime import timedelta

import pytest
from django.db.models import F

from feedback.collect import access, store
from feedback.collect.connect import client_for, connect
from feedback.collect.sync import sync
from feedback.github import Unavailable
from feedback.records import Author
from knowledgesite.accounts.tokens import service as tokens
from tests.builders import TRANSLATE, advance, ask_on_github

pytestmark = pytest.mark.django_db
TAG = '<!-- loreli:feedback category="testing" -->'


@pytest.fixture
def origin(github):
    origin = github.add_repository("acme/app")
    origin.grant("Maintainer", "write")
    origin.add_comment(origin.add_pull("A change"), TAG, author="Maintainer")
    return origin


def answers(repository):
    return dict(repository.accesses.values_list("handle", "can_write"))


def age_answers(repository):
    repository.accesses.update(checked_at=F("checked_at") - timedelta(days=1))


def test_authors_and_editors_of_tags_are_asked_about_and_bystanders_are_not(origin):
    origin.edit_comment(origin.add_comment(1, "Fine", author="standin"), TAG, by="outsider")
    origin.add_comment(1, TAG, author="helper[bot]")
    origin.add_comment(1, TAG, author=None)
    origin.add_comment(1, "No tag", author="contributor")
    repository = connect("acme/app", "standin")
    sync(repository)
    assert answers(repository) == {"maintainer": True, "outsider": False, "helper[bot]": False}


def test_answers_last_a_day_and_a_change_is_marked(origin):
    repository = connect("acme/app", "standin")
    sync(repository)
    revision = repository.revision
    age_answers(repository)
    sync(repository)
    origin.grant("Maintainer", "read")
    sync(repository)
    assert (answers(repository), repository.revision) == ({"maintainer": True}, revision)
    age_answers(repository)
    sync(repository)
    assert (answers(repository), repository.revision) == ({"maintainer": False}, revision + 1)


def test_a_refusal_to_tell_means_not_trusted_and_is_shown(github, origin):
    github.add_user("outsider", token="outsider")
    repository = connect("acme/app", "outsider")
    assert sync(repository).is_finished
    assert answers(repository) == {"maintainer": False}
    assert "tags from maintainer are not believed" in repository.connection.notices[0]
    assert access.can_write(repository, client_for(repository), Author("Maintainer")) is None

    sync(repository := connect("acme/app", "standin"))
    assert (answers(repository), repository.connection.notices) == ({"maintainer": True}, [])


def test_an_outage_keeps_the_last_answer(github, origin):
    repository = connect("acme/app", "standin")
    sync(repository)
    age_answers(repository)
    github.faults.status(502, path="/permission", times=None)
    assert "who has write access" in sync(repository).error
    assert answers(repository) == {"maintainer": True}
    with pytest.raises(Unavailable):
        access.can_write(repository, client_for(repository), Author("Maintainer"))


def test_a_ballot_check_is_always_fresh(origin):
    repository = connect("acme/app", "standin")
    client = client_for(repository)
    assert access.can_write(repository, client, Author("Maintainer")) is True
    origin.grant("Maintainer", "triage")
    assert access.can_write(repository, client, Author("Maintainer")) is False
    assert access.can_write(repository, client, Author()) is False


def test_an_edit_by_a_deleted_account_is_still_an_edit(origin):
    repository = connect("acme/app", "standin")
    sync(repository)
    record = repository.comments.get().to_record()
    store.save(repository, [replace(record, editor=Author(), updated_at=record.updated_at + timedelta(hours=1))])
    assert repository.comments.get().editor == Author()
    assert access.people_to_ask(repository) == {"maintainer"}


def questions(github):
    return [request.path.split("/")[-2] for request in github.requests if request.path.endswith("/permission")]


@pytest.mark.parametrize(
    ("role", "association", "strength"), [("write", "CONTRIBUTOR", "open"), ("read", "MEMBER", "emerging")]
)
def test_a_pattern_goes_by_access_and_not_by_association(github, role, association, strength):
    origin = github.add_repository("acme/app")
    origin.grant("reviewer", role)
    ask_on_github(origin, TRANSLATE, author="reviewer", association=association)
    repository = connect("acme/app", "standin")
    advance(repository)
    assert (repository.patterns.get().strength, questions(github)) == (strength, ["reviewer"])
    github.requests.clear()
    advance(repository)
    assert len(github.requests) == 1

    origin.grant("reviewer", "read" if role == "write" else "write")
    age_answers(repository)
    advance(repository)
    assert repository.patterns.get().strength != strength


def test_where_github_will_not_say_it_is_asked_once_and_patterns_go_by_association(github):
    origin = github.add_repository("acme/app")
    github.add_user("outsider", token="outsider")
    ask_on_github(origin, TRANSLATE[:3], author="one", association="MEMBER")
    ask_on_github(origin, TRANSLATE[3:], author="other", association="MEMBER")
    repository = connect("acme/app", "outsider")
    advance(repository)
    assert (repository.patterns.get().strength, questions(github)) == ("open", ["one"])


def test_a_library_entry_is_for_agents_while_its_author_may_write(github, admin_user, client):
    origin = github.add_repository("acme/app")
    origin.grant("reviewer", "admin")
    pull = origin.add_pull("A change", files={f"src/{name}.py": "" for name in "abcd"})
    review = origin.add_review(pull, "", state="CHANGES_REQUESTED", author="reviewer")
    finding = "For security, API handlers must never build SQL queries from strings, because that allows injection."
    origin.add_inline_comment(pull, finding, path="src/a.py", author="reviewer", review=review, association="NONE")
    repository = connect("acme/app", "standin")
    advance(repository)
    signed = {"Authorization": f"Bearer {tokens.issue(admin_user, 'Agent', can_write=False)}"}

    def guidance():
        repository.entries.update(status="captured")  # Whatever its score.
        return client.get("/api/v1/guidance.md?repo=acme/app&path=src/a.py", headers=signed)

    assert repository.entries.get().is_trusted
    assert "never build SQL" in guidance().text

    origin.grant("reviewer", "read")
    age_answers(repository)
    advance(repository)
    assert not repository.entries.get().is_trusted
    assert (guidance().status_code, "SQL" in guidance().text) == (200, False)


def test_a_tag_is_believed_while_its_author_may_write(origin):
    origin.add_comment(1, f"Please add a test for this. {TAG}", author="Maintainer")
    repository = connect("acme/app", "standin")
    advance(repository)
    assert repository.markers.filter(is_tagged=True).exists()
    origin.grant("Maintainer", "read")
    age_answers(repository)
    advance(repository)
    assert not repository.markers.filter(is_tagged=True).exists()


def test_one_person_whom_github_fails_on_holds_up_no_other(github, origin):
    origin.add_comment(1, TAG, author="another")
    github.faults.status(502, path="/another/permission", times=None)
    repository = connect("acme/app", "standin")
    assert sync(repository).error
    assert answers(repository) == {"maintainer": True}
