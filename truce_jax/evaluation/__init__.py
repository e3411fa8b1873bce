"""Overlap metrics, the correctness judge and the paper's analyses."""
