"""The client for language and vision models."""
