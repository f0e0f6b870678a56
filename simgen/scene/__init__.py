"""The scene language, its sandbox and its solver: a program becomes a world."""
