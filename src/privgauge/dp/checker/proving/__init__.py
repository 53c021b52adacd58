"""Proofs that a claim holds for every size and parameter."""
