"""The bots that Precedent knows by their login."""

# A provider is a vendor, so that two bots of one vendor never pass for a second opinion.
REVIEW_BOTS = {
    "chatgpt-codex-connector": "openai",
    "claude": "anthropic",
    "coderabbitai": "coderabbit",
    "copilot": "github",
    "copilot-pull-request-reviewer": "github",
    "cubic-dev-ai": "cubic",
    "cursor": "cursor",
    "ellipsis-dev": "ellipsis",
    "gemini-code-assist": "google",
    "graphite-app": "graphite",
    "greptile-apps": "greptile",
    "qodo-code-review": "qodo",
    "qodo-merge-pro": "qodo",
    "sourcery-ai": "sourcery",
}

# For exports that do not say who is a bot.
APP_LOGINS = frozenset(
    {*REVIEW_BOTS, "codecov", "copilot-swe-agent", "dependabot", "github-actions", "mergify", "netlify", "renovate"}
    | {"sonarqubecloud", "stale", "vercel"}
)

COPILOT_REVIEWER = "copilot-pull-request-reviewer[bot]"
COPILOT_AGENT = "copilot-swe-agent[bot]"
COPILOT_LOGINS = {175728472: COPILOT_REVIEWER, 198982749: COPILOT_AGENT}  # By account id on github.com.
