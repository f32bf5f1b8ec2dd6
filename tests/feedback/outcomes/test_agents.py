import pytest

from feedback.outcomes.agents import agent_of
from feedback.records import Author


@pytest.mark.parametrize(
    ("login", "traces", "expected"),
    [
        ("Copilot", {}, "Copilot"),
        ("copilot-swe-agent[bot]", {}, "Copilot"),
        ("claude[bot]", {"branch": "codex/fix"}, "Claude Code"),
        ("cursor[bot]", {}, "Cursor"),
        ("devin-ai-integration[bot]", {}, "Devin"),
        ("google-labs-jules[bot]", {}, "Jules"),
        ("contributor", {"branch": "copilot/fix"}, "Copilot"),
        ("contributor", {"branch": "claude/fix"}, "Claude Code"),
        ("contributor", {"labels": ["bug", "Codex"]}, "Codex"),
        ("contributor", {"text": "Co-authored-by: Codex <codex@openai.com>"}, "Codex"),
        ("contributor", {"text": "Fix\r\n\r\nCo-Authored-By: Claude <noreply@anthropic.com>\r\n"}, "Claude Code"),
        ("contributor", {"text": "🤖 Generated with [Claude Code](https://example.com)"}, "Claude Code"),
        ("contributor", {"text": "Co-authored-by: Cursor Agent <cursoragent@cursor.com>"}, "Cursor"),
        ("contributor", {"text": "Co-authored-by: google-labs-jules[bot] <1@users.noreply.github.com>"}, "Jules"),
        ("claude", {}, ""),
        ("dependabot[bot]", {}, ""),
        ("contributor", {"branch": "fix/cursor/position"}, ""),
        ("contributor", {"text": "Co-authored-by: An employee <employee@anthropic.com>"}, ""),
        ("contributor", {"text": "## Summary by CodeRabbit\nWritten by Cursor Bugbot"}, ""),
        ("contributor", {"text": "This was not generated with Claude Code."}, ""),
        ("contributor", {"text": "- [ ] Generated with Claude Code"}, ""),
    ],
)
def test_agents(login, traces, expected):
    assert agent_of(Author.of(login), **traces) == expected
