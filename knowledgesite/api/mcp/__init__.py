"""The MCP server. Only `view` is imported at start-up, since the SDK is large."""
