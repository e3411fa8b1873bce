"""What an overview says of a whole log: of one subject's days, or of all cases together."""
