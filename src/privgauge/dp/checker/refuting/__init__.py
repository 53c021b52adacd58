"""A search for counterexamples in floating point, and their rigorous confirmation."""
