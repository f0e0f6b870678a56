"""The shapes of the land: streets, lots and paths."""
