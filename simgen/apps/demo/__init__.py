"""The whole loop in one call, and its report."""
