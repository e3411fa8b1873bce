"""What is normal in a whole log of a person or of cases, and what has changed in it."""
