"""Skills: their file format, the library that keeps them, their scores, and finding the relevant ones."""
