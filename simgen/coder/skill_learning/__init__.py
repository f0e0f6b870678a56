"""skill_learning."""
