"""Benchmarks of the coder, in `ablation.py`, and of the critic, in `critic.py`."""
