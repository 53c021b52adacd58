"""The two scorers, and summaries of their marks."""
