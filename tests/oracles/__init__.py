"""Independent judges and scores of what the product says."""
