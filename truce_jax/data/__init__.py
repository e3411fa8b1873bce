"""Series with captions, from files to batches."""
