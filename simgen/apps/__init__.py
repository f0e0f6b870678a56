"""The front ends: the command line, Studio, the MCP server, the demo and the doctor."""
