"""Skills: their file format, the library that keeps them, their scores, and retrieving the relevant ones."""
