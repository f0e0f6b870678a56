"""Writing a scene program for a parsed request."""
