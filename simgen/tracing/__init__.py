"""Worlds from a drawn floor plan.

A picture becomes ink, the ink strokes of wall, and the strokes, with the gaps between them, rooms. Those are scaled
and squared to a `Layout` in metres, given kinds, and written as a program. `comparing` checks the rooms against the
ink by another method, and `following` lends all of this to a model's coder.
"""
