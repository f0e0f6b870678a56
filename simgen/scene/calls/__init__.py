"""The calls of the scene language. Each checks its arguments and adds orders to the draft."""
