"""Pictures of worlds, drawn with no OpenGL."""
