"""What a poll needs to know about a repository, in one request."""

from feedback.github import discussions, parsing, pulls
from feedback.github.contents import default_branch_of
from feedback.github.errors import Action, well_formed
from feedback.github.graph import PAGING, page_of
from feedback.github.results import Overview, Part, ResultPage, Stamp
from feedback.github.transport import Json, Transport

READ = Action("read the repository's details", "Metadata")

_REPOSITORY = "repository(owner: $owner, name: $name)"
_LISTINGS = {
    part: f"""listed: {field}(first: 100, after: $after, orderBy: {{field: UPDATED_AT, direction: DESC}}) {{
        {PAGING} nodes {{ number updatedAt }}
    }}"""
    for part, field in ((Part.PULLS, "pullRequests"), (Part.DISCUSSIONS, "discussions"))
}

# A denied field blanks the whole object around it, so each part asks for the repository under its own alias.
OVERVIEW = f"""
query Overview($owner: String!, $name: String!, $after: String) {{
  viewer {{ login }}
  {_REPOSITORY} {{ id nameWithOwner url isPrivate isArchived hasIssuesEnabled hasDiscussionsEnabled viewerPermission }}
  {Part.PULLS}: {_REPOSITORY} {{ {_LISTINGS[Part.PULLS]} }}
  {Part.DISCUSSIONS}: {_REPOSITORY} {{
    {_LISTINGS[Part.DISCUSSIONS]}
    discussionCategories(first: 100) {{ nodes {{ id name }} }}
  }}
  {Part.CONTENTS}: {_REPOSITORY} {{ defaultBranchRef {{ name target {{ oid }} }} }}
}}"""


@well_formed()
def read_overview(transport: Transport) -> Overview:
    data, errors = transport.graphql_tolerating(_denies_a_part, READ, OVERVIEW, **transport.names)
    repository = data["repository"]
    denied = {Part(error["path"][0]) for error in errors}
    listed = _LISTINGS.keys() - denied
    if not repository["hasDiscussionsEnabled"]:
        listed.discard(Part.DISCUSSIONS)
    login = parsing.identifier(data["viewer"]["login"])
    is_app = transport.app_permissions is not None
    return Overview(
        node_id=parsing.identifier(repository["id"]),
        full_name=parsing.identifier(repository["nameWithOwner"]),
        url=repository["url"],
        is_private=bool(repository["isPrivate"]),
        is_archived=bool(repository["isArchived"]),
        has_issues=bool(repository["hasIssuesEnabled"]),
        has_discussions=bool(repository["hasDiscussionsEnabled"]),
        login=f"{login.removesuffix('[bot]')}[bot]" if is_app else login,
        role=repository["viewerPermission"] or "",
        scopes=transport.scopes,
        app_permissions=transport.app_permissions,
        denied=frozenset(denied),
        default_branch=None if Part.CONTENTS in denied else default_branch_of(data[Part.CONTENTS]),
        categories=discussions.categories_of(data[Part.DISCUSSIONS]) if Part.DISCUSSIONS in listed else (),
        latest={part: page_of(data[part]["listed"], _stamp) for part in listed},
    )


@well_formed()
def read_stamps(transport: Transport, part: Part, cursor: str) -> ResultPage[Stamp]:
    name, action = ("PullStamps", pulls.READ) if part is Part.PULLS else ("DiscussionStamps", discussions.READ)
    document = (
        f"query {name}($owner: String!, $name: String!, $after: String) {{ {_REPOSITORY} {{ {_LISTINGS[part]} }} }}"
    )
    data = transport.graphql(action, document, **transport.names, after=cursor or None)
    return page_of(data["repository"]["listed"], _stamp)


def _denies_a_part(error: Json) -> bool:
    path = error.get("path") or [""]
    return error.get("type") == "FORBIDDEN" and path[0] in tuple(Part)


def _stamp(node: Json) -> Stamp:
    return Stamp(int(node["number"]), parsing.moment(node["updatedAt"]))
