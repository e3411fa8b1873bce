"""English and French grammar."""
