"""The batched cameras: rays meet the exact shapes of a world, sixteen pixels at a time."""
