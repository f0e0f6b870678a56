"""PPO, the built-in policies and evaluation."""
