"""An imported world as the ground for a scene program: finding its rooms, and furnishing them."""
