# simgen skill, version 2
def crates(n):
    """Adds n crates."""
    return place("crate", count=n)
