"""Editing a world. An edit goes through the same repair loop as a new world, with a recipe and a check of its own.

A coder's `intent` says what is to change. `recipe` builds the edited program as its base was built, and `check`
compares the `difference` between the two worlds with the intent. `editor` does that for each world of a pack.
"""
