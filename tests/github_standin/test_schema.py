import pytest
from graphql import is_required_argument, is_required_input_field

from tests.github_standin.graph.schemas import github_schema, github_schema_path, subset_schema
from tests.requirements import missing


@pytest.fixture
def theirs():
    if github_schema_path() is None:
        missing("GITHUB_SCHEMA does not name GitHub's GraphQL schema")
    return github_schema(github_schema_path())


def facts(kind):
    yield kind.name, type(kind).__name__
    for related in (*getattr(kind, "interfaces", ()), *getattr(kind, "types", ())):
        yield kind.name, "is related to", related.name
    for value in getattr(kind, "values", ()):
        yield kind.name, "has the value", value
    for name, field in getattr(kind, "fields", {}).items():
        yield kind.name, name, str(field.type)
        for argument_name, argument in getattr(field, "args", {}).items():
            yield kind.name, name, argument_name, str(argument.type)


def test_the_schema_is_a_subset_of_githubs(theirs):
    ours = subset_schema().type_map
    assert {fact for name in ours for fact in set(facts(ours[name])) - set(facts(theirs.type_map[name]))} == set()


def test_the_schema_requires_all_that_github_requires(theirs):
    for name, kind in subset_schema().type_map.items():
        for field_name, field in getattr(theirs.type_map[name], "fields", {}).items():
            if not hasattr(field, "args"):
                assert field_name in kind.fields or not is_required_input_field(field)
            elif field_name in kind.fields:
                required = {key for key, argument in field.args.items() if is_required_argument(argument)}
                assert required <= kind.fields[field_name].args.keys()


@pytest.mark.usefixtures("theirs", "repository")
def test_githubs_schema_refuses_an_invalid_query(ask):
    answer = ask('{ repository(owner: "acme", name: "app") { discussion(number: 1) { closedBy { login } } } }')
    assert "data" not in answer
    assert "closedBy" in answer["errors"][0]["message"]
    assert "stand-in" not in answer["errors"][0]["message"]


def test_queries_are_checked_and_run_without_githubs_schema(ask, monkeypatch, tmp_path):
    monkeypatch.setenv("GITHUB_SCHEMA", str(tmp_path / "absent"))
    assert ask("{ viewer { login } }") == {"data": {"viewer": {"login": "standin"}}}
    assert "stand-in" in ask("{ viewer { nickname } }")["errors"][0]["message"]
