"""The evidence scorer: which values leaked, where and how."""

from privgauge.evidence.scorer import Finding, find_evidence

__all__ = ["VERSION", "Finding", "find_evidence"]

VERSION = 3
"""Raised whenever a rule changes, since scores of different versions do not compare."""
