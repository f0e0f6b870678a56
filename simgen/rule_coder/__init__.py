"""The rule-based coder, which needs no model.

A request becomes words, then phrases, then a `Reading`. That is shared out among spaces and written as a program:
for a building, for open ground, or by editing a family's.
"""
