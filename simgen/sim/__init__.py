"""Batched stepping, sensors, and the Gymnasium and Stable-Baselines3 adapters."""
