"""Which columns of a table are series, and what orders their points."""
