"""What to paste into each coding agent. Each goes into the user's own settings, so that no token gets committed."""

import json
import shlex
from dataclasses import dataclass

SERVER = "precedent"


@dataclass(frozen=True, slots=True)
class Snippet:
    agent: str
    where: str
    text: str
    check: str


def snippets_for(address: str, secret: str) -> list[Snippet]:
    bearer = f"Bearer {secret}"
    server = {"url": address, "headers": {"Authorization": bearer}}
    # `--header` takes any number of values, so it has to come last.
    command = ["claude", "mcp", "add", "--transport", "http", "--scope", "user", SERVER, address]
    return [
        Snippet(
            "Claude Code",
            "Run this in a terminal.",
            shlex.join([*command, "--header", f"Authorization: {bearer}"]),
            f"`claude mcp list` then shows it. To change its token, run `claude mcp remove {SERVER}` first.",
        ),
        Snippet(
            "Codex",
            "Add this to `~/.codex/config.toml`.",
            f"[mcp_servers.{SERVER}]\nurl = {_toml(address)}\nhttp_headers = {{ Authorization = {_toml(bearer)} }}",
            "Restart Codex, and `/mcp` lists its tools.",
        ),
        Snippet(
            "Cursor",
            "Save this as `~/.cursor/mcp.json`, or add its entry to the servers there.",
            _json(server),
            "Restart Cursor, and its MCP settings list the tools.",
        ),
        Snippet(
            "GitHub Copilot",
            "Save this as `~/.copilot/mcp-config.json`, or add its entry to the servers there.",
            _json({"type": "http", **server, "tools": ["*"]}),
            "Copilot reads that file in the terminal and in VS Code. `copilot mcp list` shows it.",
        ),
    ]


def checklist_line(repository: str) -> str:
    """The line for AGENTS.md. Without a repository's name it is one that fits any."""
    repo = f"`{repository}`" if repository else "this repository's OWNER/NAME"
    return (
        f"Before you open a pull request, call Precedent's `checklist` tool with {repo} and the `git diff` of your "
        "whole change, and fix whatever breaks a rule that it gives."
    )


def _json(server: object) -> str:
    return json.dumps({"mcpServers": {SERVER: server}}, indent=2)


def _toml(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)  # TOML's strings have the same escapes.
