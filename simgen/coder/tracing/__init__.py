"""The offline coder for a picture: it traces a drawn floor plan.

A picture becomes ink, the ink strokes of wall, and the strokes, with the gaps between them, rooms. Those are scaled
to a `Layout` in metres, given kinds, and written as a program.
"""
