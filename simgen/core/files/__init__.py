"""Finding and reading files, writing them atomically, and resuming the jobs that write them."""
