"""Changing a world that exists: reading the change, writing it as scene code, and checking what it did."""
