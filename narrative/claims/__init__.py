"""Claims: small programs that say something of the data, and can be run on it."""
