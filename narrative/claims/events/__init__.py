"""Claims about a log of people or of cases. Their times are on the log's own wall clock."""
