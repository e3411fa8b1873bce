"""Numeric series made ready for a model: their scale and their profile."""
