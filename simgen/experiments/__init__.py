"""Experiments: arms times seeds of co-evolution, scored on a suite of held-out worlds. Start at `runner.py`."""
