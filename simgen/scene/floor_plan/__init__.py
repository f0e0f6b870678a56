"""Floor plans: from a list of rooms to their outlines, doors, windows and walls."""
