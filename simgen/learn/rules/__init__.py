"""A language or vision model that navigates with a bounded list of rules, which it learns from its failures."""
