"""The bots that Precedent knows by their login."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class ReviewBot:
    provider: str  # Its vendor, so that two bots of one vendor never pass for a second opinion.
    target: str = "review"  # The key of the file that it takes its instructions from.
    is_inline_only: bool = False  # What it posts elsewhere on a PR is no review.


# One entry here adds a bot. Its comments are read by their shape, so no other code names it.
REVIEW_BOTS = {
    "chatgpt-codex-connector": ReviewBot("openai", "agents"),
    "claude": ReviewBot("anthropic"),
    "coderabbitai": ReviewBot("coderabbit", "agents"),
    "copilot": ReviewBot("github", "copilot"),
    "copilot-pull-request-reviewer": ReviewBot("github", "copilot"),
    "cubic-dev-ai": ReviewBot("cubic"),
    "cursor": ReviewBot("cursor", "bugbot"),
    "devin-ai-integration": ReviewBot("cognition"),
    "ellipsis-dev": ReviewBot("ellipsis"),
    "gemini-code-assist": ReviewBot("google"),
    "graphite-app": ReviewBot("graphite"),
    "greptile-apps": ReviewBot("greptile"),
    "qodo-code-review": ReviewBot("qodo"),
    "qodo-merge-pro": ReviewBot("qodo"),
    "seer-by-sentry": ReviewBot("sentry", is_inline_only=True),
    "sentry": ReviewBot("sentry", is_inline_only=True),
    "sourcery-ai": ReviewBot("sourcery"),
}

# For exports that do not say who is a bot.
APP_LOGINS = frozenset(
    {*REVIEW_BOTS, "codecov", "copilot-swe-agent", "dependabot", "github-actions", "mergify", "netlify", "renovate"}
    | {"sonarqubecloud", "stale", "vercel"}
)

COPILOT_REVIEWER = "copilot-pull-request-reviewer[bot]"
COPILOT_AGENT = "copilot-swe-agent[bot]"
COPILOT_LOGINS = {175728472: COPILOT_REVIEWER, 198982749: COPILOT_AGENT}  # By account id on github.com.
