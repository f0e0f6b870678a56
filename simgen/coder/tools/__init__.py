"""The one set of tools, which the built-in agent and the MCP server both offer.

A tool is a function of a `ToolContext` and its arguments, with one line in `toolbox.TOOLS`. Its name, its docstring
and the descriptions of its arguments are sent to models, and reply caches are keyed on them.
"""
