"""Benchmarks of the coder and of the critic."""
