import pytest

from feedback.github import AccessToken, Forbidden, NotFound, Part, repositories_of


def test_the_overview_is_one_request(github, origin, api):
    pull = origin.add_pull("A change")
    overview = api.overview()
    assert (overview.login, overview.role, overview.scopes) == ("standin", "ADMIN", ("repo",))
    assert overview.default_branch.head_sha == origin.git.branches["main"]
    assert [(s.number, s.updated_at) for s in overview.latest[Part.PULLS].items] == [(1, pull.updated_at)]
    assert [category.name for category in overview.categories] == ["General", "Loreli"]
    assert len(github.requests) == 1
    assert api.budget.limit == 5000 > api.budget.remaining


@pytest.mark.parametrize("part", list(Part))
def test_a_denied_part_hides_no_other(github, client_as, part):
    github.add_user("maintainer", token="limited", lacks=[part.value])
    overview = client_as("limited").overview()
    assert overview.denied == {part}
    assert overview.latest.keys() == {Part.PULLS, Part.DISCUSSIONS} - {part}
    assert (overview.default_branch is None) == (part is Part.CONTENTS)


@pytest.mark.parametrize(
    ("role", "expected"), [("admin", True), ("maintain", True), ("write", True), ("triage", False), ("none", False)]
)
def test_write_access_follows_the_role(origin, api, role, expected):
    origin.grant("contributor", role)
    assert api.can_write("contributor") is expected


def test_an_unknown_account_cannot_write(api):
    assert api.can_write("outsider[bot]") is False


def test_a_refusal_to_tell_is_not_a_no(github, origin, client_as):
    github.add_user("outsider", token="outsider")
    with pytest.raises(Forbidden):
        client_as("outsider").can_write("standin")
    origin.is_private = True
    with pytest.raises(NotFound):
        client_as("outsider").can_write("standin")


def test_an_owners_repositories_are_listed_across_pages(github):
    names = [f"acme/app-{number:03}" for number in range(101)]
    for name in [*names, "other/app"]:
        github.add_repository(name, empty=True)
    assert [found.full_name for found in repositories_of(AccessToken("standin"), github.url, "acme")] == names
    with pytest.raises(NotFound, match="no organisation or user called nobody"):
        repositories_of(AccessToken("standin"), github.url, "nobody")
