"""Navigation on a static world: free space, geodesic distances, motion, the oracle, episodes and metrics."""
