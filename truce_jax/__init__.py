"""Truth-conditional captions for numeric series."""
