"""What each claim means: its keywords, its check, its evidence and its words."""
