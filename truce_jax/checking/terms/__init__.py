"""What reading and judging share: statements, their figures and times, and the series."""
