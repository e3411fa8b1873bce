"""The words of an overview, for a person and for cases."""

from narrative.writing.overviews import landmarks  # It adds its words to the writer.

__all__ = ["landmarks"]
