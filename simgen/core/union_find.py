"""Union-find over an array of parents, for use in kernels."""

from simgen.core.kernel import Ints, kernel


@kernel
def find_root(parents: Ints, node: int) -> int:
    """Return the root of a node's set, and halve the path to it."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node
