"""The demo: the whole loop in one call, and its report."""
