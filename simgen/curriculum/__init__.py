"""Curricula, their teachers and the co-evolution loop. Start at `loop.py`, which has a whole round."""
