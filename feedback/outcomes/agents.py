"""Which coding agent wrote a PR. No signal means unknown, not human."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from feedback.bots import COPILOT_AGENT
from feedback.records import Author


@dataclass(frozen=True, slots=True)
class Agent:
    name: str
    handles: tuple[str, ...]
    branch_prefix: str = ""
    label: str = ""
    addresses: tuple[str, ...] = ()  # How the address of a co-author ends.
    signatures: tuple[str, ...] = ()  # What follows "Generated with".


# Only the agents' own addresses count: people who work at these companies are co-authors too.
AGENTS = (
    Agent(
        "Copilot",
        ("copilot", "copilot[bot]", COPILOT_AGENT),
        "copilot/",
        # The reviewer's address has another id, and lands on anyone's PR who accepts its suggestion.
        addresses=("198982749+copilot@users.noreply.github.com",),
    ),
    Agent(
        "Codex",
        ("chatgpt-codex-connector[bot]",),
        "codex/",
        label="codex",
        addresses=("codex@openai.com", "noreply@openai.com"),
        signatures=("codex", "openai codex"),
    ),
    Agent(
        "Claude Code", ("claude[bot]",), "claude/", addresses=("noreply@anthropic.com",), signatures=("claude code",)
    ),
    Agent("Cursor", ("cursor[bot]",), "cursor/", addresses=("cursoragent@cursor.com",)),
    Agent("Devin", ("devin-ai-integration[bot]",), "devin/"),
    Agent("Jules", ("google-labs-jules[bot]",)),
)

_CO_AUTHOR = re.compile(r"^[ \t]{0,8}co-authored-by:([^<\n]{0,200})<([^>\n]{1,200})>", re.MULTILINE)
_SIGNATURE = re.compile(r"^[^\w\n>\[]{0,12}generated with \[?([a-z ]{1,40})", re.MULTILINE)


def agent_of(author: Author, branch: str = "", labels: Collection[str] = (), text: str = "") -> str:
    """The agent's name, or "". `text` is the PR's body and the message of the commit that merged it.

    The account is the surest signal, then the branch, a label, and last the text.
    """
    for agent in AGENTS:
        if author.handle.lower() in agent.handles:
            return agent.name
    for agent in AGENTS:
        if agent.branch_prefix and branch.lower().startswith(agent.branch_prefix):
            return agent.name
    for agent in AGENTS:
        if agent.label and agent.label in map(str.lower, labels):
            return agent.name
    return _named_in(text.lower())


def _named_in(text: str) -> str:
    if "co-authored-by:" not in text and "generated with" not in text:
        return ""
    co_authors = _CO_AUTHOR.findall(text)
    signatures = _SIGNATURE.findall(text)
    for agent in AGENTS:
        if any(name.strip() in agent.handles and "[bot]" in name for name, _ in co_authors):
            return agent.name
        if any(address.endswith(agent.addresses) for _, address in co_authors):
            return agent.name
        if any(signature.startswith(agent.signatures) for signature in signatures):
            return agent.name
    return ""
