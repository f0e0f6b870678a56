"""Training and evaluating policies. Start at `trainer.py` and `evaluation.py`."""
