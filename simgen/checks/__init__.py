"""The checks, one to a file: a world becomes findings."""
