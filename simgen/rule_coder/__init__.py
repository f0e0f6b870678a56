"""The rule-based coder, whose model name is "offline". It needs no language model.

`parser/` turns a request into a `ParsedRequest`, and `program/` writes a scene program for that: a building, open
ground, or a family's own program with changes. `edit/` uses the same parser for a change to an existing world.
Whatever is not built as asked is listed by `unmet.py`.
"""
