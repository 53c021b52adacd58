"""The published evaluator's files, in and out."""
