"""The TRUCE model and its baselines."""
