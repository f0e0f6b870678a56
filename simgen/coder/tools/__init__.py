"""The one set of tools, which the built-in agent and the MCP server both offer."""
