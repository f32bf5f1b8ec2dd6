import json

import pytest
from django.core.management import call_command
from django.urls import reverse

from feedback.models import Repository, Role
from feedback.records import Author, CommentKind
from tests.builders import LOGGER, advance, asked, comment, imported, pull, rest_export

pytestmark = pytest.mark.django_db


def test_the_import_names_a_bot_and_one_click_counts_it(tmp_path, capsys, client, member):
    rows = [row | {"user": {"login": "inspector[bot]"}, "author_association": "NONE"} for row in rest_export(LOGGER)]
    (tmp_path / "comments.json").write_text(json.dumps(rows))
    call_command("import_history", "acme/app", tmp_path)
    assert "inspector[bot] has left 6 comments on code" in capsys.readouterr().err
    repository = Repository.objects.get()
    client.force_login(member(repository, Role.ADMINISTRATOR))
    assert "Count inspector[bot]" in client.get(repository.get_absolute_url()).text

    for _ in range(2):
        client.post(reverse("count_bot", args=[repository.pk]), {"bot": "inspector[bot]"})
    repository = Repository.objects.get()
    advance(repository)

    assert repository.review_bots == ["inspector[bot]"]
    assert repository.patterns.get().strength == "open"
    assert "Count inspector[bot]" not in client.get(repository.get_absolute_url()).text


def test_only_an_unlisted_bot_on_other_peoples_code_is_named(client, member):
    agent, sentry = Author.of("coder[bot]"), Author.of("sentry[bot]")
    repository = imported(
        [
            *asked(LOGGER[:1], author=sentry),
            comment(
                1,
                "Sentry observed these issues:\n- `KeyError` in billing",
                kind=CommentKind.CONVERSATION,
                author=sentry,
            ),
            comment(1, "Coverage fell.", kind=CommentKind.CONVERSATION, author=Author.of("codecov[bot]")),
            pull(2, author=agent),
            comment(2, "I kept this for old clients.", author=agent),
        ]
    )
    client.force_login(member(repository, Role.ADMINISTRATOR))
    assert "not a listed review bot" not in client.get(repository.get_absolute_url()).text
    assert [(marker.provider, marker.text) for marker in repository.markers.all()] == [("sentry", LOGGER[0])]
