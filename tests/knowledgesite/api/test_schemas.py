import io
import json

import pytest
from django.core.management import call_command
from django.utils.dateparse import parse_datetime


def comparable(value):
    """The API writes UTC as "Z", and keeps milliseconds."""
    moment = parse_datetime(value) if isinstance(value, str) else None
    return moment.replace(microsecond=0) if moment else value


@pytest.mark.parametrize(("name", "key"), [("patterns", "id"), ("outcomes", "pr"), ("library", "id")])
def test_a_command_prints_what_the_api_answers(api, settings, name, key):
    settings.PRECEDENT_URL = "http://testserver"
    if name == "library":
        call_command("capture", "acme/app", "1", "--force", stdout=io.StringIO())
    call_command(name, "acme/app", "--json", stdout=(output := io.StringIO()))

    def by_key(rows):
        return {row[key]: {field: comparable(row[field]) for field in row if field != "evidence"} for row in rows}

    assert by_key(json.loads(output.getvalue())) == by_key(api.items(name)) != {}
