"""Free space, geodesics, motion, the oracle, episodes and metrics."""
