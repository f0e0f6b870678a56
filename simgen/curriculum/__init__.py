"""Curricula, their teachers and the co-evolution loop."""
