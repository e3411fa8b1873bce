"""Arithmetic on plain arrays that several detectors share. Each thing is found in one place."""
