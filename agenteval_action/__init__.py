"""A CI gate for tool-using AI agents."""
