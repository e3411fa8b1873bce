"""Noticing what was unusual in a period, against a routine that leaves the period out."""
