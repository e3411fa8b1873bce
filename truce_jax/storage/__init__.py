"""The work directory."""
