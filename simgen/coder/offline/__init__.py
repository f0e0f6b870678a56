"""The rule-based coder: it needs no model, and knows only rooms, objects, counts and sizes."""
