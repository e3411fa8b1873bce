"""Turns an event log into a short story of what was unusual."""
