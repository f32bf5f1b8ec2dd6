"""The tools that any token may use. Their docstrings are what the agent is told."""

from typing import Annotated

from pydantic import Field, StringConstraints

from feedback.library.search import MOST_QUERY_CHARACTERS
from knowledgesite.api.mcp.caller import Caller
from knowledgesite.api.mcp.hunks import recounted
from promotions import guidance as service

Repo = Annotated[str, Field(max_length=201, description="OWNER/NAME on GitHub. For a fork, name its upstream.")]
Paths = Annotated[
    list[Annotated[str, Field(max_length=service.LONGEST_PATH)]],
    Field(min_length=1, description="Files or folders, from the root of the repository."),
]
Diff = Annotated[
    str,
    Field(
        description="`git diff -U0` for the whole change, with the new files that git does not track yet. "
        "Leave out generated files, and shorten long hunks."
    ),
]
Query = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MOST_QUERY_CHARACTERS),
    Field(description="A few words, or a name from the code. Matched by meaning and by words."),
]
Budget = Annotated[
    int, Field(ge=service.SMALLEST_BUDGET, le=1_000_000, description="The most characters that the answer may have.")
]


def guidance(caller: Caller, repo: Repo, paths: Paths, budget: Budget = service.DEFAULT_BUDGET) -> str:
    """Gives the team's rules for some files, and what reviewers have said about them. Call it before changing them."""
    return service.as_prompt(service.guidance_for(caller.repository(repo), paths), budget)


def checklist(caller: Caller, repo: Repo, diff: Diff, budget: Budget = service.DEFAULT_BUDGET) -> str:
    """Gives the few rules that reviewers are most likely to raise about a diff, each with its files and an earlier
    example. It does not check the diff: go through the rules yourself before you open a pull request.
    """
    return service.checklist_as_prompt(service.checklist_for(caller.repository(repo), recounted(diff)), budget)


def search(caller: Caller, repo: Repo, query: Query, budget: Budget = service.DEFAULT_BUDGET) -> str:
    """Finds the team's rules, and decisions from earlier reviews, on a subject such as "error handling"."""
    return service.matches_as_prompt(service.matches_for(caller.repository(repo), query), budget)
