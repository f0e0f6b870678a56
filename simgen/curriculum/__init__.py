"""Curricula, their teacher and the co-evolution loop."""
