"""The made-up team. Every login is a role or a real bot's."""

from dataclasses import dataclass

from feedback.records import Author


def member(login: str) -> Author:
    return Author.of(login, association="MEMBER")


MAINTAINER = member("backend-lead")
SECURITY_REVIEWER = member("security-reviewer")
REVIEW_AGENT = member("review-agent")
CODERABBIT = Author.of("coderabbitai[bot]")
COPILOT = Author.of("Copilot", is_bot=True)
COPILOT_REVIEWS = Author.of("copilot-pull-request-reviewer[bot]")
COVERAGE_BOT = Author.of("codecov[bot]")
DEVELOPERS = (
    *(member(f"developer-{number}") for number in range(1, 6)),
    *(Author.of(f"contributor-{number}", association="CONTRIBUTOR") for number in range(1, 4)),
)


@dataclass(frozen=True, slots=True)
class CodingAgent:
    """The traces that an agent leaves on a PR."""

    branch_prefix: str
    account: Author | None = None  # None where it works under the developer's account.
    labels: tuple[str, ...] = ()
    signature: str = ""
    trailer: str = ""


CODING_AGENTS = (
    CodingAgent(
        "claude/", signature="🤖 Generated with Claude Code", trailer="Co-Authored-By: Claude <noreply@anthropic.com>"
    ),
    CodingAgent("codex/", labels=("codex",)),
    CodingAgent("copilot/", account=Author.of("copilot-swe-agent[bot]", association="CONTRIBUTOR")),
    CodingAgent("cursor/", trailer="Co-authored-by: Cursor Agent <cursoragent@cursor.com>"),
)
