"""From the text of a question to a typed claim. What is not understood is refused."""
