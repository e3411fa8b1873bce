"""Reports on a table of transactions: what changed, and which segment accounts for it."""
