"""The data as it was read: series, logs of events, and their times."""
